// Package network stands in for the network between containers, on loopback.
package network

import (
	"bytes"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/service"
)

// PostgresPort gives a Postgres, or a pooler, a TCP port of its own, and can break its connections.
type PostgresPort struct {
	Address string

	serverNetwork, serverAddress string

	testEnded <-chan struct{}
	// open is the set of all links, and listening that of the working links that have sent LISTEN.
	open      sync.Map
	listening sync.Map
	// down sends new connections into the black hole.
	down atomic.Bool
	// deaf silences each connection that sends LISTEN.
	deaf atomic.Bool
}

// link is one forwarded connection.
type link struct {
	client net.Conn
	// silenced drops the bytes in both directions.
	silenced atomic.Bool
	// swallowed keeps from the server even the news that the client has hung up.
	swallowed atomic.Bool
}

// NewPostgresPort forwards to the server of databaseURL until the test ends.
func NewPostgresPort(t *testing.T, databaseURL string) *PostgresPort {
	t.Helper()
	RequireDatabaseHost(t, databaseURL)
	config, err := pgconn.ParseConfig(databaseURL)
	require.NoError(t, err)
	listener, err := service.Listen(t.Context(), "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	port := &PostgresPort{
		Address:   listener.Addr().String(),
		testEnded: t.Context().Done(),
	}
	port.serverNetwork, port.serverAddress = pgconn.NetworkAddress(config.Host, config.Port)
	go port.accept(t, listener)
	return port
}

func (p *PostgresPort) accept(t *testing.T, listener net.Listener) {
	t.Helper()
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			t.Errorf("Postgres's port has stopped accepting: %v", err)
			return
		}
		go p.forward(client)
	}
}

// forward connects a client to the server, and copies both ways until one of them hangs up.

func (p *PostgresPort) forward(client net.Conn) {
	defer client.Close()
	server, err := net.Dial(p.serverNetwork, p.serverAddress) //nolint:noctx // a local socket answers at once
	if err != nil {
		return
	}
	defer server.Close()
	l := &link{client: client}
	p.open.Store(l, nil)
	defer p.open.Delete(l)
	defer p.listening.Delete(l)
	if p.down.Load() {
		p.swallow(l)
	}
	go func() {
		l.copy(client, server, func([]byte) {})
		if !l.silenced.Load() {
			_ = client.Close()
		}
	}()
	l.copy(server, client, func(sent []byte) {
		switch {
		case !isListen(sent):
		case p.deaf.Load():
			l.silenced.Store(true)
		default:
			p.listening.Store(l, nil)
		}
	})
	if l.swallowed.Load() {
		<-p.testEnded
	}
}

// isListen recognises a LISTEN sent as a simple query, which is the letter Q, four bytes of length and the text.
func isListen(message []byte) bool {
	return len(message) > 5 && message[0] == 'Q' && bytes.HasPrefix(message[5:], []byte("listen "))
}

// copy passes bytes on, and shows them to observe, until either side fails. A silenced link drops them.
func (l *link) copy(to io.Writer, from io.Reader, observe func([]byte)) {
	buffer := make([]byte, 32<<10)
	for {
		size, err := from.Read(buffer)
		if err != nil {
			return
		}
		if l.silenced.Load() {
			continue
		}
		observe(buffer[:size])
		if _, err := to.Write(buffer[:size]); err != nil {
			return
		}
	}
}

// Listeners counts the LISTEN connections that work.
func (p *PostgresPort) Listeners() (count int) {
	for range p.listening.Range {
		count++
	}
	return count
}

// SilenceFutureListeners lets no LISTEN get an answer from now on. The connections stay open.
func (p *PostgresPort) SilenceFutureListeners() { p.deaf.Store(true) }

// BlackHole leaves every connection open at both ends, and drops all that it carries from now on.
// TCP still acknowledges each byte, so keepalives notice nothing. New connections meet the same fate until Heal.
func (p *PostgresPort) BlackHole() {
	p.down.Store(true)
	for l := range p.open.Range {
		p.swallow(l.(*link))
	}
}

// Heal lets new connections work again. Those in the black hole stay there.
func (p *PostgresPort) Heal() { p.down.Store(false) }

func (p *PostgresPort) swallow(l *link) {
	l.swallowed.Store(true)
	l.silenced.Store(true)
	p.listening.Delete(l)
}
