// Package a2a serves each agent as an A2A 1.0 server under /a2a/, by JSON-RPC and HTTP+JSON.
//
// It admits a request as the other adapters do, and has the official SDK speak the protocol. An A2A task is a relay's
// task, so the adapter keeps nothing between requests, and any gateway can answer any of them.
package a2a

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	a2alog "github.com/a2aproject/a2a-go/v2/log"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
)

const (
	pathPrefix = "/a2a/"
	cardPath   = "/.well-known/agent-card.json"
	// keepAlive is how often a quiet stream sends a comment, so that proxies leave it open.
	keepAlive = 15 * time.Second
)

type endpoint struct {
	desk     caller.Desk
	observer *telemetry.Service
	jsonRPC  http.Handler
	httpJSON http.Handler
}

// handler has the protocol's methods, which the SDK calls. Each finds its request in the context.
type handler struct{}

// request is an HTTP request for one agent's server.
type request struct {
	call     *operation.Call
	observer *telemetry.Service
	// address is the recipient that the URL names, and path is the rest of the URL. It is empty for JSON-RPC.
	address string
	path    string
	query   url.Values
	// body is kept because the SDK's decoding rounds numbers and reorders keys.
	body []byte
	// refusal is set when a method fails. A stream's method runs on another goroutine than the one that writes.
	refusal atomic.Pointer[refusal]
	// hasStreamed is set at a stream's first event. A later refusal must follow that event, and not replace it.
	hasStreamed atomic.Bool
}

type requestKey struct{}

func requestOf(ctx context.Context) *request { return ctx.Value(requestKey{}).(*request) }

// Handler returns what serves /a2a/. Every request needs an agent's credential.
func Handler(desk caller.Desk, observer *telemetry.Service) http.Handler {
	options := []a2asrv.TransportOption{a2asrv.WithTransportKeepAlive(keepAlive)}
	return &endpoint{
		desk:     desk,
		observer: observer,
		jsonRPC:  a2asrv.NewJSONRPCHandler(handler{}, options...),
		httpJSON: a2asrv.NewRESTHandler(handler{}, options...),
	}
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	req := &request{call: e.desk.NewCall(w, r), observer: e.observer}
	req.address, req.path = splitPath(r.URL.Path)
	req.query = r.URL.Query()
	req.call.Key = edge.Bearer(r)
	req.call.Reidentify = func(ctx context.Context) (*principal.Principal, error) {
		return e.desk.IdentifyAgent(ctx, r, "")
	}

	ctx, err := req.admit(r)
	if fault.Is(err, "unauthorized") {
		err = e.desk.ChallengeAgent(w, r)
	}
	if err != nil {
		ctx, observed := e.observer.Begin(r.Context(), telemetry.A2A)
		refused := req.refuse(ctx, "admit an A2A request", err)
		observed.End(ctx, "admission", refused.Code)
		req.writeRefusal(w, refused)
		return
	}
	if req.path == cardPath {
		serveCard(ctx, w, r)
		return
	}

	// A call can be held for as long as its task takes. The server's own deadline for reading would end it.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	inner := r.Clone(a2alog.AttachLogger(ctx, e.desk.Relay.Log))
	sdk := e.jsonRPC
	if req.path == "" {
		req.body = withCamelParams(withParams(req.body))
	} else {
		sdk = e.httpJSON
		inner.URL.Path, inner.URL.RawPath = req.path, ""
	}
	inner.Body = io.NopCloser(bytes.NewReader(req.body))
	sdk.ServeHTTP(&response{ResponseWriter: w, request: req}, inner)
}

// splitPath parts a URL's path into an address, which has a slash if it is another workspace's, and the rest.
func splitPath(path string) (address, rest string) {
	path = strings.TrimPrefix(path, pathPrefix)
	segments := 1
	if operation.IsSharedAddress(strings.TrimSpace(path)) {
		segments = 2
	}
	parts := strings.SplitN(path, "/", segments+1)
	if len(parts) > segments {
		rest = "/" + parts[segments]
		parts = parts[:segments]
	}
	return strings.TrimSpace(strings.Join(parts, "/")), rest
}

