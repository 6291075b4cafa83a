package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/services/tasks/internal/idle"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

const (
	sweepInterval = time.Second
	reviewBatch   = 200
	// eraseBatch is small, since a large file takes a good part of a second.
	eraseBatch    = 20
	deleteTimeout = 20 * time.Second
	// retryAfter is how long a discarded file is left to whoever has begun to delete it.
	retryAfter = time.Minute
)

// RunSweeper sweeps until ctx ends. It logs at most one failure in a minute.
func (s *Service) RunSweeper(ctx context.Context, gate *idle.Gate) {
	var loggedAt time.Time
	for ctx.Err() == nil {
		more, err := s.Sweep(ctx)
		if err != nil && ctx.Err() == nil && time.Since(loggedAt) > time.Minute {
			s.Log.Warn("cannot delete the files that are due; trying on", "error", err)
			loggedAt = time.Now()
		}
		if !more {
			_ = gate.Pause(ctx, sweepInterval) // The loop sees that ctx has ended.
		}
	}
}

// Sweep discards a batch of the files that nothing needs, and deletes a batch of discarded ones.
// It reports whether more may be due.
func (s *Service) Sweep(ctx context.Context) (more bool, err error) {
	reviewed, err := s.review(ctx)
	if err != nil {
		return false, err
	}
	taken, err := s.eraseDiscarded(ctx)
	return reviewed >= reviewBatch || taken == eraseBatch, err
}

// review looks at the files whose attachments have changed or whose time is up, and returns how many it has seen.
// It passes over a file that is being attached, and whoever comes to attach one waits for it.
func (s *Service) review(ctx context.Context) (reviewed int, err error) {
	ctx, cancel := context.WithTimeout(ctx, deleteTimeout)
	defer cancel()
	now := s.Now()
	err = s.DB.InTx(ctx, func(tx *store.Queries) error {
		changed, err := tx.LockChangedFiles(ctx, reviewBatch)
		if err != nil {
			return fmt.Errorf("lock the changed files: %w", err)
		}
		expired, err := tx.LockExpiredFiles(ctx, store.LockExpiredFilesParams{Now: now, MaxRows: reviewBatch})
		if err != nil {
			return fmt.Errorf("lock the expired files: %w", err)
		}
		locked := slices.Concat(changed, expired)
		reviewed = len(locked)
		if reviewed == 0 {
			return nil
		}
		if err := tx.ReviewFiles(ctx, store.ReviewFilesParams{Ids: locked, Now: now}); err != nil {
			return fmt.Errorf("review the files: %w", err)
		}
		return nil
	})
	return reviewed, err
}

// eraseDiscarded returns how many files it has taken. Those that it could not delete fall due again.
func (s *Service) eraseDiscarded(ctx context.Context) (taken int, err error) {
	ctx, cancel := context.WithTimeout(ctx, retryAfter)
	defer cancel()
	now := s.Now()
	discarded, err := s.DB.ReserveDiscardedFiles(ctx, store.ReserveDiscardedFilesParams{
		Now:           now,
		ReservedUntil: now.Add(retryAfter),
		MaxRows:       eraseBatch,
	})
	if err != nil {
		return 0, fmt.Errorf("reserve the discarded files: %w", err)
	}

	// A store that is away is asked only once, so that it does not hold up the files of another.
	failures := map[string]error{}
	for _, file := range discarded {
		if failures[file.Store] != nil {
			continue
		}
		failures[file.Store] = s.erase(ctx, file)
		if failures[file.Store] == nil {
			s.Counts.swept.Inc()
		}
	}
	return len(discarded), errors.Join(slices.Collect(maps.Values(failures))...)
}

// erase deletes a discarded file's bytes, and then its row.
func (s *Service) erase(ctx context.Context, file store.ReserveDiscardedFilesRow) error {
	ctx, cancel := context.WithTimeout(ctx, deleteTimeout)
	defer cancel()
	// Bytes that arrive during the deletion are only safe to forget if the row's time was up before it.
	began := s.Now()
	from, err := s.storeNamed(file.Store)
	if err != nil {
		return s.storeFailure(ctx, storeDelete, err)
	}
	if err := from.Delete(ctx, file.StoreKey); err != nil {
		return s.storeFailure(ctx, storeDelete, err)
	}
	err = s.DB.DeleteFileRow(ctx, store.DeleteFileRowParams{ID: file.ID, StoreKey: file.StoreKey, Now: began})
	if err != nil {
		return fmt.Errorf("delete the file's row: %w", err)
	}
	return nil
}
