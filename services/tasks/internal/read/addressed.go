package read

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/unread"
)

const (
	// maxScanned is how many of an agent's newest tasks of each status a list by address considers.
	maxScanned = 10000
	// maxAddressedBytes bounds the large fields of such a list's page.
	maxAddressedBytes = 4 << 20
)

// AddressedTask returns a whole task that the call's reader has sent to the address, or has received if the
// address is its own name. It marks the task read unless it has a thread, whose messages the reader may not be
// shown. A recipient's first reading always counts, since its sender is told of that.
func (s Service) AddressedTask(ctx context.Context, call unread.Call, id, address string) (task.Task, error) {
	found, err := s.Store.Shared.LoadTask(ctx, call.Reader, id)
	if err != nil {
		return task.Task{}, err
	}
	hasSent := call.Reader.Is(found.Sender) && strings.EqualFold(found.Address(), address)
	hasReceived := call.Reader.Is(found.Recipient) && address == call.Reader.Name && !found.Hold.Held
	if !hasSent && !hasReceived {
		return task.Task{}, task.ErrUnknown
	}
	isFirstReading := hasReceived && found.Marks.FirstReadAt.IsZero()
	if found.MessageCount > 0 && !isFirstReading {
		return found, nil
	}
	return s.Unread.MarkTaskRead(ctx, call, found)
}

// AddressedFilter says which of an agent's tasks to list. Its own name as the Address means those that it received.
type AddressedFilter struct {
	Address  string
	Statuses []string
	// These two are nil for either.
	IsRead      *bool
	IsCancelled *bool
	// ContextID is empty for any.
	ContextID    string
	UpdatedSince time.Time
	// Before holds the time of a task's last change, and not of its making.
	Before   paging.Cursor
	MaxItems int
}

// AddressedPage is a page of whole tasks, with the latest change first.
type AddressedPage struct {
	Tasks []task.Task
	// Next is nil on the last page.
	Next *paging.Cursor
	// Total counts the tasks of all pages.
	Total int32
}

// AddressedTasks returns a page of an agent's tasks for one address. It marks nothing read.
func (s Service) AddressedTasks(
	ctx context.Context, agent task.Actor, filter AddressedFilter,
) (AddressedPage, error) {
	rows, err := s.Store.PageAddressedTasks(ctx, store.PageAddressedTasksParams{
		AgentID:      agent.ID,
		Address:      filter.Address,
		Received:     filter.Address == agent.Name,
		Statuses:     filter.Statuses,
		IsRead:       filter.IsRead,
		IsCancelled:  filter.IsCancelled,
		ContextID:    filter.ContextID,
		UpdatedSince: filter.UpdatedSince,
		BeforeTime:   filter.Before.CreatedAt,
		BeforeID:     filter.Before.ID,
		MaxScanned:   maxScanned,
		MaxRows:      int32(filter.MaxItems + 1),
	})
	if err != nil {
		return AddressedPage{}, fmt.Errorf("list an agent's tasks for an address: %w", err)
	}
	page := AddressedPage{Total: rows[0].Total}
	if rows[0].ID == "" {
		return page, nil
	}

	largeBytes := func(row store.PageAddressedTasksRow) int { return int(row.LargeBytes) }
	rows, more := paging.Fit(rows, filter.MaxItems, maxAddressedBytes, largeBytes)
	if more {
		last := rows[len(rows)-1]
		page.Next = &paging.Cursor{CreatedAt: last.UpdatedAt, ID: last.ID}
	}
	taskIDs := rpc.Map(rows, func(row store.PageAddressedTasksRow) string { return row.ID })
	page.Tasks, err = s.Store.LoadTasks(ctx, taskIDs, maxAddressedBytes)
	if err != nil {
		return AddressedPage{}, err
	}
	slices.SortFunc(page.Tasks, func(a, b task.Task) int {
		return slices.Index(taskIDs, a.ID) - slices.Index(taskIDs, b.ID)
	})
	return page, nil
}
