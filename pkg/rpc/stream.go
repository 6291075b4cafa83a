package rpc

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/replyslip-go/replyslip/pkg/transfer"
)

// forStreams applies to a whole stream what an interceptor does to a call. The interceptor must not read the request.
func forStreams(intercept grpc.UnaryServerInterceptor) grpc.StreamServerInterceptor {
	return func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
		call := &grpc.UnaryServerInfo{Server: server, FullMethod: info.FullMethod}
		_, err := intercept(stream.Context(), nil, call, func(ctx context.Context, _ any) (any, error) {
			return nil, handle(server, serverStream{ServerStream: stream, ctx: ctx})
		})
		return err
	}
}

// serverStream has the context that the interceptors have made.
type serverStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s serverStream) Context() context.Context { return s.ctx }

// identifyStream does for a stream what identify does for a call.
// The stream keeps its place at the gate until its caller has read it to its end, or has cancelled it.
func identifyStream(secret string, room gates) grpc.StreamClientInterceptor {
	return func(
		ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn,
		method string, open grpc.Streamer, opts ...grpc.CallOption,
	) (grpc.ClientStream, error) {
		ctx, err := withIdentity(ctx, secretKey, secret)
		if err != nil {
			return nil, err
		}
		leave, err := room.enter(ctx, method)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, transfer.Timeout)
		finish := func(error) {
			cancel()
			leave()
		}

		// A stream waits no longer for an absent service than a call does.
		tooLate := time.AfterFunc(callTimeout, cancel)
		stream, err := open(ctx, desc, conn, method, append(opts, grpc.OnFinish(finish))...)
		inTime := tooLate.Stop()
		if !inTime {
			err = status.Errorf(codes.Unavailable, "%s does not answer", conn.Target())
		}
		if err != nil {
			finish(err)
			return nil, err
		}
		return clientStream{ClientStream: stream, conn: conn}, nil
	}
}

// clientStream gives refusals as faults.
type clientStream struct {
	grpc.ClientStream
	conn *grpc.ClientConn
}

func (s clientStream) RecvMsg(message any) error {
	return restoreRefusal(s.conn, s.ClientStream.RecvMsg(message))
}
