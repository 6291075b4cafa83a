// Package rest serves the operations under /api/v1, through grpc-gateway.
//
// The generated handlers match a route and fill its request. The connection that they then call leads to no service:
// it runs the route's operation, whose reply takes the place of the gRPC response.
package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	auditv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/audit/v1"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// API serves the routes.
type API struct{ caller.Desk }

// request is one request on its way through grpc-gateway's hooks, which find it in their context.
type request struct {
	op   *operation.Operation
	call *operation.Call
	w    http.ResponseWriter
	r    *http.Request
	body []byte

	reply any
	// failure is why the body or the operation was refused. The generated handlers would flatten that to text.
	failure error
}

type requestKey struct{}

func requestOf(ctx context.Context) *request { return ctx.Value(requestKey{}).(*request) }

// Handler returns the handler of the routes of operation.All.
func (a API) Handler(ctx context.Context) (http.Handler, error) {
	mux := runtime.NewServeMux(
		runtime.WithMiddlewares(a.admit),
		runtime.WithMarshalerOption(runtime.MIMEWildcard, &marshaler{}),
		runtime.WithOutgoingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithForwardResponseRewriter(replyInPlaceOfResponse),
		runtime.WithErrorHandler(a.handleError),
		runtime.WithRoutingErrorHandler(handleRoutingError),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithDisableHTTPMethodOverride(),
	)
	var conn operationConn
	err := errors.Join(
		authv1.RegisterAccountServiceHandlerClient(ctx, mux, authv1.NewAccountServiceClient(conn)),
		authv1.RegisterMemberServiceHandlerClient(ctx, mux, authv1.NewMemberServiceClient(conn)),
		authv1.RegisterSignInServiceHandlerClient(ctx, mux, authv1.NewSignInServiceClient(conn)),
		authv1.RegisterAgentServiceHandlerClient(ctx, mux, authv1.NewAgentServiceClient(conn)),
		authv1.RegisterLoopServiceHandlerClient(ctx, mux, authv1.NewLoopServiceClient(conn)),
		authv1.RegisterNotificationServiceHandlerClient(ctx, mux, authv1.NewNotificationServiceClient(conn)),
		authv1.RegisterOAuthServiceHandlerClient(ctx, mux, authv1.NewOAuthServiceClient(conn)),
		authv1.RegisterSessionServiceHandlerClient(ctx, mux, authv1.NewSessionServiceClient(conn)),
		authv1.RegisterTokenServiceHandlerClient(ctx, mux, authv1.NewTokenServiceClient(conn)),
		authv1.RegisterWatcherServiceHandlerClient(ctx, mux, authv1.NewWatcherServiceClient(conn)),
		auditv1.RegisterAuditServiceHandlerClient(ctx, mux, auditv1.NewAuditServiceClient(conn)),
		tasksv1.RegisterTaskServiceHandlerClient(ctx, mux, tasksv1.NewTaskServiceClient(conn)),
		tasksv1.RegisterFileServiceHandlerClient(ctx, mux, tasksv1.NewFileServiceClient(conn)),
		tasksv1.RegisterLedgerServiceHandlerClient(ctx, mux, tasksv1.NewLedgerServiceClient(conn)),
		tasksv1.RegisterTemplateServiceHandlerClient(ctx, mux, tasksv1.NewTemplateServiceClient(conn)),
		tasksv1.RegisterScheduleServiceHandlerClient(ctx, mux, tasksv1.NewScheduleServiceClient(conn)),
		tasksv1.RegisterSharingServiceHandlerClient(ctx, mux, tasksv1.NewSharingServiceClient(conn)),
		wakesv1.RegisterWakeServiceHandlerClient(ctx, mux, wakesv1.NewWakeServiceClient(conn)),
		wakesv1.RegisterLocalWakeServiceHandlerClient(ctx, mux, wakesv1.NewLocalWakeServiceClient(conn)),
	)
	if err != nil {
		return nil, fmt.Errorf("register the routes: %w", err)
	}
	return mux, nil
}

// operationConn is the connection that the generated handlers call. None of their methods streams.
type operationConn struct{ grpc.ClientConnInterface }

// Invoke runs the operation of the request in ctx, and keeps its outcome there.
func (operationConn) Invoke(ctx context.Context, _ string, filled, _ any, _ ...grpc.CallOption) error {
	req := requestOf(ctx)
	message := filled.(proto.Message)
	// A generated handler lets the query set any field.
	field.KeepOnly(message, req.op.Inputs)
	req.reply, req.failure = req.op.Run(ctx, req.call, message)
	return req.failure
}

// replyInPlaceOfResponse gives grpc-gateway the operation's reply to write. The gRPC response is empty.
func replyInPlaceOfResponse(ctx context.Context, _ proto.Message) (any, error) {
	req := requestOf(ctx)
	if req.op.Route.Creates {
		req.w.WriteHeader(http.StatusCreated)
	}
	return view.WithWarnings(req.reply, warning.From(ctx)), nil
}
