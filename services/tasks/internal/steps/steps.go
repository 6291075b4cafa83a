// Package steps lets a party move a task along its lifecycle. Each step reads the task, has package task decide, and
// commits the change.
package steps

import (
	"context"

	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

// Service is safe for concurrent use.
type Service struct {
	*commit.Writer
	Validator validation.Validator
}

// Call says who takes a step on which task.
type Call struct {
	Actor  task.Actor
	TaskID string
	// LeaseID is the lease that the recipient believes it holds, if it has named one.
	LeaseID string
	// Files go with a result. The actor can read them.
	Files []task.File
}

// Ask puts the recipient's question to the sender.
func (s Service) Ask(ctx context.Context, call Call, question string) (task.Task, error) {
	return s.take(ctx, call, func(change *task.Change) error { return change.Ask(question, call.LeaseID) })
}

// Fail closes a task that its recipient cannot do.
func (s Service) Fail(ctx context.Context, call Call, reason string) (task.Task, error) {
	return s.take(ctx, call, func(change *task.Change) error { return change.Fail(reason, call.LeaseID) })
}

// FailAttempt is Fail for a failure that another attempt might not meet. A repeat succeeds and changes nothing.
func (s Service) FailAttempt(
	ctx context.Context, call Call, reason string,
) (after task.Task, replayed bool, err error) {
	// The sender of a repeat can no longer read the task, so the step alone judges the actor.
	found, err := s.Store.Shared.LoadTask(ctx, call.Actor, call.TaskID)
	if err != nil {
		return task.Task{}, false, err
	}
	after, err = s.Apply(ctx, call.Actor, found, func(change *task.Change) (err error) {
		replayed, err = change.FailAttempt(reason, call.LeaseID)
		return err
	})
	return after, replayed, err
}

// ReportProgress stores the recipient's note on an unfinished task, and returns a closed one as it is.
func (s Service) ReportProgress(ctx context.Context, call Call, note string, percent *int32) (task.Task, error) {
	return s.take(ctx, call, func(change *task.Change) error {
		return change.ReportProgress(note, percent, call.LeaseID)
	})
}

// Answer answers the task's open question. question is the one that the actor means, or empty for whichever is open.
func (s Service) Answer(ctx context.Context, call Call, answer, question, a2aMessageID string) (task.Task, error) {
	return s.take(ctx, call, func(change *task.Change) error {
		if err := change.Answer(answer, question); err != nil {
			return err
		}
		change.Answers[len(change.Answers)-1].A2aMessageID = a2aMessageID
		return nil
	})
}

// Cancel closes a task that its sender no longer wants.
func (s Service) Cancel(ctx context.Context, call Call, reason string) (task.Task, error) {
	return s.take(ctx, call, func(change *task.Change) error { return change.Cancel(reason) })
}

// take reads the call's task, and commits what step makes of it.
func (s Service) take(ctx context.Context, call Call, step func(*task.Change) error) (task.Task, error) {
	found, err := s.Store.Shared.LoadReadableTask(ctx, call.Actor, call.TaskID)
	if err != nil {
		return task.Task{}, err
	}
	return s.Apply(ctx, call.Actor, found, step)
}
