package faults

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	probeInterval = 100 * time.Millisecond
	// stallTime is a gap between two probes' answers that can make the balancer miss a drain. Three such gaps fit the
	// drain delay: two to notice it, and one for the gateway to read the last request.
	stallTime = drainDelay / 4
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
// It tries another only after a refused connection, or if the machine was too slow for a drain to work.
type balancer struct {
	t      *testing.T
	client *http.Client
	// missedDrains counts the requests of that second kind.
	missedDrains atomic.Int64

	mu       sync.Mutex
	gateways map[string]*gateway
}

type gateway struct {
	address string
	ready   atomic.Bool

	mu sync.Mutex
	// toldToStop is when it got SIGTERM, or zero. The balancer does not route by it.
	toldToStop time.Time
	// probed is when the last probe ended, and stalled when the last one did that ended a gap of stallTime.
	probed, stalled time.Time
}

func newBalancer(t *testing.T) *balancer {
	t.Helper()
	transport := &http.Transport{MaxIdleConnsPerHost: 1024, IdleConnTimeout: rt.IdleConnTimeout}
	return &balancer{
		t:        t,
		client:   &http.Client{Timeout: proc.Patience, Transport: transport},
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
		g.record(isReady(b.t.Context(), g.address))
	}
}

func (g *gateway) record(ready bool) {
	g.ready.Store(ready)
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.probed) > stallTime {
		g.stalled = time.Now()
	}
	g.probed = time.Now()
}

func (b *balancer) find(address string) *gateway {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.gateways[address]
}

// expectToLeave notes that a replica is about to get SIGTERM.
func (b *balancer) expectToLeave(address string) {
	leaving := b.find(address)
	if leaving == nil {
		return
	}
	leaving.mu.Lock()
	defer leaving.mu.Unlock()
	leaving.toldToStop = time.Now()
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

// do sends any request, and returns the whole reply.
func (b *balancer) do(
	ctx context.Context, method, path string, header http.Header, body []byte,
) (status int, reply []byte, err error) {
	for _, g := range b.candidates() {
		wasReady := g.ready.Load()
		req, err := http.NewRequestWithContext(ctx, method, "http://"+g.address+path, bytes.NewReader(body))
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
		case ctx.Err() == nil && g.missedDrain(wasReady):
			b.missedDrains.Add(1)
		default:
			return 0, nil, err
		}
	}
	return 0, nil, errors.New("no gateway takes connections")
}

// missedDrain reports whether slowness explains a request that the gateway lost as it stopped. Either the gateway or
// the balancer stood still during the drain, or the gateway got the request though unready, as no other was ready.
func (g *gateway) missedDrain(wasReady bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.toldToStop.IsZero() {
		return false
	}
	return !wasReady || g.stalled.After(g.toldToStop) || time.Since(g.probed) > stallTime
}
