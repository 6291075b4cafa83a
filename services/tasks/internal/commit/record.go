package commit

import (
	"context"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// auditedSteps has the action of each step that a person can take. Agents' steps are in the task's timeline alone.
var auditedSteps = map[string]audit.Action{
	task.StepCreate.Name:   audit.TaskSent,
	task.StepAsk.Name:      audit.TaskAsked,
	task.StepComplete.Name: audit.TaskCompleted,
	task.StepFail.Name:     audit.TaskDeclined,
	task.StepAnswer.Name:   audit.TaskAnswered,
	task.StepCancel.Name:   audit.TaskCancelled,
}

// isAudited reports whether the actor's steps on tasks go into the audit log.
func isAudited(actor task.Actor) bool { return actor.Kind == task.KindPerson }

// recordSteps writes an entry for each step that a person has taken in the change. It needs the batch's transaction.
func (b *Batch) recordSteps(ctx context.Context, change *task.Change) error {
	for _, taken := range change.Steps {
		action, listed := auditedSteps[taken.Step.Name]
		if !listed || !isAudited(taken.Actor) {
			continue
		}
		if action == audit.TaskSent && change.Scheduled() {
			// The schedule records its own runs.
			continue
		}
		entry := audit.New(ctx, change.Now, action, audit.Target{ID: change.ID}, nil)
		// The workspace comes from the actor, as it does for the step itself.
		entry.WorkspaceID = taken.Actor.WorkspaceID
		if err := b.Record(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

// recordMessage writes an entry for a message that a person has sent. It needs the batch's transaction.
func (b *Batch) recordMessage(ctx context.Context, message task.Message) error {
	if !isAudited(b.actor) {
		return nil
	}
	details := audit.Details{"to": message.To.Name}
	if message.TaskID != "" {
		details["task_id"] = message.TaskID
	}
	entry := audit.New(ctx, message.CreatedAt, audit.MessageSent, audit.Target{ID: message.ID}, details)
	entry.WorkspaceID = b.actor.WorkspaceID
	return b.Record(ctx, entry)
}
