package read

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/unread"
)

// messageEnvelopeBytes is more than a message's JSON takes beside its body.
const messageEnvelopeBytes = 500

// ThreadPage says which of a task's messages to read.
type ThreadPage struct {
	// AfterPosition is 0 for the first page.
	AfterPosition int32
	MaxItems      int
	MaxBytes      int
}

// Thread returns a page of a task's messages, oldest first, and whether more follow.
func (s Service) Thread(ctx context.Context, t *task.Task, page ThreadPage) ([]task.Message, bool, error) {
	if t.MessageCount <= page.AfterPosition {
		return nil, false, nil
	}
	rows, err := s.Store.ListThread(ctx, store.ListThreadParams{
		TaskID:        t.ID,
		AfterPosition: page.AfterPosition,
		MaxRows:       int32(page.MaxItems + 1),
		MaxBytes:      int32(page.MaxBytes),
	})
	if err != nil {
		return nil, false, fmt.Errorf("read the thread of task %s: %w", t.ID, err)
	}
	bodySize := func(row store.TasksMessage) int { return len(row.Body) + len(row.Files) }
	rows, more := paging.Fit(rows, page.MaxItems, page.MaxBytes, bodySize)
	return rpc.Map(rows, store.TasksMessage.Message), more, nil
}

// Messages returns a page of the reader's messages outside threads, newest first, and whether more follow. It marks
// the page read, so it cuts the page to the size that it will have for the client, and nobody may cut it again.
func (s Service) Messages(
	ctx context.Context, call unread.Call, before paging.Cursor, pageBytes int,
) ([]task.Message, bool, error) {
	rows, err := s.Store.ListAgentMessages(ctx, store.ListAgentMessagesParams{
		AgentID:    call.Reader.ID,
		BeforeTime: before.CreatedAt,
		BeforeID:   before.ID,
		MaxRows:    paging.MaxItems + 1,
		MaxBytes:   int32(pageBytes),
	})
	if err != nil {
		return nil, false, fmt.Errorf("read an agent's messages: %w", err)
	}
	if len(rows) == 0 {
		return nil, false, nil
	}

	rows, more := paging.Fit(rows, paging.MaxItems, pageBytes, sizeAsJSON)
	shownIDs := rpc.Map(rows, func(row store.TasksMessage) string { return row.ID })
	if err := s.Unread.MarkMessagesRead(ctx, call, shownIDs); err != nil {
		return nil, false, err
	}
	return rpc.Map(rows, store.TasksMessage.Message), more, nil
}

func sizeAsJSON(row store.TasksMessage) int {
	body, _ := json.Marshal(row.Body) // A string cannot fail to encode.
	// The client's list of files is much like the stored one. Twice that leaves room for the difference.
	return len(body) + 2*len(row.Files) + messageEnvelopeBytes
}
