package schedules

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/services/tasks/internal/idle"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

const (
	interval = 500 * time.Millisecond
	// workers is how many ticks a replica deals with at once.
	workers = 8
	// reserveTime is how long other replicas leave a tick to the one that took it. A tick that failed waits as long.
	reserveTime = 15 * time.Second
)

// ticker gives each workspace that has due schedules one goroutine, which takes a turn for each tick. Turns are given
// in the order of asking, so a workspace with many or slow ticks holds one turn at most, and then queues again.
type ticker struct {
	*Server
	turns   *semaphore.Weighted
	running sync.WaitGroup
	// busy has the id of each workspace that has its goroutine.
	busy sync.Map
}

func (s *Server) newTicker() *ticker {
	return &ticker{Server: s, turns: semaphore.NewWeighted(workers)}
}

// Run deals with ticks and follows their tasks until ctx ends.
func (s *Server) Run(ctx context.Context, gate *idle.Gate) {
	t := s.newTicker()
	defer t.running.Wait()
	t.running.Go(func() { s.repeat(ctx, gate, watchInterval, s.WatchRuns) })
	s.repeat(ctx, gate, interval, t.startDue)
}

// TickOnce deals with the ticks that are due, and returns when it has tried them all.
func (s *Server) TickOnce(ctx context.Context) error {
	t := s.newTicker()
	defer t.running.Wait()
	return t.startDue(ctx)
}

// repeat runs a pass until ctx ends. Of a run of failures it logs only the first.
func (s *Server) repeat(ctx context.Context, gate *idle.Gate, every time.Duration, pass func(context.Context) error) {
	failing := false
	for gate.Pause(ctx, every) == nil {
		err := pass(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.Warn("cannot look at the schedules; trying on", "error", err)
		}
		failing = err != nil
	}
}

func (t *ticker) startDue(ctx context.Context) error {
	listing, cancel := context.WithTimeout(ctx, reserveTime)
	defer cancel()
	workspaceIDs, err := t.Store.ListWorkspacesWithDueSchedules(listing, t.Now())
	if err != nil {
		return fmt.Errorf("find the due schedules: %w", err)
	}
	for _, workspaceID := range workspaceIDs {
		_, isBusy := t.busy.LoadOrStore(workspaceID, true)
		if !isBusy {
			t.running.Go(func() { t.tickAll(ctx, workspaceID) })
		}
	}
	return nil
}

// tickAll deals with one workspace's due ticks. After a failure it leaves the rest to the next pass.
func (t *ticker) tickAll(ctx context.Context, workspaceID string) {
	defer t.busy.Delete(workspaceID)
	for t.turns.Acquire(ctx, 1) == nil {
		found, err := t.tickNext(ctx, workspaceID)
		t.turns.Release(1)
		if err != nil && ctx.Err() == nil {
			t.Metrics.ticks.WithLabelValues(delayed).Inc()
			t.Log.Warn("a schedule's tick is delayed", "workspace_id", workspaceID, "error", err)
		}
		if !found || err != nil {
			return
		}
	}
}

// tickNext deals with the workspace's earliest due tick, and reports whether it had one.
func (t *ticker) tickNext(ctx context.Context, workspaceID string) (found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, reserveTime)
	defer cancel()
	now := t.Now()
	id, err := t.Store.ReserveDueSchedule(ctx, store.ReserveDueScheduleParams{
		WorkspaceID:   workspaceID,
		Now:           now,
		ReservedUntil: now.Add(reserveTime),
	})
	if postgres.NoRows(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("reserve a due schedule: %w", err)
	}

	outcome, err := t.tick(ctx, workspaceID, id)
	if errors.Is(err, errStale) || fault.Is(err, "not_found") {
		return true, nil
	}
	if err != nil {
		return true, fmt.Errorf("schedule %s: %w", id, err)
	}
	t.Metrics.ticks.WithLabelValues(outcome).Inc()
	return true, nil
}
