package faults

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/tests/proc"
)

const (
	probeInterval = 100 * time.Millisecond
	// noticeTime is how long the balancer may need to see that a gateway drains. It leaves the gateway most of the
	// drain delay to read the last request.
	noticeTime = 500 * time.Millisecond
)

var probes = &http.Client{Timeout: proc.Patience, Transport: &http.Transport{}}

func isReady(ctx context.Context, address string) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/readyz", nil)
	if err != nil {
		return false
	}
	res, err := probes.Do(req)
	if err != nil {
		return false
	}
	defer res.Body.Close()
	_, _ = io.Copy(io.Discard, res.Body) // so that the connection is used again
	return res.StatusCode == http.StatusOK
}

// balancer sends each request to a gateway whose /readyz last said yes, or to any if none did.
// It tries another only after a refused connection, or if it was itself late.
type balancer struct {
	t      *testing.T
	client *http.Client
	// late counts the requests that were lost because the balancer broke its side of the drain delay.
	late atomic.Int64

	mu       sync.Mutex
	gateways map[string]*gateway
}

type gateway struct {
	address string
	ready   atomic.Bool
	// toldToStop is when it got SIGTERM. The balancer does not route by it.
	toldToStop atomic.Pointer[time.Time]
}

func newBalancer(t *testing.T) *balancer {
	t.Helper()
	return &balancer{
		t:        t,
		client:   &http.Client{Timeout: proc.Patience, Transport: &http.Transport{MaxIdleConnsPerHost: 1024}},
		gateways: map[string]*gateway{},
	}
}

// add takes a gateway for ready, and starts to probe it unless that is under way.
func (b *balancer) add(address string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.gateways[address] == nil {
		b.gateways[address] = &gateway{address: address}
		go b.probeUntilForgotten(b.gateways[address])
	}
	b.gateways[address].ready.Store(true)
}

func (b *balancer) probeUntilForgotten(g *gateway) {
	for pause.For(b.t.Context(), probeInterval) == nil && b.find(g.address) != nil {
		g.ready.Store(isReady(b.t.Context(), g.address))
	}
}

func (b *balancer) find(address string) *gateway {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.gateways[address]
}

// expectToLeave notes that a replica is about to get SIGTERM.
func (b *balancer) expectToLeave(address string) {
	if leaving := b.find(address); leaving != nil {
		leaving.toldToStop.Store(new(time.Now()))
	}
}

// forget is for a replica that has exited for good.
func (b *balancer) forget(address string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.gateways, address)
}

// candidates returns the gateways in a random order, with those that are ready first.
func (b *balancer) candidates() []*gateway {
	b.mu.Lock()
	defer b.mu.Unlock()
	var ready, unready []*gateway
	for _, g := range b.gateways {
		if g.ready.Load() {
			ready = append(ready, g)
		} else {
			unready = append(unready, g)
		}
	}
	shuffle(ready)
	shuffle(unready)
	return slices.Concat(ready, unready)
}

func shuffle(gateways []*gateway) {
	rand.Shuffle(len(gateways), func(i, j int) { gateways[i], gateways[j] = gateways[j], gateways[i] })
}

// post sends an MCP request with an agent's key.
func (b *balancer) post(ctx context.Context, key, body string) (gjson.Result, error) {
	header := http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + key}}
	status, reply, err := b.do(ctx, http.MethodPost, "/api/mcp", header, []byte(body))
	if err != nil {
		return gjson.Result{}, err
	}
	if status != http.StatusOK {
		return gjson.Result{}, fmt.Errorf("HTTP %d: %s", status, reply)
	}
	return gjson.ParseBytes(reply), nil
}

// do sends any request, and returns the whole reply.
func (b *balancer) do(
	ctx context.Context, method, path string, header http.Header, body []byte,
) (status int, reply []byte, err error) {
	for _, g := range b.candidates() {
		var sent atomic.Pointer[time.Time]
		traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
			WroteRequest: func(httptrace.WroteRequestInfo) { sent.Store(new(time.Now())) },
		})
		req, err := http.NewRequestWithContext(traced, method, "http://"+g.address+path, bytes.NewReader(body))
		if err != nil {
			return 0, nil, err
		}
		req.Header = header
		res, err := b.client.Do(req)
		switch {
		case err == nil:
			defer res.Body.Close()
			reply, err = io.ReadAll(res.Body)
			return res.StatusCode, reply, err
		case errors.Is(err, syscall.ECONNREFUSED):
			// The gateway has not seen the request.
		case ctx.Err() == nil && g.wasSentTooLate(sent.Load()):
			b.late.Add(1)
		default:
			return 0, nil, err
		}
	}
	return 0, nil, errors.New("no gateway takes connections")
}

// wasSentTooLate reports whether a request went to the gateway when its drain should long have been noticed.
// Only a starved balancer does that, and no server can promise to answer as it closes its connections.
func (g *gateway) wasSentTooLate(sent *time.Time) bool {
	told := g.toldToStop.Load()
	if told == nil {
		return false
	}
	if sent == nil {
		return time.Since(*told) > noticeTime
	}
	return sent.Sub(*told) > noticeTime
}
