package commit

import (
	"context"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/handover"
	"github.com/replyslip-go/replyslip/pkg/outbox"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// lookUpWoken asks auth how to reach those whom the change may wake. It comes before the transaction, since none may
// stay open across a call to another service.
func (b *Batch) lookUpWoken(ctx context.Context, change *task.Change) {
	for _, owed := range change.Wakes {
		if !owed.ToPerson {
			b.lookUp(ctx, owed.AgentID)
		}
	}
	if change.CountsInGroup() {
		b.lookUp(ctx, change.Sender.ID)
	}
}

// lookUp does not fail the change if auth cannot answer. The dispatcher will ask again.
func (b *Batch) lookUp(ctx context.Context, agentID string) {
	agent, err := b.writer.Directory.Agent(ctx, agentID)
	if err == nil || fault.Is(err, "not_found") {
		b.woken[agentID] = agent
	}
}

// outboxEntry says how a wake reaches an agent. For one that was not looked up, it assumes a webhook. The dispatcher,
// which goes by the agent's settings of the moment, then reroutes or cancels the wake.
// A person is never looked up, since only the dispatcher needs to know how she wants to be told.
func (b *Batch) outboxEntry(owed task.Wake, now time.Time) outbox.Entry {
	if owed.ToPerson {
		return outbox.For(directory.PersonEntry(owed.WorkspaceID, owed.AgentID), now)
	}
	agent, known := b.woken[owed.AgentID]
	if !known {
		agent = &directory.Agent{DeliveryMode: directory.ModeWebhook}
	}
	return outbox.For(agent, now)
}

// addWakes puts the change's wakes into the statement that saves it, and returns the news of them.
func (b *Batch) addWakes(params *store.SaveTaskParams, change *task.Change) news {
	var planned news
	for _, owed := range change.Wakes {
		entry := b.outboxEntry(owed, change.Now)
		if entry.ID == nil {
			// This agent gets no wakes.
			continue
		}
		entry = planned.planWake(b.writer.Handover, entry, wakeAbout(change, owed, params.Origin))
		params.WakeIds = append(params.WakeIds, *entry.ID)
		params.WakeChannels = append(params.WakeChannels, entry.Channel)
		params.WakeDueAts = append(params.WakeDueAts, entry.DueAt)
		params.WakeClaims = append(params.WakeClaims, entry.Claimed)
		params.WakeWorkspaceIds = append(params.WakeWorkspaceIds, owed.WorkspaceID)
		params.WakeAgentIds = append(params.WakeAgentIds, owed.AgentID)
		params.WakeReasons = append(params.WakeReasons, string(owed.Reason))
		params.WakeFromNames = append(params.WakeFromNames, change.NameToTell(owed))
	}
	return planned
}

// wakeAbout describes a wake as the statement that stores its change does.
func wakeAbout(change *task.Change, owed task.Wake, origin string) handover.Wake {
	return handover.Wake{
		WorkspaceID: owed.WorkspaceID,
		AgentID:     owed.AgentID,
		Reason:      string(owed.Reason),
		TaskID:      new(change.ID),
		Guest:       change.CrossesWorkspaces(),
		Origin:      origin,
		CreatedAt:   change.Now,
	}
}
