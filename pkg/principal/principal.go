// Package principal carries who a call is made for, and lets a handler demand a kind of caller.
package principal

import (
	"context"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
)

// Principal is who a call is made for.
type Principal = authv1.Principal

// Kind is a class of caller.
type Kind = authv1.PrincipalKind

const (
	Visitor  = authv1.PrincipalKind_PRINCIPAL_KIND_VISITOR
	Person   = authv1.PrincipalKind_PRINCIPAL_KIND_PERSON
	Agent    = authv1.PrincipalKind_PRINCIPAL_KIND_AGENT
	Watcher  = authv1.PrincipalKind_PRINCIPAL_KIND_WATCHER
	Operator = authv1.PrincipalKind_PRINCIPAL_KIND_OPERATOR
	Service  = authv1.PrincipalKind_PRINCIPAL_KIND_SERVICE
)

// The values of a principal's Via. It is empty for a session that release 0.1.0 has stored.
const (
	ViaBrowser = "browser"
	ViaCLI     = "cli"
	ViaToken   = "token"
)

type contextKey struct{}

// With returns a context whose gRPC calls are made for caller.
func With(ctx context.Context, caller *Principal) context.Context {
	return context.WithValue(ctx, contextKey{}, caller)
}

// AsService returns a context whose gRPC calls are made by this service for itself.
func AsService(ctx context.Context) context.Context {
	return With(ctx, &Principal{Kind: Service})
}

// AsOperator returns a context whose gRPC calls are made for whoever runs the relay.
func AsOperator(ctx context.Context) context.Context {
	return With(ctx, &Principal{Kind: Operator})
}

// From returns the caller, or nil.
func From(ctx context.Context) *Principal {
	caller, _ := ctx.Value(contextKey{}).(*Principal)
	return caller
}

// Require returns the caller if it is of one of these kinds.
func Require(ctx context.Context, kinds ...Kind) (*Principal, error) {
	caller := From(ctx)
	if !slices.Contains(kinds, caller.GetKind()) {
		return nil, fault.Unauthorized.New("unauthorized", "This call needs another kind of credential.")
	}
	return caller, nil
}

// The marks that tell credentials apart. A session's secret has none.
const (
	AgentKeyMark    = "rsk_"
	AccessTokenMark = "rso_"
	WatcherKeyMark  = "rsw_"
	JoinCodeMark    = "rjc_"
	TokenMark       = "rst_"
	SessionMark     = ""
)
