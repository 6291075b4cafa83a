package commit

import (
	"context"
	"fmt"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// Batch is the changes that one actor makes in one commit.
//
// Every transaction takes its locks in one order: a schedule, a capped workspace, a capped sender, files, shares,
// anchors, other tasks, an idempotency key, usage, the files' charges.
type Batch struct {
	// Queries runs in the batch's transaction, once InTx has begun that.
	*store.Queries
	writer *Writer
	actor  task.Actor

	// changes holds a change for each locked task, in the order of locking. byTaskID holds the same changes.
	changes  []*task.Change
	byTaskID map[string]*task.Change
	// created holds the tasks that the batch has inserted.
	created []*task.Change
	// woken holds auth's entries for agents that the batch may wake. An agent that no longer exists has a nil one.
	woken map[string]*directory.Agent
	news  news
	// attachments holds the rows that tie files to the batch's steps.
	attachments store.CreateAttachmentsParams
}

// Batch returns an empty batch. Use it for one call of InTx.
func (w *Writer) Batch(actor task.Actor) *Batch {
	return &Batch{
		Queries:  w.Store.SharedWrites,
		writer:   w,
		actor:    actor,
		byTaskID: map[string]*task.Change{},
		woken:    map[string]*directory.Agent{},
	}
}

// InTx runs work, then commits what it has done to the locked tasks, with all that follows for their relatives.
func (b *Batch) InTx(ctx context.Context, work func() error) error {
	err := b.writer.Store.InTx(ctx, func(tx *store.Queries) error {
		b.Queries = tx
		if err := work(); err != nil {
			return err
		}
		if err := b.followUpAll(ctx); err != nil {
			return err
		}
		if err := b.saveAll(ctx); err != nil {
			return err
		}
		return b.saveAttachments(ctx)
	})
	if err != nil {
		return err
	}
	b.publish()
	for _, change := range slices.Concat(b.created, b.changes) {
		b.writer.Counts.count(change)
	}
	return nil
}

func (b *Batch) publish() { b.writer.announce(b.news) }

// LockWhole locks one task and begins a change to it, or returns the not_found refusal.
func (b *Batch) LockWhole(ctx context.Context, id string) (*task.Change, error) {
	if err := b.lockWithAnchors(ctx, []string{id}); err != nil {
		return nil, err
	}
	row, err := b.GetTask(ctx, id)
	if postgres.NoRows(err) {
		return nil, fault.Missing("task")
	}
	if err != nil {
		return nil, fmt.Errorf("read locked task %s: %w", id, err)
	}
	return b.Begin(row.Task()), nil
}

// lockMany locks those of the tasks that exist, and begins a change to each. It leaves their large fields unread.
func (b *Batch) lockMany(ctx context.Context, taskIDs []string) ([]*task.Change, error) {
	if len(taskIDs) == 0 {
		return nil, nil
	}
	if err := b.lockWithAnchors(ctx, taskIDs); err != nil {
		return nil, err
	}
	tasks, err := b.LoadTasks(ctx, taskIDs, 0)
	if err != nil {
		return nil, err
	}
	return rpc.Map(tasks, b.Begin), nil
}

// lockWithAnchors locks the tasks' anchors first, so that two changes to one family take turns.
func (b *Batch) lockWithAnchors(ctx context.Context, taskIDs []string) error {
	if err := b.LockAnchors(ctx, taskIDs); err != nil {
		return fmt.Errorf("lock the anchors of tasks: %w", err)
	}
	if err := b.LockTasks(ctx, taskIDs); err != nil {
		return fmt.Errorf("lock tasks: %w", err)
	}
	return nil
}

// Begin returns the batch's one change to a task that the transaction has locked. Unless the task's anchor is locked
// too, the change must not close it.
func (b *Batch) Begin(locked task.Task) *task.Change {
	if change, begun := b.byTaskID[locked.ID]; begun {
		return change
	}
	change := b.writer.begin(locked, b.actor)
	b.byTaskID[locked.ID] = change
	b.changes = append(b.changes, change)
	return change
}

// FailUnanswerable fails tasks for any person that nobody is left to answer.
func (b *Batch) FailUnanswerable(ctx context.Context, taskIDs []string) error {
	changes, err := b.lockMany(ctx, taskIDs)
	if err != nil {
		return err
	}
	for _, change := range changes {
		change.FollowPeople(nil)
	}
	return nil
}

// Revoke ends the agent's part in each of the tasks, and returns how many of them that has failed.
func (b *Batch) Revoke(ctx context.Context, taskIDs []string, agentID string) (failed int32, err error) {
	changes, err := b.lockMany(ctx, taskIDs)
	if err != nil {
		return 0, err
	}
	for _, change := range changes {
		change.Revoke(agentID)
		if change.JustClosed() {
			failed++
		}
	}
	return failed, nil
}
