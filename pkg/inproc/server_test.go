package inproc

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

// The tests of package rpc compare all else with the socket.
func TestADrainThatRunsOutOfTimeCancelsTheCalls(t *testing.T) {
	t.Parallel()
	var server *Server
	drained := make(chan struct{})
	hang := func(ctx context.Context, _ any, _ *grpc.UnaryServerInfo, _ grpc.UnaryHandler) (any, error) {
		go func() {
			server.Drain(0)
			close(drained)
		}()
		<-ctx.Done()
		return nil, ctx.Err()
	}
	server = NewServer(hang, 1<<10)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	var network Network
	network.Add("127.0.0.1:0", server)
	conn, err := grpc.NewClient("127.0.0.1:0",
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithUnaryInterceptor(network.Intercept))
	require.NoError(t, err)
	defer conn.Close()

	_, err = grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	require.Equal(t, codes.Unavailable, status.Code(err))
	<-drained
}
