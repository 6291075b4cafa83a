package dispatch

import (
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/outbox"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/push"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/store"
)

const (
	// prepareTimeout bounds all that comes before an attempt: the question to auth, and the queries about batches.
	prepareTimeout = 3 * time.Second
	// errorRest follows a failure of auth or of the database, which costs the wake no attempt.
	errorRest = time.Second
	// heldRecheck finds an agent that was resumed while no dispatcher could be told.
	heldRecheck = time.Minute
	// maxWatcherRecheck is the longest time between two looks at a wake that waits for a watcher.
	maxWatcherRecheck = time.Hour
)

// a2aReceiver stands in for the agent of an A2A push. No agent's settings or pause bear on one.
var a2aReceiver = &directory.Agent{DeliveryMode: directory.ModeWebhook, Channel: store.ToA2A}

// handle decides what becomes of a claimed wake, by its agent's settings of this moment, and attempts it if it can.
func (d *Dispatcher) handle(ctx context.Context, wake store.Wake) Result {
	// A cancelled leader still carries the rest of its batch.
	if wake.Cancelled && !leadsBatch(wake) {
		return cancelled(wake)
	}
	ctx = telemetry.Resume(ctx, wake.Origin)
	if wake.Channel == store.ToA2A {
		return d.attempt(ctx, a2aReceiver, wake, nil)
	}
	preparing, cancel := context.WithTimeout(ctx, prepareTimeout)
	defer cancel()
	if followsBatch(wake) {
		return d.checkOnLeader(preparing, wake)
	}
	if wake.Channel == store.ToPerson && wake.Way == "" {
		return d.chooseWays(preparing, wake)
	}

	agent, err := d.lookUpWoken(preparing, wake)
	if err != nil {
		return d.postponeAfterError(wake, "cannot look up a wake's agent", err)
	}
	route := routeOf(agent)
	if route == store.Pushed && agent.GetPaused() {
		return held(wake, d.Now().Add(heldRecheck))
	}
	if route == store.Pushed && mayJoinBatch(wake, agent) {
		return d.joinBatch(preparing, wake, agent)
	}

	wake, err = d.extendLease(preparing, wake, agent)
	if err != nil {
		return d.postponeAfterError(wake, "cannot extend a wake's lease", err)
	}
	followers, err := d.closeBatch(preparing, wake)
	if err != nil {
		return d.postponeAfterError(wake, "cannot close a wake's batch", err)
	}
	var result Result
	switch {
	case route == store.Pushed && len(wantedOf(wake, followers)) > 0:
		result = d.attempt(ctx, agent, wake, followers)
	case route == store.Fetched:
		result = d.leaveToWatcher(wake)
	default:
		result = cancelled(wake)
	}
	result.followers = followers
	return result
}

// extendLease makes the lease outlast a timeout that is longer than the default, and returns the wake under it.
// Were every lease that long, all wakes would wait longer after a dispatcher's death.
func (d *Dispatcher) extendLease(ctx context.Context, claimed store.Wake, agent *directory.Agent) (store.Wake, error) {
	extra := push.TimeoutFor(agent) - push.DefaultTimeout
	if extra <= 0 {
		return claimed, nil
	}
	extended, err := d.Store.ExtendLease(ctx, store.ExtendLeaseParams{
		ID:         claimed.ID,
		Lease:      claimed.DueAt,
		LeaseUntil: claimed.DueAt.Add(extra),
	})
	if err != nil {
		return claimed, fmt.Errorf("extend the lease: %w", err)
	}
	return extended, nil
}

// lookUpWoken returns the agent or the person that a wake is for, or nil if it can reach nobody.
func (d *Dispatcher) lookUpWoken(ctx context.Context, wake store.Wake) (*directory.Agent, error) {
	if wake.Channel == store.ToPerson {
		return d.lookUpPerson(ctx, wake)
	}
	return d.lookUpAgent(ctx, wake.AgentID)
}

// lookUpAgent returns the agent with its channel's secrets, or nil if it has been deleted.
func (d *Dispatcher) lookUpAgent(ctx context.Context, id string) (*directory.Agent, error) {
	agent, err := d.Directory.AgentWithWebhook(ctx, id)
	if err == nil && agent.GetDeliveryMode() == directory.ModeNone {
		// This answer would cancel the wake, which may have been made under a newer setting than the remembered one.
		agent, err = d.Directory.CurrentAgentWithWebhook(ctx, id)
	}
	if fault.Is(err, "not_found") {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("look up agent %s: %w", id, err)
	}
	return agent, nil
}

// routeOf says whether an agent's wakes are pushed or fetched. It returns "" for an agent that gets none.
func routeOf(agent *directory.Agent) string {
	switch {
	case agent == nil, agent.GetRevoked(), agent.GetDeliveryMode() == directory.ModeNone:
		return ""
	case agent.GetDeliveryMode() == directory.ModeLocal:
		return store.Fetched
	default:
		return store.Pushed
	}
}

// pushedRoute returns the route on which a wake stays while the relay pushes it.
func pushedRoute(wake store.Wake) string {
	if wake.HasAgent() {
		return store.Pushed
	}
	return wake.Channel
}

// leaveToWatcher keeps a wake in the outbox for a watcher to fetch.
// It falls due again, ever more rarely, in case its agent's mode changes while no dispatcher can be told.
func (d *Dispatcher) leaveToWatcher(wake store.Wake) Result {
	now := d.Now()
	age := now.Sub(wake.CreatedAt)
	rest := min(max(age, outbox.LocalRecheck), maxWatcherRecheck)
	result := postponed(wake, now.Add(rest))
	result.route = store.Fetched
	return result
}

// postponeAfterError logs a failure of the relay's own, and has the wake fall due again shortly.
func (d *Dispatcher) postponeAfterError(wake store.Wake, problem string, err error) Result {
	d.Log.Warn(problem, "wake", wake.ID, "error", err)
	return postponed(wake, d.Now().Add(errorRest))
}
