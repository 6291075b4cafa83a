package steps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/services/tasks/internal/schema"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

// maxNotedViolations is how many of a refused result's errors its timeline entry keeps.
const maxNotedViolations = 10

// Complete closes the task as done, if the result matches its schema and has the files that it expects. Sending the
// result and the files that a task already has is a repeat, which succeeds and changes nothing.
func (s Service) Complete(
	ctx context.Context, call Call, sent validation.Argument,
) (done task.Task, replayed bool, err error) {
	found, err := s.Store.Shared.LoadReadableTask(ctx, call.Actor, call.TaskID)
	if err != nil {
		return task.Task{}, false, err
	}
	latest, failure := s.complete(ctx, call, found, sent)
	if failure == nil {
		return latest, false, nil
	}
	// Another member may have given the same result to a task for any person. That is no repeat.
	completedItself := latest.Status == task.Done && call.Actor.Is(latest.Recipient)
	if !fault.Is(failure, "task_closed") || !completedItself {
		return task.Task{}, false, failure
	}

	if !slices.Equal(task.Fingerprints(call.Files), task.Fingerprints(latest.ResultFiles)) {
		return task.Task{}, false, failure
	}
	repeat, err := s.hasResult(ctx, &latest, sent)
	if err != nil {
		return task.Task{}, false, err
	}
	if !repeat {
		return task.Task{}, false, failure
	}
	return latest, true, nil
}

// complete validates the result and stores it. Even with a refusal, it returns the task as it last saw it.
func (s Service) complete(
	ctx context.Context, call Call, found task.Task, sent validation.Argument,
) (task.Task, error) {
	// Validation can be costly, so the step is checked before it. The change itself checks again.
	trial := task.Begin(found, call.Actor, s.Now())
	if err := trial.Check(task.StepComplete, call.LeaseID); err != nil {
		return found, err
	}

	result, err := s.Validator.Result(ctx, &found, sent)
	if err == nil {
		err = found.Request.CheckResultFiles(call.Files)
	}
	if refusal, refused := refusalOfResult(err); refused {
		return s.refuseResult(ctx, call, found, refusal)
	}
	if err != nil {
		return found, err
	}
	vote, err := s.voteOf(ctx, &found, result)
	if err != nil {
		return found, err
	}
	return s.Apply(ctx, call.Actor, found, func(change *task.Change) error {
		change.Vote = vote
		return change.Complete(result, call.Files, call.LeaseID)
	})
}

// voteOf returns what a result says where its task's group compares results, or nil. Like validation it can wait for
// memory, so it comes before the transaction.
func (s Service) voteOf(ctx context.Context, found *task.Task, result []byte) (*task.Vote, error) {
	if found.Family.GroupID == "" {
		return nil, nil
	}
	pointer, err := s.Store.Shared.GetAgreeOn(ctx, found.Family.GroupID)
	if postgres.NoRows(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the rule of group %s: %w", found.Family.GroupID, err)
	}
	return s.Validator.Vote(ctx, found.Recipient.WorkspaceID, result, pointer)
}

// refuseResult notes in the timeline why a result was refused, and returns that refusal. It keeps nothing of the
// result itself.
func (s Service) refuseResult(
	ctx context.Context, call Call, found task.Task, refusal *fault.Error,
) (task.Task, error) {
	var violations validation.Violations
	_ = json.Unmarshal(refusal.Details, &violations) // Only a mismatch has violations.
	kept := violations.Errors[:min(len(violations.Errors), maxNotedViolations)]
	why := task.Details{
		"agent": call.Actor.Name,
		"error": refusal.Code,
		// The copy is a list in JSON even when it is empty.
		"validation_errors": append([]schema.Violation{}, kept...),
		"more":              violations.More + len(violations.Errors) - len(kept),
	}

	latest, err := s.Apply(ctx, call.Actor, found, func(change *task.Change) error {
		return change.RefuseResult(why, call.LeaseID)
	})
	if err != nil {
		return latest, err
	}
	return latest, refusal
}

// hasResult reports whether a task that is done has the very result that was sent again.
func (s Service) hasResult(ctx context.Context, done *task.Task, sent validation.Argument) (bool, error) {
	result, err := s.Validator.Result(ctx, done, sent)
	if _, refused := refusalOfResult(err); refused {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return s.Validator.Equal(ctx, done.Recipient.WorkspaceID, result, done.Result)
}

// refusalOfResult reports whether err is a refusal that finds fault with the result. An overloaded validator, for
// example, says nothing about the result.
func refusalOfResult(err error) (*fault.Error, bool) {
	refusal, refused := errors.AsType[*fault.Error](err)
	return refusal, refused && refusal.Kind == fault.Invalid
}
