package inproc

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// codec is the one that the socket uses.
var codec = encoding.GetCodecV2(proto.Name)

// invoke runs a method's handler. Its error is a status, as gRPC's would be.
//
//nolint:wrapcheck // Callers read the status.
func (s *Server) invoke(caller context.Context, name string, req, res any, options []grpc.CallOption) error {
	if err := endOf(caller); err != nil {
		return err
	}
	called, isKnown := s.methods[name]
	if !isKnown {
		return status.Errorf(codes.Unimplemented, "unknown method %s", name)
	}

	ctx, cancel := s.contextFor(caller)
	defer cancel()
	stopWatching := context.AfterFunc(caller, func() {
		// The handler has the deadline too, and must not take that for a caller who has hung up.
		if errors.Is(caller.Err(), context.Canceled) {
			cancel()
		}
	})
	defer stopWatching()

	answer := &answer{method: name}
	ctx = grpc.NewContextWithServerTransportStream(ctx, answer)
	decode := func(into any) error { return s.copyMessage(req, into) }
	reply, failure := called.handle(called.service, ctx, decode, s.intercept)

	// On a socket, such a caller would have left before the answer came.
	if err := endOf(caller); err != nil {
		return err
	}
	if s.running.Err() != nil {
		return status.Error(codes.Unavailable, "the server has stopped")
	}
	answer.giveMetadata(options)
	if failure != nil {
		return statusOf(failure).Err()
	}
	return s.copyMessage(reply, res)
}

// contextFor returns a handler's context. Of the caller's, it has only the deadline and the outgoing metadata.
func (s *Server) contextFor(caller context.Context) (context.Context, context.CancelFunc) {
	sent, _ := metadata.FromOutgoingContext(caller)
	ctx := metadata.NewIncomingContext(s.running, sent)
	deadline, isBounded := caller.Deadline()
	if !isBounded {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline)
}

// endOf returns the status of a call whose context has ended, or nil. It reads the clock too, because the handler's
// timer may fire before the caller's.
//
//nolint:wrapcheck // Callers read the status.
func endOf(ctx context.Context) error {
	cause := ctx.Err()
	deadline, isBounded := ctx.Deadline()
	if cause == nil && isBounded && time.Until(deadline) <= 0 {
		<-ctx.Done()
		cause = ctx.Err()
	}
	return status.FromContextError(cause).Err()
}

// copyMessage goes through the encoding, so that the two sides share no memory, and the wire's checks apply.
func (s *Server) copyMessage(from, into any) error {
	encoded, err := codec.Marshal(from)
	if err != nil {
		return status.Errorf(codes.Internal, "grpc: error while marshaling: %v", err)
	}
	defer encoded.Free()
	if encoded.Len() > s.maxMessageBytes {
		return status.Errorf(codes.ResourceExhausted, "grpc: received message larger than max (%d vs. %d)",
			encoded.Len(), s.maxMessageBytes)
	}
	if err := codec.Unmarshal(encoded, into); err != nil {
		return status.Errorf(codes.Internal, "grpc: failed to unmarshal the received message: %v", err)
	}
	return nil
}

// statusOf returns what a gRPC server sends for a handler's error.
func statusOf(err error) *status.Status {
	known, isStatus := status.FromError(err)
	if isStatus {
		return known
	}
	return status.FromContextError(err)
}

// answer takes the metadata that a handler sets. Only the handler's own goroutine may set any.
type answer struct {
	method  string
	header  metadata.MD
	trailer metadata.MD
}

func (a *answer) Method() string { return a.method }

func (a *answer) SetHeader(more metadata.MD) error {
	a.header = metadata.Join(a.header, more)
	return nil
}

func (a *answer) SendHeader(more metadata.MD) error { return a.SetHeader(more) }

func (a *answer) SetTrailer(more metadata.MD) error {
	a.trailer = metadata.Join(a.trailer, more)
	return nil
}

// giveMetadata hands the header and the trailer to a caller who has asked for them.
func (a *answer) giveMetadata(options []grpc.CallOption) {
	for _, option := range options {
		switch wanted := option.(type) {
		case grpc.HeaderCallOption:
			*wanted.HeaderAddr = a.header
		case grpc.TrailerCallOption:
			*wanted.TrailerAddr = a.trailer
		}
	}
}
