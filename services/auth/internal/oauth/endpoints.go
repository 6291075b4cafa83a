package oauth

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
)

const (
	maxBodyBytes   = 16 << 10
	tokenPath      = "/token"
	revocationPath = "/revoke"
)

// NewServer returns a server that has its endpoints.
func NewServer(server Server) *Server {
	// The library tells the default logger of its routes, and of each stranger's bad request. The relay's own log is
	// another, and refusals are counted instead.
	slog.SetLogLoggerLevel(slog.LevelError)
	paths := op.Endpoints{Token: op.NewEndpoint(tokenPath), Revocation: op.NewEndpoint(revocationPath)}
	server.endpoints = op.RegisterServer(grants{server: &server}, paths, op.WithServerCORSOptions(nil))
	return &server
}

// IssueTokens trades a code or a refresh token.
func (s *Server) IssueTokens(ctx context.Context, req *authv1.IssueTokensRequest) (*authv1.IssueTokensResponse, error) {
	reply, err := s.answer(ctx, req.GetCall(), s.endpoint(tokenPath))
	if err != nil {
		return nil, fmt.Errorf("issue tokens: %w", err)
	}
	return &authv1.IssueTokensResponse{Reply: reply}, nil
}

// RevokeGrant ends the connection of a token that its client gives up.
func (s *Server) RevokeGrant(ctx context.Context, req *authv1.RevokeGrantRequest) (*authv1.RevokeGrantResponse, error) {
	reply, err := s.answer(ctx, req.GetCall(), s.endpoint(revocationPath))
	if err != nil {
		return nil, fmt.Errorf("revoke a token: %w", err)
	}
	return &authv1.RevokeGrantResponse{Reply: reply}, nil
}

// endpoint returns the library's handler for a path. That reads the form and the client's credentials, calls grants,
// and words the reply.
func (s *Server) endpoint(path string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = path
		s.endpoints.ServeHTTP(w, r)
	}
}

// exchange is one client's call while an HTTP handler answers it. It is that handler's ResponseWriter.
type exchange struct {
	origin string
	status int
	header http.Header
	body   bytes.Buffer
	// failure is the relay's own, of which the client must not be told the text.
	failure error
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	return ctx.Value(exchangeKey{}).(*exchange)
}

func (e *exchange) Header() http.Header    { return e.header }
func (e *exchange) WriteHeader(status int) { e.status = status }

func (e *exchange) Write(text []byte) (int, error) {
	return e.body.Write(text) //nolint:wrapcheck // it never fails
}

// answer has a handler answer what the gateway has passed on.
func (s *Server) answer(
	ctx context.Context, call *authv1.ClientCall, handle http.HandlerFunc,
) (*authv1.ClientReply, error) {
	current := &exchange{origin: call.GetOrigin(), status: http.StatusOK, header: http.Header{}}
	ctx = context.WithValue(ctx, exchangeKey{}, current)
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, "/", bytes.NewReader(call.GetBody()))
	if err != nil {
		return nil, fmt.Errorf("make the request: %w", err)
	}
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Authorization", call.GetAuthorization())

	if len(call.GetBody()) > maxBodyBytes {
		tooLarge := oidc.ErrInvalidRequest().WithDescription("The body is larger than %d KiB.", maxBodyBytes>>10)
		op.WriteError(current, r, tooLarge, nil)
	} else {
		handle(current, r)
	}
	if current.failure != nil {
		return nil, current.failure
	}
	if current.status >= http.StatusBadRequest {
		s.count(refused)
	}
	// A browser would prompt for a password, so only a client that has tried the header is challenged.
	if current.status == http.StatusUnauthorized && call.GetAuthorization() != "" {
		current.header.Set("WWW-Authenticate", `Basic realm="oauth"`)
	}
	return current.reply(), nil
}

func (e *exchange) reply() *authv1.ClientReply {
	headers := map[string]string{"Cache-Control": "no-store"}
	for name := range e.header {
		headers[name] = e.header.Get(name)
	}
	return &authv1.ClientReply{Status: int32(e.status), Body: e.body.Bytes(), Headers: headers}
}

// forClient returns an error as the protocol words it. Every error that reaches the library must pass through it.
func forClient(ctx context.Context, err error) error {
	if refusal, ok := errors.AsType[*oidc.Error](err); ok {
		return refusal
	}
	if fault.Is(err, invalidClient) {
		// On this answer a client registers again.
		refusal := oidc.ErrInvalidClient().WithDescription("The client is unknown, or its secret is missing or wrong.")
		return op.NewStatusError(refusal, http.StatusUnauthorized)
	}
	current := exchangeOf(ctx)
	if limit, ok := errors.AsType[*fault.Error](err); ok && limit.Code == "rate_limited" {
		current.header.Set("Retry-After", strconv.Itoa(limit.RetryAfterSeconds))
		refusal := &oidc.Error{ErrorType: "temporarily_unavailable", Description: limit.Message}
		return op.NewStatusError(refusal, http.StatusTooManyRequests)
	}
	// The gateway words a failure, so this reply is dropped.
	current.failure = err
	return &oidc.Error{ErrorType: "temporarily_unavailable"}
}
