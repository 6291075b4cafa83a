// Package idle lets the background loops sleep while the service has nothing to do.
//
// The loops run at their own pace after each call. Once the calls stop, one statement a second stands in for all of
// theirs. It looks ahead, so the loops are running again before anything falls due.
package idle

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/pause"
)

const (
	// openTime is how long the gate stays open before it asks again.
	openTime     = 3 * time.Second
	lookInterval = time.Second
	lookTimeout  = time.Second
)

// HasWork reports whether any loop would find something to do, now or within a span of time.
type HasWork func(ctx context.Context, within time.Duration) (bool, error)

// Gate is where the loops pause. It is shut until Run opens it.
type Gate struct {
	// called has a signal if a call has ended since the gate last asked.
	called chan struct{}

	mu sync.Mutex
	// opened is closed while the gate is open.
	opened chan struct{}
}

func NewGate() *Gate {
	return &Gate{called: make(chan struct{}, 1), opened: make(chan struct{})}
}

// Pause is pause.For, and then also waits for the gate to be open.
func (g *Gate) Pause(ctx context.Context, duration time.Duration) error {
	if err := pause.For(ctx, duration); err != nil {
		return err
	}
	g.mu.Lock()
	opened := g.opened
	g.mu.Unlock()
	select {
	case <-opened:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// OpenAfterCalls is an interceptor. A call may have stored something that is due sooner than the gate's next look.
func (g *Gate) OpenAfterCalls(
	ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler,
) (any, error) {
	switch info.FullMethod {
	case tasksv1.TaskService_Wait_FullMethodName,
		tasksv1.TaskService_AwaitAddressedTask_FullMethodName,
		tasksv1.LedgerService_AwaitChange_FullMethodName,
		grpc_health_v1.Health_Check_FullMethodName:
		// These store nothing, and they go on while a relay is idle.
	default:
		defer hint.Poke(g.called)
	}
	return handle(ctx, req)
}

// Run opens and shuts the gate until ctx ends.
func (g *Gate) Run(ctx context.Context, hasWork HasWork) {
	for ctx.Err() == nil {
		close(g.opened)
		for pause.For(ctx, openTime) == nil {
			if !g.isNeeded(ctx, hasWork) {
				break
			}
		}

		g.mu.Lock()
		g.opened = make(chan struct{})
		g.mu.Unlock()
		g.awaitNeed(ctx, hasWork)
	}
}

// awaitNeed returns when the loops have a reason to run, or ctx has ended.
func (g *Gate) awaitNeed(ctx context.Context, hasWork HasWork) {
	looks := time.NewTicker(lookInterval)
	defer looks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-g.called:
			return
		case <-looks.C:
		}
		if g.isNeeded(ctx, hasWork) {
			return
		}
	}
}

// isNeeded reports whether the loops may have work before the next look has been answered.
func (g *Gate) isNeeded(ctx context.Context, hasWork HasWork) bool {
	select {
	case <-g.called:
		return true
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	found, err := hasWork(ctx, lookInterval+lookTimeout)
	// When in doubt the loops run. They also log what is wrong with the database.
	return found || err != nil
}
