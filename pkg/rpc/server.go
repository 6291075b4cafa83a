// Package rpc connects the services: gRPC with a shared secret, a principal and refusals that survive the trip.
package rpc

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/inproc"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/pkg/stack"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
)

const (
	secretKey    = "replyslip-secret"
	principalKey = "replyslip-principal-bin"
	originKey    = "replyslip-origin"
	// lesserPrincipalKey takes the place of principalKey for an API token, and for a person who is no owner. A service
	// of release 0.1.0 does not read it, and so refuses the call. It would give the caller all the rights of the owner.
	lesserPrincipalKey = "replyslip-lesser-principal-bin"
	// ownMethods starts the name of every method in the project's protos.
	ownMethods = "/replyslip."
	// evenIfDraining names the health check that one service makes of another. It passes while a replica drains,
	// because a drain must not make the replica's callers unready.
	evenIfDraining = "replyslip.calls"

	maxMessageBytes = 32 << 20
	// A principal with two full lists of senders is larger than the 8 KiB that gRPC plans as its default.
	maxHeaderBytes = 1 << 20
	// A fixed window turns off gRPC's bandwidth probing, which costs a ping per burst of calls.
	// It must hold transfer.SegmentBytes with room to spare.
	windowBytes = 4 << 20
	// This is what a server may have to hold unread of an upload. gRPC widens it by itself for a larger message.
	streamWindowBytes = 1 << 20
	// Handlers that reuse a goroutine do not grow a new stack on every call.
	workersPerCore = 32
	// pingAfter is the silence after which a client checks that a replica has not vanished.
	pingAfter = 10 * time.Second
)

// Database is what a server needs to know of its service's. It keeps the driver out of the gateway.
type Database interface {
	Ping(context.Context) error
	IsOutage(error) bool
}

// Server answers health checks, and callers who hold the shared secret: on its host's port, and within its process.
type Server struct {
	host      service.Host
	socket    *grpc.Server
	inProcess *inproc.Server
}

// New returns a server to register services with, and then to run.
// The inner interceptors run after its own, so they see no call that it has refused. They see no stream.
func New(
	common service.Common, host service.Host, database Database, inner ...grpc.UnaryServerInterceptor,
) (*Server, error) {
	transport, err := transportOf(common.TLS)
	if err != nil {
		return nil, err
	}
	room := newGates(common)
	room.measure(host.Telemetry.Metrics)
	reporting := report(host, database)
	admitting := admit(string(common.InternalSecret), room)
	intercept := chain(append([]grpc.UnaryServerInterceptor{reporting, admitting, sendWarnings}, inner...))
	socket := grpc.NewServer(
		grpc.Creds(transport),
		grpc.UnaryInterceptor(intercept),
		grpc.ChainStreamInterceptor(forStreams(reporting), forStreams(admitting)),
		// A client looks its name up again only when a connection ends, and that is how it finds new replicas.
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingAfter / 2}),
		grpc.MaxRecvMsgSize(maxMessageBytes),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.StaticStreamWindowSize(streamWindowBytes),
		grpc.StaticConnWindowSize(windowBytes),
		grpc.NumStreamWorkers(uint32(workersPerCore*service.Cores())),
	)
	server := &Server{host: host, socket: socket, inProcess: inproc.NewServer(intercept, maxMessageBytes)}
	grpc_health_v1.RegisterHealthServer(server, health{readiness: host.Readiness})
	host.Readiness.Started(database.Ping)
	return server, nil
}

// RegisterService is for the generated Register functions.
func (s *Server) RegisterService(description *grpc.ServiceDesc, implementation any) {
	s.socket.RegisterService(description, implementation)
	s.inProcess.RegisterService(description, implementation)
}

// Run serves until ctx ends, then lets the calls in flight finish.
func (s *Server) Run(ctx context.Context) error {
	if s.host.Network != nil {
		s.host.Network.Add(s.host.Listener.Addr().String(), s.inProcess)
	}
	var draining sync.WaitGroup
	defer draining.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	draining.Go(func() {
		<-ctx.Done()
		s.inProcess.Drain(service.DrainTimeout)
	})
	return Serve(ctx, s.socket, s.host.Listener)
}

// NewServer is New for a server that answers only on a socket, with Serve.
func NewServer(
	common service.Common, host service.Host, database Database, inner ...grpc.UnaryServerInterceptor,
) (*grpc.Server, error) {
	server, err := New(common, host, database, inner...)
	if err != nil {
		return nil, err
	}
	return server.socket, nil
}

// Serve runs server until ctx ends, then lets the calls in flight finish.
func Serve(ctx context.Context, server *grpc.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve gRPC: %w", err)
	case <-ctx.Done():
	}
	force := time.AfterFunc(service.DrainTimeout, server.Stop)
	defer force.Stop()
	server.GracefulStop()
	return nil
}

