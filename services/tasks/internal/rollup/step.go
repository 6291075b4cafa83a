package rollup

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

// step changes the counters, and reports whether there may be more to do.
type step func(ctx context.Context, tx *store.Queries) (more bool, err error)

// repeat commits one step after another, until nothing is left to do.
func repeat(ctx context.Context, db *store.Store, next step) error {
	for {
		var more bool
		err := db.InTx(ctx, func(tx *store.Queries) (err error) {
			more, err = next.underLock(ctx, tx)
			return err
		})
		if err != nil {
			return fmt.Errorf("roll up: %w", err)
		}
		if !more {
			return nil
		}
		if err := pause.For(ctx, batchRest); err != nil {
			return err
		}
	}
}

// underLock takes the step, and then adds its changes and those of any deletions to the counters.
func (s step) underLock(ctx context.Context, tx *store.Queries) (more bool, err error) {
	if err := tx.PreferIndexes(ctx); err != nil {
		return false, fmt.Errorf("prefer indexes: %w", err)
	}
	if err := tx.LockRollup(ctx); err != nil {
		return false, fmt.Errorf("lock the counters: %w", err)
	}
	more, err = s(ctx, tx)
	if err != nil {
		return false, err
	}
	if err := tx.FoldActivityChanges(ctx); err != nil {
		return false, fmt.Errorf("add the changes to the counters: %w", err)
	}
	if err := tx.DeleteZeroCounts(ctx); err != nil {
		return false, fmt.Errorf("delete the counters that are at zero: %w", err)
	}
	return more, nil
}
