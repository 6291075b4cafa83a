// Package dispatch claims the wakes that are due, has their channels attempt them, and records the results.
// Retries, batches, pauses and the history are written here, once for every channel that the relay pushes.
//
// Any number of dispatchers can run at once, because a claim is a lease on the wake's row.
package dispatch

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/handover"
	"github.com/replyslip-go/replyslip/pkg/hint/notify"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/push"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/store"
)

const (
	// Lease is how long a claimed wake is hidden from other dispatchers. It is extended for a long timeout.
	Lease = handover.Lease

	queryTimeout = 10 * time.Second
)

// Dispatcher claims due wakes, attempts them and records what happened.
type Dispatcher struct {
	service.Host
	Store     *store.Store
	Directory *directory.Client
	People    authv1.NotificationServiceClient
	// Senders has the sender of each pushed channel, by the channel's name.
	Senders map[string]push.Sender
	Hints   *notify.Publisher
	Metrics Metrics
	// RetryBase is the rest after a wake's first failure.
	RetryBase time.Duration
	// Concurrency bounds the attempts that Run has under way.
	Concurrency int
}

// AttemptDue claims up to limit due wakes of pushed channels, and does with them what AttemptNow does.
func (d *Dispatcher) AttemptDue(ctx context.Context, limit int32) ([]Result, error) {
	now := d.Now()
	claimed, err := d.Store.ClaimWakes(ctx, store.ClaimWakesParams{
		Now:              now,
		LeaseUntil:       now.Add(Lease),
		MaxRows:          limit,
		PushedOnly:       true,
		BusyAgentIds:     []string{},
		BusyWorkspaceIds: []string{},
	})
	if err != nil {
		return nil, fmt.Errorf("claim wakes: %w", err)
	}
	return d.AttemptNow(ctx, claimed...)
}

// AttemptNow makes one attempt at each claimed wake, all at once, and records the results before it returns.
func (d *Dispatcher) AttemptNow(ctx context.Context, claimed ...store.Wake) ([]Result, error) {
	// A caller that hangs up must not turn into a failed attempt.
	ctx = context.WithoutCancel(ctx)
	results := make([]Result, len(claimed))
	var attempts sync.WaitGroup
	for i, wake := range claimed {
		attempts.Go(func() { results[i] = d.handle(ctx, wake) })
	}
	attempts.Wait()
	if err := d.record(ctx, results); err != nil {
		return nil, err
	}
	return results, nil
}
