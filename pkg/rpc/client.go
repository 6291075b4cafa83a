package rpc

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/dns"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
)

const (
	wrongSecretCode = "wrong_internal_secret"
	// callTimeout bounds a call whose caller set no deadline.
	callTimeout = 30 * time.Second
)

func init() {
	// A rolling restart can replace every address within gRPC's default of 30 s between lookups.
	dns.SetMinResolutionInterval(time.Second)
}

// Dial returns a connection that spreads calls over every address that the name resolves to.
func Dial(address string, common service.Common) (*grpc.ClientConn, error) {
	return DialFrom(service.Host{}, address, common)
}

// DialFrom is Dial for a service. Its calls to another service of the same process need no socket.
func DialFrom(host service.Host, address string, common service.Common) (*grpc.ClientConn, error) {
	transport, err := transportOf(common.TLS)
	if err != nil {
		return nil, err
	}
	secret := string(common.InternalSecret)
	room := newGates(common)
	interceptors := []grpc.UnaryClientInterceptor{identify(secret, room), receiveWarnings}
	if host.Network != nil {
		interceptors = append(interceptors, host.Network.Intercept)
	}
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(transport),
		grpc.WithNoProxy(),
		grpc.WithResolvers(insistent{resolver.Get("dns")}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: pingAfter}),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig":[{"round_robin":{}}]}`),
		grpc.WithChainUnaryInterceptor(interceptors...),
		grpc.WithStreamInterceptor(identifyStream(secret, room)),
		// Waiting rides out a service's restart, within the call's deadline.
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessageBytes), grpc.WaitForReady(true)),
		grpc.WithStaticStreamWindowSize(windowBytes),
		grpc.WithStaticConnWindowSize(windowBytes),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{
				BaseDelay:  50 * time.Millisecond,
				Multiplier: 1.6,
				Jitter:     0.2,
				MaxDelay:   2 * time.Second,
			},
			MinConnectTimeout: 5 * time.Second,
		}),
	)
	if err != nil {
		return nil, fmt.Errorf("dial %s: %w", address, err)
	}
	return conn, nil
}

// Check returns why the service behind conn cannot answer calls, or nil. A replica that is draining still can.
func Check(ctx context.Context, conn *grpc.ClientConn) error {
	req := &grpc_health_v1.HealthCheckRequest{Service: evenIfDraining}
	res, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, req)
	if err != nil {
		return fmt.Errorf("it does not answer: %w", err)
	}
	if res.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		return errors.New("it cannot reach its database")
	}
	return nil
}

// identify gives each outgoing call the shared secret, its principal, a deadline and a place at the gate.
// It turns a refusal that comes back into a fault again.
func identify(secret string, room gates) grpc.UnaryClientInterceptor {
	return func(
		ctx context.Context, method string, req, res any,
		conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption,
	) error {
		keyOfSecret := secretKey
		tooOld := refusalByFirstRelease(req)
		if tooOld != nil {
			keyOfSecret = filesSecretKey
		}
		ctx, err := withIdentity(ctx, keyOfSecret, secret)
		if err != nil {
			return err
		}
		if _, bounded := ctx.Deadline(); !bounded {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, callTimeout)
			defer cancel()
		}
		leave, err := room.enter(ctx, method)
		if err != nil {
			return err
		}
		defer leave()
		err = invoke(ctx, method, req, res, conn, opts...)
		if tooOld != nil && fault.Is(fault.FromStatus(err), wrongSecretCode) {
			return tooOld
		}
		return restoreRefusal(conn, err)
	}
}

// withIdentity returns a context whose call carries the shared secret, the principal and the request's origin.
func withIdentity(ctx context.Context, keyOfSecret, secret string) (context.Context, error) {
	caller, err := encodeCaller(ctx)
	if err != nil {
		return nil, fmt.Errorf("encode the principal: %w", err)
	}
	callerKey := principalKey
	if permission.IsLesserPerson(principal.From(ctx)) {
		callerKey = lesserPrincipalKey
	}
	// This replaces all metadata, so no client's header can travel inward.
	return metadata.NewOutgoingContext(ctx, metadata.MD{
		keyOfSecret: {secret},
		callerKey:   {string(caller)},
		originKey:   {telemetry.Origin(ctx)},
	}), nil
}

// restoreRefusal turns a refusal that has come back over conn into a fault again. Other errors pass through.
func restoreRefusal(conn *grpc.ClientConn, err error) error {
	err = fault.FromStatus(err)
	if fault.Is(err, wrongSecretCode) {
		return fmt.Errorf("%s has another REPLYSLIP_INTERNAL_SECRET than this service", conn.Target())
	}
	return err
}
