package inproc

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc"
)

// Server has the methods of a gRPC server, for callers in its own process.
type Server struct {
	intercept       grpc.UnaryServerInterceptor
	maxMessageBytes int
	methods         map[string]method

	// running is the parent of every handler's context. It ends when a drain has run out of time.
	running context.Context
	abort   context.CancelFunc

	mu         sync.Mutex
	isDraining bool
	calls      sync.WaitGroup
}

type method struct {
	service any
	handle  grpc.MethodHandler
}

// NewServer returns a server whose calls pass through intercept. The limit is for requests and replies alike.
func NewServer(intercept grpc.UnaryServerInterceptor, maxMessageBytes int) *Server {
	running, abort := context.WithCancel(context.Background())
	return &Server{
		intercept:       intercept,
		maxMessageBytes: maxMessageBytes,
		methods:         map[string]method{},
		running:         running,
		abort:           abort,
	}
}

// RegisterService adds a service's methods, but for its streams. Call it before the server is added to a network.
func (s *Server) RegisterService(description *grpc.ServiceDesc, service any) {
	for _, described := range description.Methods {
		fullName := "/" + description.ServiceName + "/" + described.MethodName
		s.methods[fullName] = method{service: service, handle: described.Handler}
	}
}

// begin counts a call as under way, unless the server takes no more.
func (s *Server) begin() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isDraining {
		return false
	}
	s.calls.Add(1)
	return true
}

// Drain takes no more calls, and waits for those under way. After timeout it cancels them, and waits on.
func (s *Server) Drain(timeout time.Duration) {
	s.mu.Lock()
	s.isDraining = true
	s.mu.Unlock()

	force := time.AfterFunc(timeout, s.abort)
	defer force.Stop()
	s.calls.Wait()
}
