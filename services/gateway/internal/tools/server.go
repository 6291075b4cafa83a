// Package tools serves the operations to agents, as MCP tools at /api/mcp and /api/mcp/compact.
package tools

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/pkg/stack"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/compact"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
)

// instructions is what a client tells its model of the relay as a whole.
//
//go:embed instructions.txt
var instructions string

var serverInfo = &mcp.Implementation{Name: "replyslip", Version: service.Version}

// endpoint admits a request and runs the operations that it calls for. The SDK speaks the rest of the protocol.
type endpoint struct {
	relay      *operation.Relay
	edge       edge.Config
	observer   *telemetry.Service
	byToolName map[string]*operation.Operation
	sdk        http.Handler
	isCompact  bool
}

// request is an HTTP request that has been admitted. Its tools find it in their context.
type request struct {
	// ctx ends when the client hangs up. The SDK passes that on for the newest protocol only.
	ctx       context.Context
	key       string
	origin    string
	arrivedAt time.Time
	body      []byte
	envelope  envelope
	// identify returns the bearer's agent. recipient is the agent that the call is about to send to, or "".
	identify func(ctx context.Context, recipient string) (*principal.Principal, error)
}

type requestKey struct{}

// Handler returns the MCP endpoint. Every request needs a live agent key.
func Handler(relay *operation.Relay, port edge.Config, observer *telemetry.Service) http.Handler {
	e := &endpoint{relay: relay, edge: port, observer: observer}
	e.start(strings.TrimSpace(instructions))
	return e
}

// CompactHandler returns the MCP endpoint that has the same tools in fewer bytes.
func CompactHandler(relay *operation.Relay, port edge.Config, observer *telemetry.Service) http.Handler {
	e := &endpoint{relay: relay, edge: port, observer: observer, isCompact: true}
	e.start(strings.TrimSpace(instructions)+"\n\n"+compact.Instructions, listCompactly)
	return e
}

// start gives the endpoint its tools, and the SDK's server for them.
func (e *endpoint) start(instructions string, middleware ...mcp.Middleware) {
	e.byToolName = map[string]*operation.Operation{}
	server := mcp.NewServer(serverInfo, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(middleware...)
	for _, op := range operation.Tools() {
		e.byToolName[op.Tool.Name] = op
		server.AddTool(definitionOf(op), e.toolHandler(op))
	}
	e.sdk = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless:    true,
		JSONResponse: true,
		// edge.Guard does this, and knows the public host of a proxy on the same machine.
		DisableLocalhostProtection: true,
	})
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req := &request{ctx: r.Context(), key: edge.Bearer(r), origin: e.edge.Origin(r), arrivedAt: time.Now()}
	req.identify = func(ctx context.Context, recipient string) (*principal.Principal, error) {
		return e.desk().IdentifyAgent(ctx, r, recipient)
	}
	if !caller.ShowsAgent(r) {
		e.refuseKey(w, r)
		return
	}
	ctx, err := e.admit(r, req)
	if fault.Is(err, "unauthorized") {
		e.refuseKey(w, r)
		return
	}
	if err != nil {
		edge.WriteError(w, fault.Public(r.Context(), e.relay.Log, "admit an agent", err))
		return
	}
	e.answer(ctx, w, r, req)
}

// answer answers a request that has been admitted.
func (e *endpoint) answer(ctx context.Context, w http.ResponseWriter, r *http.Request, req *request) {
	op, isDirect := e.directCall(r, req.envelope)
	if !isDirect {
		e.answerBySDK(ctx, w, r, req)
		return
	}
	sent := req.envelope.messages[0]
	writeResult(w, r, sent.ID, e.callTool(ctx, op, req, sent))
}

func (e *endpoint) answerBySDK(ctx context.Context, w http.ResponseWriter, r *http.Request, req *request) {
	inner := r.WithContext(context.WithValue(ctx, requestKey{}, req))
	inner.Body = io.NopCloser(bytes.NewReader(req.envelope.forSDK))
	// The SDK insists on both types, though every reply is JSON.
	inner.Header.Set("Accept", "application/json, text/event-stream")
	refusal := &plainRefusal{ResponseWriter: w}
	e.sdk.ServeHTTP(refusal, inner)
	if refusal.isHeld {
		answerRefused(w, req.body, string(refusal.text))
	}
}