// admit reads the body, checks the credential and the headers, and waits for room. It returns a context with the
// agent and the request. A stranger is told of its credential, whatever else is wrong.
func (r *request) admit(incoming *http.Request) (context.Context, error) {
	ctx := incoming.Context()
	identify := func() (*principal.Principal, error) { return r.call.Reidentify(ctx) }
	var err error
	r.body, err = edge.ReadJSON(incoming, edge.JSONBody, identify)
	if err != nil {
		return nil, fmt.Errorf("read the body: %w", err)
	}
	agent, err := identify()
	if err != nil {
		return nil, err
	}
	if err := r.checkForm(incoming); err != nil {
		return nil, err
	}

	ctx = context.WithValue(principal.With(ctx, agent), requestKey{}, r)
	if err := room.ForCall(ctx, room.Ordinary); err != nil {
		return nil, fmt.Errorf("wait for room: %w", err)
	}
	if err := room.ForDecoding(ctx, len(r.body)); err != nil {
		return nil, fmt.Errorf("wait for a turn to decode: %w", err)
	}
	return ctx, nil
}

// checkForm refuses a URL, a version or a type of body that no method could take.
func (r *request) checkForm(incoming *http.Request) error {
	if !isText(r.address) || !isText(r.path) {
		return input.Refuse("the URL", "must be UTF-8 text without NUL characters")
	}
	if r.address == "" || input.Length(r.address) > input.MaxAddressLength {
		return fault.NotFound.New("agent_not_found", "The URL must name an agent, as /a2a/Coder does.")
	}
	if err := edge.CheckQuery(incoming); err != nil {
		return fmt.Errorf("read the query: %w", err)
	}
	if r.path == cardPath {
		return nil
	}
	if r.path == "" && incoming.Method != http.MethodPost {
		return errNotPosted
	}
	if err := r.checkVersion(incoming); err != nil {
		return err
	}
	mediaType, _, _ := mime.ParseMediaType(incoming.Header.Get("Content-Type")) // a broken one counts as none
	isJSON := mediaType == "application/json" || mediaType == "application/a2a+json"
	if len(r.body) > 0 && !isJSON {
		return fault.UnsupportedMedia.New("unsupported_media_type", "Send the header Content-Type: application/json.")
	}
	return nil
}

// checkVersion takes any 1.0.x. A request that names no version is of 0.3 by the protocol's rule, but is refused only
// if it is written in that version's way, so that a call typed by hand works.
func (r *request) checkVersion(incoming *http.Request) error {
	version := strings.TrimSpace(incoming.Header.Get(a2a.SvcParamVersion))
	if version == "" {
		version = incoming.URL.Query().Get(a2a.SvcParamVersion)
	}
	if version == "" && !r.isOfVersion03() {
		return nil
	}
	if version == string(a2a.Version) || strings.HasPrefix(version, string(a2a.Version)+".") {
		return nil
	}
	return errVersion
}

// isOfVersion03 knows that version by its paths, such as /v1/message:send, and its methods, such as message/send.
func (r *request) isOfVersion03() bool {
	if r.path != "" {
		return strings.HasPrefix(r.path, "/v1/")
	}
	var envelope struct{ Method string }
	_ = json.Unmarshal(r.body, &envelope) // the SDK refuses a body that does not parse
	return strings.HasPrefix(envelope.Method, "message/") || strings.HasPrefix(envelope.Method, "tasks/")
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// serve runs one of the protocol's methods, counts it, and words its failure.
func serve[Reply any](
	ctx context.Context, method string, run func(context.Context, *request) (Reply, error),
) (Reply, error) {
	r := requestOf(ctx)
	room.Decoded(ctx)
	ctx, observed := r.observer.Begin(ctx, telemetry.A2A)
	reply, err := run(ctx, r)
	if err != nil {
		refused := r.refuse(ctx, "A2A "+method, err)
		r.refusal.Store(refused)
		observed.End(ctx, method, refused.Code)
		var noReply Reply
		return noReply, refused.forSDK()
	}
	observed.End(ctx, method, telemetry.OK)
	return reply, nil
}
