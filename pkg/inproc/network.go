// Package inproc carries gRPC calls between the services of one process, without a socket.
//
// It takes the place of the wire and of nothing else. A call passes the same interceptors on both sides, its messages
// are encoded and decoded, and its handler's context has the call's metadata and deadline but none of the caller's
// values. Streams keep the socket.
//
// The handler runs on its caller's goroutine. So a caller whose context ends gets that error only once the handler has
// returned.
package inproc

import (
	"context"
	"sync"

	"google.golang.org/grpc"
)

// Network finds the servers of one process by the addresses of their sockets.
type Network struct {
	// servers maps an address to its *Server.
	servers sync.Map
}

// Add has server answer this process's calls to address, until it is drained.
func (n *Network) Add(address string, server *Server) { n.servers.Store(address, server) }

// Intercept must be the last of a connection's interceptors. It leaves a call to the socket unless a server of this
// process is answering at the connection's address. So a call to one that is still starting waits as it would anyway.
func (n *Network) Intercept(
	ctx context.Context, method string, req, res any,
	conn *grpc.ClientConn, overSocket grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	found, _ := n.servers.Load(conn.Target())
	server, isHere := found.(*Server)
	if !isHere || !server.begin() {
		return overSocket(ctx, method, req, res, conn, options...)
	}
	defer server.calls.Done()
	return server.invoke(ctx, method, req, res, options)
}