// admit reads the body into req, checks the key and waits for room. It returns a context with the agent.
func (e *endpoint) admit(r *http.Request, req *request) (context.Context, error) {
	body, err := edge.ReadJSON(r, edge.JSONBody, func() (*principal.Principal, error) {
		return req.identify(r.Context(), "")
	})
	if err != nil {
		return nil, fmt.Errorf("read the body: %w", err)
	}
	req.body = body
	// A stranger is told of its key, whatever is wrong with its body.
	var bodyErr error
	req.envelope, bodyErr = readEnvelope(body)
	agent, err := req.identify(r.Context(), req.envelope.recipient())
	if err != nil {
		return nil, err
	}
	if bodyErr != nil {
		return nil, bodyErr
	}

	ctx := principal.With(r.Context(), agent)
	// A cancellation needs no room, since it matters most when calls are queueing.
	if err := e.applyCancellations(ctx, req); err != nil {
		return nil, err
	}
	if calls := req.envelope.countCalls(); calls > 0 {
		if err := room.ForCall(ctx, calls*room.Ordinary); err != nil {
			return nil, fmt.Errorf("wait for room: %w", err)
		}
	}
	if err := room.ForDecoding(ctx, len(body)); err != nil {
		return nil, fmt.Errorf("wait for a turn to decode: %w", err)
	}
	return ctx, nil
}

func (e *endpoint) desk() caller.Desk { return caller.Desk{Relay: e.relay, Edge: e.edge} }

// toolHandler is what the SDK calls for a tool. Its typed handlers would round big numbers.
func (e *endpoint) toolHandler(op *operation.Operation) mcp.ToolHandler {
	return func(ctx context.Context, called *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		stack.Reserve()
		req := ctx.Value(requestKey{}).(*request)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stopWatching := context.AfterFunc(req.ctx, cancel)
		defer stopWatching()

		sent := req.envelope.callOf(op.Tool.Name, called.Params.Arguments)
		return e.callTool(ctx, op, req, sent).forSDK(), nil
	}
}

// callTool returns an operation's reply or its refusal, and counts the call.
// A refusal is a result too, since an error of the protocol would not reach the model.
func (e *endpoint) callTool(ctx context.Context, op *operation.Operation, req *request, sent message) result {
	ctx, observed := e.observer.Begin(ctx, telemetry.Tool)
	ctx = warning.Collect(ctx)
	replied, err := e.run(ctx, op, req, sent)
	if err != nil {
		refusal := fault.Public(ctx, e.relay.Log, op.Tool.Name, err)
		observed.End(ctx, op.Tool.Name, refusal.Code)
		text := refusalText(refusal, warning.From(ctx))
		if e.isCompact {
			text = compact.Refusal(text)
		}
		return result{text: []byte(text), isError: true}
	}
	observed.End(ctx, op.Tool.Name, telemetry.OK)
	return replied
}

// run runs an operation for one of the request's messages.
func (e *endpoint) run(ctx context.Context, op *operation.Operation, req *request, sent message) (_ result, err error) {
	// The SDK runs tools on goroutines of its own, where a panic would end the process.
	defer stack.Recover(&err)
	call := &operation.Call{
		Relay:     e.relay,
		Origin:    req.origin,
		Key:       req.key,
		ID:        callID(req.key, sent.ID),
		ArrivedAt: req.arrivedAt,
		ForModel:  true,
		Reidentify: func(ctx context.Context) (*principal.Principal, error) {
			return req.identify(ctx, "")
		},
	}
	if e.isCompact {
		return runCompactly(ctx, op, call, sent.Params.Arguments.orEmpty())
	}
	reply, err := op.RunJSON(ctx, call, sent.Params.Arguments.orEmpty())
	if err != nil {
		return result{}, fmt.Errorf("run the tool: %w", err)
	}
	return resultOf(reply, warning.From(ctx))
}
