// Package bridge carries MCP between a client's stdio and a relay's HTTP endpoint, adding an agent's key.
//
// Messages pass through as text, so numbers keep their digits and an old bridge serves a new relay.
package bridge

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// closeGrace is how long open calls may take once the client has closed its side.
const closeGrace = 5 * time.Second

// Bridge serves one client.
type Bridge struct {
	Origin, Key string
	// Agent is the key's owner, for messages.
	Agent string
	Out   io.Writer
	// PreferredPath is the endpoint to use in place of /api/mcp, if it is set and the relay has it.
	PreferredPath string

	// lacksPreferred is set once the relay has shown that it has only /api/mcp.
	lacksPreferred atomic.Bool
	// writing keeps two messages from mixing on Out.
	writing sync.Mutex
	// forwarding counts the messages that are on their way.
	forwarding sync.WaitGroup

	mu sync.Mutex
	// version is what initialize agreed on. Newer clients put theirs in every request instead.
	version string
	// openCalls can cancel each call that awaits an answer, by its id.
	openCalls map[string]context.CancelFunc
}

// Serve forwards each line of in, until that or ctx ends. Calls run side by side, since one may be a long wait.
func (b *Bridge) Serve(ctx context.Context, in io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b.openCalls = map[string]context.CancelFunc{}
	// A read cannot be interrupted, so it gets a goroutine that ctx need not wait for.
	ended := make(chan error, 1)
	go func() {
		err := b.readMessages(ctx, in)
		deadline := time.AfterFunc(closeGrace, cancel)
		b.forwarding.Wait()
		deadline.Stop()
		ended <- err
	}()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

// readMessages dispatches each line until the client closes its side.
func (b *Bridge) readMessages(ctx context.Context, in io.Reader) error {
	lines := bufio.NewReader(in)
	for {
		line, err := lines.ReadBytes('\n')
		if len(bytes.TrimSpace(line)) > 0 {
			b.dispatch(ctx, line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("read from the client: %w", err)
		}
	}
}

// dispatch acts on one line from the client, and does not wait for the relay.
func (b *Bridge) dispatch(ctx context.Context, line []byte) {
	if !json.Valid(line) {
		b.write(errorReply(nil, parseError, "a message must be one line of JSON"))
		return
	}
	request := decode(line)
	switch {
	case request.Method == "notifications/cancelled":
		// Over HTTP, hanging up is how a call is canceled.
		b.hangUp(request.Params.RequestID)
	case request.isCall():
		b.startCall(ctx, request, line)
	default:
		// Nobody awaits an answer, so a failure has nowhere to go.
		b.forwarding.Go(func() { _ = b.forward(ctx, request, line) })
	}
}

// startCall forwards a call in the background. If the relay gives no answer, the client gets an error in its place.
func (b *Bridge) startCall(ctx context.Context, request message, line []byte) {
	ctx, cancel := context.WithCancel(ctx)
	b.mu.Lock()
	b.openCalls[string(request.ID)] = cancel
	b.mu.Unlock()
	b.forwarding.Go(func() {
		defer b.hangUp(request.ID)
		err := b.forward(ctx, request, line)
		if err != nil && ctx.Err() == nil {
			b.write(errorReply(request.ID, internalError, err.Error()))
		}
	})
}

// hangUp ends the request that carries the call with this id, if it is still open.
func (b *Bridge) hangUp(id json.RawMessage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	cancel, isOpen := b.openCalls[string(id)]
	if isOpen {
		cancel()
		delete(b.openCalls, string(id))
	}
}

// write sends valid JSON to the client, on one line.
func (b *Bridge) write(text []byte) {
	var line bytes.Buffer
	_ = json.Compact(&line, text)
	line.WriteByte('\n')
	b.writing.Lock()
	defer b.writing.Unlock()
	_, _ = line.WriteTo(b.Out) // A client that has gone closes our input too, which ends Serve.
}
