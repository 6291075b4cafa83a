package dispatch

import (
	"context"
	"time"

	"github.com/replyslip-go/replyslip/pkg/handover"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/store"
)

// maxHandoverDelay leaves enough of a wake's lease for its attempt.
const maxHandoverDelay = time.Second

// takeOver starts an attempt at each wake that this process has stored as claimed. Many can be welcomed before the
// first arrives. So if its workspace's room has run out since then, or the commit was slow, a wake is left for a claim.
func (l *loop) takeOver(ctx context.Context) {
	now := l.Now()
	for _, given := range l.Handover.Take() {
		wake := rowOf(given)
		if !l.lanes.hasRoomIn(wake.WorkspaceID) || now.Sub(wake.CreatedAt) > maxHandoverDelay {
			l.results <- postponed(wake, now)
			continue
		}
		l.startAttempt(ctx, wake)
	}
}

// rowOf returns the row that a claim of the wake would have given.
func rowOf(given handover.Wake) store.Wake {
	return store.Wake{
		ID:          given.ID,
		WorkspaceID: given.WorkspaceID,
		AgentID:     given.AgentID,
		Reason:      given.Reason,
		TaskID:      given.TaskID,
		Guest:       given.Guest,
		Origin:      given.Origin,
		Channel:     store.Pushed,
		Claimed:     true,
		CreatedAt:   given.CreatedAt,
		DueAt:       given.CreatedAt.Add(Lease),
	}
}
