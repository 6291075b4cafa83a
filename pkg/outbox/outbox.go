// Package outbox holds the rules that the writers of wakes.outbox share.
package outbox

import (
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/ids"
)

// The values of the channel column.
const (
	Webhook = "webhook"
	Local   = "local"
	// Person is for a member, whose id is then in the column agent_id. A dispatcher asks auth how she is told.
	Person = "person"
	// A2A is for the push of a task's new state, which has a target of its own and is no agent's wake.
	A2A = "a2a"
)

// WebhooksDue is the hint that sends dispatchers to the outbox.
const WebhooksDue hint.Topic = "webhooks"

const (
	// A new webhook wake is backdated, so that it is due even for a dispatcher whose clock is behind.
	clockSkew = 2 * time.Second
	// LocalRecheck is the least time between a dispatcher's looks at a wake that waits for a watcher.
	LocalRecheck = time.Minute
)

// Entry is the part of a new outbox row that depends on the woken agent.
type Entry struct {
	// ID is nil when the agent gets no wakes.
	ID      *string
	Channel string
	DueAt   time.Time
	// Claimed says that DueAt is the end of a lease.
	Claimed bool
	// Topic is the hint to publish after the commit.
	Topic hint.Topic
}

// For returns the entry that wakes an agent or a person. It is the zero Entry for an agent that gets no wakes.
func For(agent *directory.Agent, now time.Time) Entry {
	if agent.GetRevoked() {
		return Entry{}
	}
	if agent.GetPerson() {
		return pushed(Person, now)
	}
	switch agent.GetDeliveryMode() {
	case directory.ModeWebhook:
		return pushed(Webhook, now)
	case directory.ModeLocal:
		return Entry{
			ID:      new(ids.New()),
			Channel: Local,
			DueAt:   now.Add(LocalRecheck),
			Topic:   LocalDue(agent.GetWorkspaceId()),
		}
	default:
		return Entry{}
	}
}

// ForA2A returns the entry of an A2A push.
func ForA2A(now time.Time) Entry { return pushed(A2A, now) }

func pushed(channel string, now time.Time) Entry {
	return Entry{
		ID:      new(ids.New()),
		Channel: channel,
		DueAt:   now.Add(-clockSkew),
		Topic:   WebhooksDue,
	}
}

// LocalDue is the hint that a workspace's watchers have something to fetch.
func LocalDue(workspaceID string) hint.Topic { return hint.Topic("local:" + workspaceID) }
