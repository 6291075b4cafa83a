package a2a

import (
	"context"
	"fmt"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// A2A has no method by which a server's agent does its work. So at its own URL an agent reads the tasks that it has
// received, and responds to one with a message that names it.

func isRecipient(ctx context.Context, seen snapshot) bool {
	return seen.GetTask().GetToAgentId() == principal.From(ctx).GetAgentId()
}

// respond takes a recipient's message as the result, unless its metadata names another state for the task.
func (r *request) respond(ctx context.Context, seen snapshot, sent *message) error {
	state, err := sent.metadataText("state")
	if err != nil {
		return err
	}
	leaseID, err := sent.metadataText("lease_id")
	if err != nil {
		return err
	}

	id := seen.GetTask().GetId()
	switch a2a.TaskState(state) {
	case a2a.TaskStateUnspecified, a2a.TaskStateCompleted:
		err = r.complete(ctx, &tasksv1.CompleteTaskRequest{Id: id, LeaseId: leaseID}, sent)
	case a2a.TaskStateInputRequired, a2a.TaskStateFailed:
		if sent.text == "" || sent.data != nil || len(sent.files) > 0 {
			return input.Refuse("message.parts", "must be only text for a question or a failure")
		}
		err = r.askOrFail(ctx, a2a.TaskState(state), id, sent.text, leaseID)
	default:
		return input.Refuse("metadata.state", "must be %s, %s or %s",
			a2a.TaskStateCompleted, a2a.TaskStateInputRequired, a2a.TaskStateFailed)
	}
	// The step is tried even on a task that has ended, because a repeat of the one that ended it succeeds.
	if err != nil && stateOf(seen).Terminal() {
		return errEnded
	}
	return err
}

// complete makes the result of the message's data, or else of its text.
func (r *request) complete(ctx context.Context, req *tasksv1.CompleteTaskRequest, sent *message) (err error) {
	req.Result = sent.data
	if req.Result == nil {
		req.Result, err = exactjson.Marshal(sent.text)
		if err != nil {
			return fmt.Errorf("encode the text as a result: %w", err)
		}
	}
	req.Files, err = r.storeFiles(ctx, sent.files)
	if err != nil {
		return err
	}
	if _, err := operation.CompleteTask.Do(ctx, r.call, req); err != nil {
		return fmt.Errorf("complete the task: %w", err)
	}
	return nil
}

func (r *request) askOrFail(ctx context.Context, state a2a.TaskState, id, text, leaseID string) (err error) {
	if state == a2a.TaskStateFailed {
		_, err = operation.FailTask.Do(ctx, r.call, &tasksv1.FailTaskRequest{Id: id, Reason: text, LeaseId: leaseID})
	} else {
		_, err = operation.Ask.Do(ctx, r.call, &tasksv1.AskRequest{Id: id, Question: text, LeaseId: leaseID})
	}
	if err != nil {
		return fmt.Errorf("move the task to %s: %w", state, err)
	}
	return nil
}
