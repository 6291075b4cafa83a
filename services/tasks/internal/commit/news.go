package commit

import (
	"github.com/replyslip-go/replyslip/pkg/handover"
	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/outbox"
)

// news is what others are told once some statements have committed.
type news struct {
	hints []hint.Topic
	// claimed holds the wakes that were stored as claimed by this process's dispatcher.
	claimed []handover.Wake
}

func (n *news) add(more news) {
	n.hints = append(n.hints, more.hints...)
	n.claimed = append(n.claimed, more.claimed...)
}

// planWake claims the entry's wake if the desk welcomes it, and otherwise adds the hint that has it fetched.
// It returns the entry to store.
func (n *news) planWake(desk *handover.Desk, entry outbox.Entry, wake handover.Wake) outbox.Entry {
	if entry.Channel != outbox.Webhook || !desk.Welcomes(wake.WorkspaceID, wake.AgentID) {
		n.hints = append(n.hints, entry.Topic)
		return entry
	}
	wake.ID = *entry.ID
	n.claimed = append(n.claimed, wake)
	entry.Claimed = true
	entry.DueAt = wake.CreatedAt.Add(handover.Lease)
	return entry
}

func (w *Writer) announce(committed news) {
	w.Handover.Give(committed.claimed...)
	w.Hints.Publish(committed.hints...)
}
