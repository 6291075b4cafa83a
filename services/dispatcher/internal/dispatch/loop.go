package dispatch

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/outbox"
	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/pkg/stack"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/push"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/store"
)

const (
	claimSize = 64
	// claimRest follows a claim of several wakes, so that a busy dispatcher makes fewer and larger claims.
	claimRest = 3 * time.Millisecond
	// pollInterval finds retries that have fallen due, and wakes whose hint was lost.
	pollInterval = 250 * time.Millisecond
	// maxSlotWait leaves time to make the attempt and record it within the lease.
	maxSlotWait = Lease - push.DefaultTimeout - 4*time.Second
	// postponeRest follows the postponing of each agent's backlog.
	postponeRest = 20 * time.Millisecond
)

// loop is the state of one call of Run.
type loop struct {
	*Dispatcher
	lanes    *lanes
	attempts sync.WaitGroup
	// results carries each result from its attempt to the goroutine that records them.
	results chan Result
	// roomMade is signalled when an attempt has ended that kept the last claim from taking more.
	roomMade chan struct{}
	// hangingAgents has as its keys the ids of agents whose receivers have timed out.
	hangingAgents sync.Map
	stagger       stagger
}

// Run dispatches wakes until ctx ends. It then finishes the attempts under way, and records them.
func (d *Dispatcher) Run(ctx context.Context) {
	l := &loop{
		Dispatcher: d,
		lanes:      newLanes(d.Concurrency),
		results:    make(chan Result, maxResultsPerCommit),
		roomMade:   make(chan struct{}, 1),
	}
	var background sync.WaitGroup
	background.Go(func() { l.postponeBacklogs(ctx) })
	background.Go(func() { d.recordUntilClosed(context.WithoutCancel(ctx), l.results) })

	l.claimUntilDone(ctx)
	l.attempts.Wait()
	close(l.results)
	background.Wait()
}

// claimUntilDone starts an attempt at each wake that falls due, as far as the lanes have room.
func (l *loop) claimUntilDone(ctx context.Context) {
	hinted, unsubscribe := l.Board.Subscribe(outbox.WebhooksDue)
	defer unsubscribe()
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	handedOver := l.Handover.Open(l.lanes.hasRoomFor)
	defer func() {
		l.Handover.Close()
		l.takeOver(ctx)
	}()

	wasFailing := false
	for ctx.Err() == nil {
		claimed, mayHaveMore, err := l.claim(ctx, l.lanes.room())
		if err != nil && !wasFailing {
			l.Log.Error("cannot claim wakes; trying on", "error", err)
		}
		wasFailing = err != nil

		for _, wake := range claimed {
			l.startAttempt(ctx, wake)
		}
		l.takeOver(ctx)
		if mayHaveMore {
			continue
		}
		if len(claimed) > 1 {
			time.Sleep(claimRest)
		}
		l.takeOverUntilClaimIsDue(ctx, handedOver, hinted, poll.C)
	}
}

// takeOverUntilClaimIsDue also returns when ctx ends. It shares the claims' goroutine, so that the two cannot both
// take the last of the capacity.
func (l *loop) takeOverUntilClaimIsDue(ctx context.Context, handedOver, hinted <-chan struct{}, poll <-chan time.Time) {
	for {
		select {
		case <-handedOver:
			l.takeOver(ctx)
			continue
		case <-ctx.Done():
		case <-hinted:
		case <-l.roomMade:
		case <-poll:
		}
		return
	}
}

// claim leases the due wakes that there is room for. It reports that more may be due if it got all that it asked for.
func (d *Dispatcher) claim(ctx context.Context, room room) (claimed []store.Wake, mayHaveMore bool, err error) {
	size := min(claimSize, room.free)
	if size <= 0 {
		return nil, false, nil
	}
	// A claim cut short by a shutdown could commit unseen, and hide its wakes for a whole lease.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
	defer cancel()
	now := d.Now()
	claimed, err = d.Store.ByIndex.ClaimWakes(ctx, store.ClaimWakesParams{
		Now:              now,
		LeaseUntil:       now.Add(Lease),
		MaxRows:          int32(size),
		BusyAgentIds:     room.busyAgents,
		BusyWorkspaceIds: room.busyWorkspaces,
	})
	if err != nil {
		return nil, false, fmt.Errorf("claim wakes: %w", err)
	}
	return claimed, len(claimed) == size, nil
}

// startAttempt puts a claimed wake in its agent's lane, and handles it in a goroutine of its own.
func (l *loop) startAttempt(ctx context.Context, wake store.Wake) {
	slots := l.lanes.enter(wake.WorkspaceID, wake.AgentID)
	l.attempts.Go(func() {
		stack.Reserve()
		result := l.handleInSlot(ctx, wake, slots)
		l.results <- result
		if result.Attempted {
			l.stagger.note(wake.AgentID, result.Failure == push.TimedOut, time.Now())
		}

		claimAgain := l.lanes.leave(wake.AgentID)
		if claimAgain {
			hint.Poke(l.roomMade)
		}
		if result.Failure == push.TimedOut {
			l.hangingAgents.Store(wake.AgentID, true)
		}
	})
}

// handleInSlot handles the wake once one of its lane's slots is free. If none comes free in time, or the dispatcher
// stops first, the wake is left due for the next claim.
func (l *loop) handleInSlot(ctx context.Context, wake store.Wake, slots chan struct{}) Result {
	delay := l.stagger.delay(wake.AgentID, l.lanes.runningIn(wake.WorkspaceID))
	startAt := time.Now().Add(delay)
	if !takeSlot(ctx, slots) {
		return postponed(wake, l.Now())
	}
	defer func() { <-slots }()
	if delay > 0 && pause.For(ctx, time.Until(startAt)) != nil {
		return postponed(wake, l.Now())
	}
	return l.handle(context.WithoutCancel(ctx), wake)
}

// takeSlot reports whether it got a slot before maxSlotWait had passed or ctx had ended.
func takeSlot(ctx context.Context, slots chan struct{}) bool {
	if ctx.Err() != nil {
		return false
	}
	// Most wakes find a slot free, and need no timer.
	select {
	case slots <- struct{}{}:
		return true
	default:
	}
	select {
	case slots <- struct{}{}:
		return true
	case <-time.After(maxSlotWait):
	case <-ctx.Done():
	}
	return false
}

// postponeBacklogs moves the due wakes of hanging receivers out of the way, since every claim must step over them.
// It takes one agent at a time: their attempts time out by the hundred, and other tenants need the connections.
func (l *loop) postponeBacklogs(ctx context.Context) {
	for pause.For(ctx, pollInterval) == nil {
		l.stagger.forgetOld(time.Now())
		for agentID := range l.hangingAgents.Range {
			l.hangingAgents.Delete(agentID)
			l.postponeBacklog(ctx, agentID.(string))
			if err := pause.For(ctx, postponeRest); err != nil {
				return
			}
		}
	}
}

// postponeBacklog leaves the agent's oldest due wakes as they are, and moves the others some minutes ahead.
func (d *Dispatcher) postponeBacklog(ctx context.Context, agentID string) {
	postponing, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err := d.Store.PostponeBacklog(postponing, store.PostponeBacklogParams{AgentID: agentID, Now: d.Now()})
	if err != nil && ctx.Err() == nil {
		d.Log.Warn("cannot postpone a backlog", "agent", agentID, "error", err)
	}
}
