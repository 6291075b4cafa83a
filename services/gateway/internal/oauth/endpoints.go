package oauth

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
)

// Register is the registration endpoint of RFC 7591.
func (s Server) Register() http.Handler {
	return endpoint(s, operation.RegisterClient, func(call *authv1.ClientCall) *authv1.RegisterClientRequest {
		return &authv1.RegisterClientRequest{Call: call}
	})
}

// Token is the token endpoint.
func (s Server) Token() http.Handler {
	return endpoint(s, operation.IssueTokens, func(call *authv1.ClientCall) *authv1.IssueTokensRequest {
		return &authv1.IssueTokensRequest{Call: call}
	})
}

// Revoke is the revocation endpoint of RFC 7009.
func (s Server) Revoke() http.Handler {
	return endpoint(s, operation.RevokeGrant, func(call *authv1.ClientCall) *authv1.RevokeGrantRequest {
		return &authv1.RevokeGrantRequest{Call: call}
	})
}

// endpoint passes what a client posts to an operation, and that one's answer back.
func endpoint[Request proto.Message](
	s Server,
	op operation.Typed[Request, operation.ProtocolReply],
	wrap func(*authv1.ClientCall) Request,
) http.Handler {
	run := func(w http.ResponseWriter, r *http.Request) (operation.ProtocolReply, error) {
		posted, err := s.readCall(r)
		if err != nil {
			return operation.ProtocolReply{}, err
		}
		visitor, err := s.Identify(r, op.Operation)
		if err != nil {
			return operation.ProtocolReply{}, fmt.Errorf("identify the client: %w", err)
		}
		ctx := principal.With(r.Context(), visitor)
		if err := op.Route.TakeRoom(ctx); err != nil {
			return operation.ProtocolReply{}, fmt.Errorf("%s: %w", op.Name, err)
		}
		return op.Do(ctx, s.NewCall(w, r), wrap(posted))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.admit(w, r, http.MethodPost) {
			return
		}
		reply, err := run(w, r)
		if err != nil {
			refuse(w, fault.Public(r.Context(), s.Relay.Log, op.Name, err))
			return
		}
		passOn(w, reply)
	})
}

// readCall takes only a small body, since nobody answers for the memory of a stranger's.
func (s Server) readCall(r *http.Request) (*authv1.ClientCall, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, room.SmallBodyBytes+1))
	if err != nil {
		return nil, fault.Invalid.New("invalid_request", "The request body did not arrive whole.")
	}
	if len(body) > room.SmallBodyBytes {
		return nil, fault.TooLarge.New("too_large", "The request body is over the limit of 16 KiB.")
	}
	return &authv1.ClientCall{
		Origin:        s.Edge.Origin(r),
		Body:          body,
		Authorization: strings.ToValidUTF8(r.Header.Get("Authorization"), "?"),
	}, nil
}

func passOn(w http.ResponseWriter, reply operation.ProtocolReply) {
	for name, value := range reply.Headers {
		w.Header().Set(name, value)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // the client may have gone
}

// protocolError is a refusal as OAuth's clients read it.
type protocolError struct {
	Error       string `json:"error"`
	Description string `json:"error_description"`
}

// refuse words a refusal of the relay's own. An outage gets a code for which no client drops its tokens.
func refuse(w http.ResponseWriter, refusal *fault.Error) {
	status := int(refusal.Kind)
	code := "invalid_request"
	switch {
	case status == http.StatusInternalServerError:
		code = "server_error"
	case status > http.StatusInternalServerError, status == http.StatusTooManyRequests:
		code = "temporarily_unavailable"
	}
	if refusal.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(refusal.RetryAfterSeconds))
	}
	edge.WriteJSON(w, status, protocolError{Error: code, Description: refusal.Message})
}
