package backend

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
)

// router is one connection to all three services. It also tells the request's room of each call.
type router struct {
	auth       *grpc.ClientConn
	tasks      *grpc.ClientConn
	dispatcher *grpc.ClientConn
}

// Invoke makes a call, and hands over a large reply only when there is room to encode it.
func (r router) Invoke(ctx context.Context, method string, req, res any, options ...grpc.CallOption) error {
	// A request that calls a service has been decoded.
	room.Decoded(ctx)
	if err := r.connFor(method).Invoke(ctx, method, req, res, options...); err != nil {
		return err //nolint:wrapcheck // the generated clients and their callers read its status
	}
	if err := room.ForReply(ctx, proto.Size(res.(proto.Message))); err != nil {
		return fmt.Errorf("wait for room for the reply: %w", err)
	}
	return nil
}

// NewStream begins a call that carries a file's bytes.
func (r router) NewStream(
	ctx context.Context, stream *grpc.StreamDesc, method string, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	room.Decoded(ctx)
	return r.connFor(method).NewStream(ctx, stream, method, options...) //nolint:wrapcheck // as in Invoke
}

func (r router) connFor(method string) *grpc.ClientConn {
	switch {
	case strings.HasPrefix(method, "/replyslip.tasks."):
		return r.tasks
	case strings.HasPrefix(method, "/replyslip.wakes."):
		return r.dispatcher
	}
	return r.auth
}
