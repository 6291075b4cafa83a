package dispatch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/outbox"
	"github.com/replyslip-go/replyslip/pkg/wake"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/store"
)

const (
	maxResultsPerCommit = 512
	// recordInterval gathers results into one commit. No receiver waits for it.
	recordInterval = 50 * time.Millisecond
	// resultsPerVacuum leave about twice as many dead rows in the outbox.
	resultsPerVacuum = 2000
)

// recordUntilClosed records results as they arrive, many at a time, and has the outbox vacuumed now and then.
func (d *Dispatcher) recordUntilClosed(ctx context.Context, results <-chan Result) {
	vacuumDue := make(chan struct{}, 1)
	var vacuuming sync.WaitGroup
	vacuuming.Go(func() {
		for range vacuumDue {
			d.vacuum(ctx)
		}
	})

	sinceVacuum := 0
	for first := range results {
		arrived := []Result{first}
		for range len(results) {
			arrived = append(arrived, <-results)
		}
		if err := d.record(ctx, arrived); err != nil {
			d.Log.Error("cannot record attempts; their wakes will be sent again", "wakes", len(arrived), "error", err)
		}

		sinceVacuum += len(arrived)
		if sinceVacuum >= resultsPerVacuum {
			sinceVacuum = 0
			hint.Poke(vacuumDue)
		}
		if len(arrived) < maxResultsPerCommit/2 {
			time.Sleep(recordInterval)
		}
	}
	close(vacuumDue)
	vacuuming.Wait()
}

func (d *Dispatcher) vacuum(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := d.Store.VacuumOutbox(ctx); err != nil {
		d.Log.Warn("cannot vacuum the outbox", "error", err)
	}
}

// record stores the results, and tells watchers of the wakes that have become theirs to fetch.
func (d *Dispatcher) record(ctx context.Context, results []Result) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var (
		finished, pending []update
		watcherHints      []hint.Topic
	)
	for _, update := range updatesFrom(results) {
		if update.Status == store.Pending {
			pending = append(pending, update)
		} else {
			finished = append(finished, update)
		}
		if update.movesToWatcher() {
			watcherHints = append(watcherHints, outbox.LocalDue(update.wake.WorkspaceID))
		}
	}

	// These concern different rows, so a failure of one does not stop the others.
	now := d.Now()
	noteErr := d.Store.NoteFailures(ctx, newestFailures(results), now)
	finishErr := d.finish(ctx, finished, now)
	rescheduleErr := d.reschedule(ctx, pending)
	if len(watcherHints) > 0 {
		d.Hints.Publish(watcherHints...)
	}
	return errors.Join(noteErr, finishErr, rescheduleErr)
}

// newestFailures returns, by agent, the failures that no later result has made good. The results are oldest first.
func newestFailures(results []Result) store.Failures {
	failures := store.Failures{}
	for _, result := range results {
		switch {
		case !result.wake.HasAgent():
			// Only an agent has a reachability.
		case result.Failure != "":
			failures.Add(result.wake, result.Failure)
		case result.Attempted:
			delete(failures, result.wake.AgentID)
		}
	}
	return failures
}

// finish moves wakes from the outbox to the history.
func (d *Dispatcher) finish(ctx context.Context, updates []update, now time.Time) error {
	if len(updates) == 0 {
		return nil
	}
	finished := store.FinishWakesParams{Now: now}
	var deliveredIDs []string
	for _, update := range updates {
		finished.Add(update.wake.ID, update.Status, update.attemptsMade, update.lastError())
		if update.Status == store.Delivered {
			deliveredIDs = append(deliveredIDs, update.wake.ID)
		}
	}
	moved, err := d.Store.FinishWakes(ctx, finished)
	if err != nil {
		return fmt.Errorf("finish wakes: %w", err)
	}
	if moved == int64(len(updates)) {
		return nil
	}
	// Another claimer has finished some of them, and may have recorded less than a delivery.
	err = d.Store.RecordLateDeliveries(ctx, store.RecordLateDeliveriesParams{Ids: deliveredIDs, Now: finished.Now})
	if err != nil {
		return fmt.Errorf("record late deliveries: %w", err)
	}
	return nil
}

// reschedule ends the leases of wakes that stay in the outbox, and sets when each falls due again.
func (d *Dispatcher) reschedule(ctx context.Context, updates []update) error {
	if len(updates) == 0 {
		return nil
	}
	pending := store.RescheduleWakesParams{Now: d.Now(), HoldReason: wake.HeldForPause}
	for _, update := range updates {
		// Only an attempt under the latest lease counts, just as when an earlier one is recorded alone.
		var attemptsMade int32
		if update.Attempted {
			attemptsMade = 1
		}
		pending.Ids = append(pending.Ids, update.wake.ID)
		pending.Leases = append(pending.Leases, update.wake.DueAt)
		pending.DueAts = append(pending.DueAts, update.dueAt)
		pending.Channels = append(pending.Channels, update.route)
		pending.AttemptsMade = append(pending.AttemptsMade, attemptsMade)
		pending.Errors = append(pending.Errors, update.lastError())
		pending.Helds = append(pending.Helds, update.Held)
	}
	if err := d.Store.RescheduleWakes(ctx, pending); err != nil {
		return fmt.Errorf("reschedule wakes: %w", err)
	}
	return nil
}
