// Package commit stores changes to tasks. A change commits together with the wakes and events that it owes, and with
// what follows from it for its subtasks and its group. Hints go out after the commit.
package commit

import (
	"context"
	"math/rand/v2"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/hint/notify"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// Writer stores changes to tasks. It is safe for concurrent use.
type Writer struct {
	service.Host
	Store     *store.Store
	Directory *directory.Client
	Hints     *notify.Publisher
	Counts    Metrics
}

// Apply has the actor change a task that was read earlier, and returns the task as saved. With a refusal from step it
// returns the task that step saw.
//
// An agent's step with no files to attach, no relatives to follow and no push to add takes one statement. Otherwise, or
// if the task has changed since it was read, step runs a second time, on the locked task. So it must do nothing but
// change the task.
func (w *Writer) Apply(
	ctx context.Context, actor task.Actor, asRead task.Task, step func(*task.Change) error,
) (task.Task, error) {
	change := w.begin(asRead, actor)
	if err := step(change); err != nil {
		return change.Task, err
	}
	if !change.Changed {
		return change.Task, nil
	}

	batch := w.Batch(actor)
	batch.lookUpWoken(ctx, change)
	files := change.AttachedFiles()
	if !needsFollowUp(change) && !isAudited(actor) && len(files) == 0 && !change.OwesPush() {
		saved, err := batch.save(ctx, change)
		if err != nil {
			return task.Task{}, err
		}
		if saved {
			batch.publish()
			w.Counts.count(change)
			return change.Task, nil
		}
	}
	return batch.applyLocked(ctx, asRead.ID, files, step)
}

// begin starts a change, with all that the rules take from outside: the time and a random number.
func (w *Writer) begin(from task.Task, actor task.Actor) *task.Change {
	change := task.Begin(from, actor, w.Now())
	change.Jitter = rand.Float64()
	return change
}

// applyLocked is Apply in a transaction that locks the step's files and the task first.
func (b *Batch) applyLocked(
	ctx context.Context, id string, files []task.File, step func(*task.Change) error,
) (task.Task, error) {
	var change *task.Change
	err := b.InTx(ctx, func() (err error) {
		if err := b.LockFiles(ctx, files); err != nil {
			return err
		}
		change, err = b.LockWhole(ctx, id)
		if err != nil {
			return err
		}
		if err := step(change); err != nil {
			return err
		}
		b.attach(change.AttachedFiles(), partResult, id, "")
		return b.recordSteps(ctx, change)
	})
	if change == nil {
		return task.Task{}, err
	}
	return change.Task, err
}