// chain makes one interceptor of several. The first is the outermost.
func chain(interceptors []grpc.UnaryServerInterceptor) grpc.UnaryServerInterceptor {
	first := interceptors[0]
	if len(interceptors) == 1 {
		return first
	}
	rest := chain(interceptors[1:])
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		return first(ctx, req, info, func(ctx context.Context, req any) (any, error) {
			return rest(ctx, req, info, handle)
		})
	}
}

// report turns any failure into what the caller may see, and counts the call.
func report(host service.Host, database Database) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if info.FullMethod == grpc_health_v1.Health_Check_FullMethodName {
			return handle(ctx, req)
		}
		ctx = telemetry.Resume(ctx, string(incoming(ctx, originKey)))
		ctx, call := host.Telemetry.Begin(ctx, telemetry.GRPC)
		res, err := handleWithoutPanic(ctx, req, handle)
		if err != nil {
			refusal := refusalFor(ctx, host, database, info.FullMethod, err)
			call.End(ctx, shortName(info.FullMethod), refusal.Code)
			return nil, refusal
		}
		call.End(ctx, shortName(info.FullMethod), telemetry.OK)
		return res, nil
	}
}

func handleWithoutPanic(ctx context.Context, req any, handle grpc.UnaryHandler) (res any, err error) {
	defer stack.Recover(&err)
	return handle(ctx, req)
}

// shortName returns Service/Method, without the proto package.
func shortName(fullMethod string) string {
	return fullMethod[strings.LastIndexByte(fullMethod, '.')+1:]
}

// refusalFor returns what the caller is told of err. A failure of the database counts as unavailable, not as a bug.
func refusalFor(ctx context.Context, host service.Host, database Database, method string, err error) *fault.Error {
	if isDiskFull(err) {
		host.Log.ErrorContext(ctx, "call failed: the database's disk is full", "operation", method, "error", err)
		return errDiskFull
	}
	if database.IsOutage(err) {
		err = status.Error(codes.Unavailable, err.Error())
	}
	return fault.Public(ctx, host.Log, method, err)
}

// admit lets a call reach its handler once it has shown the shared secret, has permission, and has a place at the gate.
func admit(secret string, room gates) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		// An orchestrator's probe cannot send metadata.
		if info.FullMethod == grpc_health_v1.Health_Check_FullMethodName {
			return handle(ctx, req)
		}
		caller, trusted := callerOf(ctx, secret)
		if !trusted {
			return nil, fault.Unauthorized.New(wrongSecretCode, "Internal calls need the services' shared secret.")
		}
		// A service that another program adds to this server is not in the table, and checks its own callers.
		if strings.HasPrefix(info.FullMethod, ownMethods) {
			if err := permission.Check(caller, info.FullMethod); err != nil {
				return nil, err //nolint:wrapcheck // a refusal
			}
		}
		ctx = principal.With(ctx, caller)
		leave, err := room.enter(ctx, info.FullMethod)
		if err != nil {
			return nil, err
		}
		defer leave()
		return handle(ctx, req)
	}
}

// callerOf returns the principal that a call names. It is trusted only if the call carries the shared secret.
func callerOf(ctx context.Context, secret string) (caller *principal.Principal, trusted bool) {
	shown := incoming(ctx, secretKey)
	if shown == nil {
		shown = incoming(ctx, filesSecretKey)
	}
	if subtle.ConstantTimeCompare(shown, []byte(secret)) != 1 {
		return nil, false
	}
	encoded := incoming(ctx, principalKey)
	if encoded == nil {
		encoded = incoming(ctx, lesserPrincipalKey)
	}
	caller = &principal.Principal{}
	if err := proto.Unmarshal(encoded, caller); err != nil {
		return nil, false
	}
	return caller, true
}

// incoming returns a value of the call's metadata, or nil if the key is missing or repeated.
func incoming(ctx context.Context, key string) []byte {
	values := metadata.ValueFromIncomingContext(ctx, key)
	if len(values) != 1 {
		return nil
	}
	return []byte(values[0])
}

// health answers gRPC's standard health check.
type health struct {
	grpc_health_v1.UnimplementedHealthServer
	readiness *service.Readiness
}

func (h health) Check(
	ctx context.Context, req *grpc_health_v1.HealthCheckRequest,
) (*grpc_health_v1.HealthCheckResponse, error) {
	var problem error
	if req.GetService() == evenIfDraining {
		problem = h.readiness.Working(ctx)
	} else {
		problem = h.readiness.Ready(ctx)
	}
	state := grpc_health_v1.HealthCheckResponse_SERVING
	if problem != nil {
		state = grpc_health_v1.HealthCheckResponse_NOT_SERVING
	}
	return &grpc_health_v1.HealthCheckResponse{Status: state}, nil
}
