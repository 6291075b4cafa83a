package send

import (
	"context"
	"errors"

	"fmt"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/tasks/internal/actor"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// MessageCall is a call that sends a message.
type MessageCall struct {
	// To may be empty in a thread, for the task's other party.
	To   string
	Body string
	// Files are those that go with the message. The caller can read them.
	Files []task.File
	// TaskID is empty for a message outside any thread.
	TaskID string
	Key    commit.IdempotencyKey
}

// Message stores a message and wakes its recipient. For a repeat of a call with an idempotency key it returns what the
// earlier call made, even if a new send would be refused by now.
func (s Service) Message(
	ctx context.Context, caller *principal.Principal, call MessageCall,
) (message task.Message, replayed bool, err error) {
	if err := checkIsMember(caller); err != nil {
		return task.Message{}, false, err
	}
	message, err = s.createMessage(ctx, caller, call)
	if err == nil {
		return message, false, nil
	}
	message, err = s.replayMessage(ctx, caller, call.Key, err)
	if err != nil {
		return task.Message{}, false, err
	}
	return message, true, nil
}

func (s Service) createMessage(
	ctx context.Context, caller *principal.Principal, call MessageCall,
) (task.Message, error) {
	adds := newWork{messages: 1}
	if err := s.checkMaySend(ctx, caller, adds); err != nil {
		return task.Message{}, err
	}
	sender := actor.Of(caller)
	recipient, err := s.findMessageRecipient(ctx, sender, call)
	if err != nil {
		return task.Message{}, err
	}
	// A thread stays open to its task's parties, whatever their lists say.
	if call.TaskID == "" {
		if err := checkAccepted(recipient, sender.AsSender()); err != nil {
			return task.Message{}, err
		}
	}

	message := task.Message{
		ID:        ids.New(),
		From:      sender.AsParty(),
		To:        partyOf(recipient),
		Body:      call.Body,
		Files:     call.Files,
		TaskID:    call.TaskID,
		CreatedAt: s.Now(),
	}
	terms := commit.Send{Woken: recipient, Key: call.Key, MonthlyCap: plan.Of(caller.GetPlan()).MessagesPerMonth}
	needsLocks := call.TaskID != "" || len(call.Files) > 0 || hasDailyCap(caller)
	if needsLocks || isPerson(caller) {
		err = s.insertMessageInTx(ctx, caller, &message, terms)
	} else {
		err = s.InsertMessage(ctx, message, terms)
	}
	if errors.Is(err, commit.ErrMonthFull) {
		return task.Message{}, s.refuseFullMonth(ctx, caller, adds)
	}
	if err != nil {
		return task.Message{}, err
	}
	return message, nil
}

// findMessageRecipient finds the one agent or person of the sender's workspace that a message is for.
func (s Service) findMessageRecipient(
	ctx context.Context, sender task.Actor, call MessageCall,
) (*directory.Agent, error) {
	if call.TaskID != "" && (call.To == "" || isAnyPerson(call.To)) {
		return s.findOtherParty(ctx, sender, call)
	}
	if isAnyPerson(call.To) {
		return nil, task.InvalidRecipient("A message outside a task goes to one person. Use person:NAME.")
	}
	_, toPool := poolOf(call.To)
	if toPool || IsSharedAddress(call.To) {
		return nil, task.InvalidRecipient(
			"A message goes to one agent of your workspace. Call list_agents and use a plain name.")
	}
	recipient, err := s.findOther(ctx, sender.AsParty(), call.To)
	if fault.Is(err, "agent_not_found") && s.isGuestTask(ctx, sender, call.TaskID) {
		// The other party's name is unknown here because it is in another workspace, which is the better answer.
		return nil, task.ErrNoThread
	}
	return recipient, err
}

// findOtherParty finds the recipient of a message in a thread from the task. For a task that is open to anyone, the
// entry has only a name and gets no wake, since the task's change wakes them all.
func (s Service) findOtherParty(ctx context.Context, sender task.Actor, call MessageCall) (*directory.Agent, error) {
	found, err := s.Store.Shared.LoadReadableTask(ctx, sender, call.TaskID)
	if err != nil {
		return nil, err
	}
	other, err := found.OtherParty(sender)
	if err != nil {
		return nil, err
	}
	// The task may have been closed since its sender last looked, so person:* also names the member who did that.
	sentToAnyone := found.ToAnyone && sender.Is(found.Sender)
	if call.To != "" && !sentToAnyone {
		return nil, task.NotOtherParty(other)
	}
	if other.Kind == task.KindAnyone {
		return &directory.Agent{Id: other.ID, WorkspaceId: other.WorkspaceID, Name: other.Name}, nil
	}

	entry, err := s.Directory.Party(ctx, other.ID)
	if fault.Is(err, "not_found") || entry.GetRevoked() {
		return nil, fault.NotFound.New("agent_not_found", "%s can no longer be sent messages.", other.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("find the task's other party: %w", err)
	}
	return entry, nil
}

// isGuestTask reports whether the id is that of a task that crosses workspaces, and that the viewer can read.
func (s Service) isGuestTask(ctx context.Context, viewer task.Actor, taskID string) bool {
	if taskID == "" {
		return false
	}
	found, err := s.Store.Shared.LoadReadableTask(ctx, viewer, taskID)
	return err == nil && found.CrossesWorkspaces()
}

// insertMessageInTx stores a message that is in a thread or has files, or whose sender is a person or has a daily cap.
// It sets the message's time and position once it has the locks.
func (s Service) insertMessageInTx(
	ctx context.Context, caller *principal.Principal, message *task.Message, terms commit.Send,
) error {
	batch := s.Batch(actor.Of(caller))
	return batch.InTx(ctx, func() error {
		if err := s.lockLimits(ctx, batch.Queries, caller, newWork{messages: 1}); err != nil {
			return err
		}
		if err := batch.LockFiles(ctx, message.Files); err != nil {
			return err
		}
		message.CreatedAt = s.Now()
		if message.TaskID != "" {
			held, err := addToThread(ctx, batch, message)
			if err != nil {
				return err
			}
			if held {
				terms.Woken = nil
			}
		}
		return batch.InsertMessage(ctx, *message, terms)
	})
}

// addToThread locks the message's task, which makes the writers to one thread take turns, and gives the message its
// place there. It reports whether the task is held, so that its recipient must not be woken.
func addToThread(ctx context.Context, batch *commit.Batch, message *task.Message) (held bool, err error) {
	change, err := batch.LockWhole(ctx, message.TaskID)
	if fault.Is(err, "not_found") {
		return false, task.NotFoundFor(task.Actor{Kind: message.From.Kind})
	}
	if err != nil {
		return false, err
	}
	position, err := change.AddMessage(message.To)
	if err != nil {
		return false, err
	}
	if change.Closed() {
		warning.Add(ctx, "This task is closed: its status is "+change.Status+". The message was stored, but the task "+
			"does not open again. To ask for more work, send a new task.")
	}
	message.Position = position
	message.CreatedAt = change.Now
	return change.Hold.Held, nil
}
