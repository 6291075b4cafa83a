package wait

import (
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// AddressedOutcome says how a wait for one task has ended. Neither is set if its time ran out.
type AddressedOutcome struct {
	Changed  bool
	Stopping bool
}

// ForAddressedTask waits until one of the party's tasks has another revision than the known one. It does not go by
// what is unread, so any number of callers can follow one task, and each sees the change.
func (s Service) ForAddressedTask(
	ctx context.Context, party task.Actor, id string, known int32, timeout time.Duration,
) (AddressedOutcome, error) {
	changed, stopChanges := s.Board.Subscribe(commit.ChangeOf(id))
	defer stopChanges()
	news, stopNews := s.Board.Subscribe(commit.NewsFor(party.ID))
	defer stopNews()
	timer := newTimer(timeout)
	defer timer.Stop()

	params := store.GetRevisionOfAddressedTaskParams{ID: id, AgentID: party.ID}
	timeIsUp := false
	for {
		row, err := s.Store.Looks.GetRevisionOfAddressedTask(ctx, params)
		if postgres.NoRows(err) {
			return AddressedOutcome{}, task.ErrUnknown
		}
		if err != nil {
			return AddressedOutcome{}, fmt.Errorf("read the revision of task %s: %w", id, err)
		}
		if row.Revision != known || timeIsUp {
			return AddressedOutcome{Changed: row.Revision != known}, nil
		}
		if row.ByA2a {
			// It has a hint of its own, so the news of the party's other tasks need not cost a reading.
			news = nil
		}

		select {
		case <-changed:
		case <-news:
		case <-timer.C:
			timeIsUp = true
		case <-s.Stopping:
			return AddressedOutcome{Stopping: true}, nil
		case <-ctx.Done():
			return AddressedOutcome{}, ctx.Err()
		}
	}
}
