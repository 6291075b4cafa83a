// Package wait holds an agent's call until the agent has something to read. Waiting marks nothing read.
package wait

import (
	"context"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/stack"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/read"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/unread"
)

const (
	lookUpTimeout = 2 * time.Second

	// A long wait ends at a multiple of timeoutStep, which is up to that much early. So many waits end together, and
	// they and their renewals share their questions to auth and their round trips to Postgres.
	timeoutStep = 250 * time.Millisecond
	longWait    = 10 * time.Second
)

// Service is safe for concurrent use.
type Service struct {
	Board     *hint.Board
	Store     *store.Store
	Directory *directory.Client
	Read      read.Service
	Unread    unread.Service
	// Stopping ends the waits, so that the service need not wait for them.
	Stopping <-chan struct{}
}

// Request says what a wait is for. Without TaskIDs, GroupID or Peek, it is for anything that is unread.
type Request struct {
	Call    unread.Call
	Timeout time.Duration

	TaskIDs []string
	GroupID string
	// After leaves out the news that earlier pages have shown.
	After     paging.Cursor
	PageBytes int

	// Peek asks only whether anything is unread besides the Known marks. A Paused agent's peek finds nothing.
	Peek   bool
	Known  []string
	Paused bool
}

// Outcome is what a wait has found.
type Outcome struct {
	TimedOut bool
	// Cancelled says that the wait ended early because its client gave it up.
	Cancelled bool

	// News is oldest first. More says that there is news beyond it.
	News []News
	More bool
	// Pending holds the ids of the tasks that are still unfinished.
	Pending []string
	// Group is set for a wait on a group.
	Group *task.Group

	// Marks names each unread item for a peek. Untrusted says that a new one is a task that crosses workspaces.
	Marks     []string
	Untrusted bool
}

// News is either a task, without its large fields, or a message outside any thread.
type News struct {
	Task    *task.Task
	Message *task.Message
}

// Wait looks for news at once, at each hint, and at the timeout. In between it holds no database connection, and does
// not poll: Recheck covers for a lost hint.
func (s Service) Wait(ctx context.Context, req Request) (Outcome, error) {
	changed, stopChanges := s.Board.Subscribe(commit.NewsFor(req.Call.Reader.ID))
	defer stopChanges()
	cancellation, stopCancellations := s.Board.Subscribe(unread.CancellationOf(req.Call.ID))
	defer stopCancellations()
	timer := newTimer(req.Timeout)
	defer timer.Stop()

	outcome, err := s.look(ctx, req)
	if err != nil {
		return Outcome{}, err
	}
	timeIsUp := req.Timeout == 0
	// A cancellation's hint may have come before the subscription.
	mayBeCancelled := s.Unread.MayBeCancelled(req.Call)
	for outcome.TimedOut && !timeIsUp {
		if mayBeCancelled {
			outcome.Cancelled, err = s.Unread.IsCancelled(ctx, req.Call)
			if err != nil {
				return Outcome{}, err
			}
			if outcome.Cancelled {
				return outcome, nil
			}
			mayBeCancelled = false
		}

		select {
		case <-changed:
		case <-timer.C:
			timeIsUp = true
		case <-cancellation:
			mayBeCancelled = true
			continue
		case <-s.Stopping:
			return outcome, nil
		case <-ctx.Done():
			return Outcome{}, ctx.Err()
		}

		// At the timeout there is usually no news, and then auth need not be asked what the agent may read.
		if timeIsUp && !req.Paused {
			outcome, err = s.look(ctx, req)
			if err == nil && outcome.TimedOut {
				return outcome, nil
			}
		}
		s.refreshReader(ctx, &req)
		outcome, err = s.look(ctx, req)
		if err != nil {
			return Outcome{}, err
		}
	}
	return outcome, nil
}

// newTimer returns the timer that ends a wait.
func newTimer(timeout time.Duration) *time.Timer {
	if timeout < longWait {
		return time.NewTimer(timeout)
	}
	end := time.Now().Add(timeout)
	early := end.Sub(end.Truncate(timeoutStep))
	return time.NewTimer(timeout - early)
}

// look returns what the wait would find if it ended now. It works on a goroutine of its own, because it would double
// the stack of the one that waits, and Go would not shrink that again.
func (s Service) look(ctx context.Context, req Request) (outcome Outcome, err error) {
	var looking sync.WaitGroup
	looking.Go(func() {
		// The server's own recovery does not reach this goroutine.
		defer stack.Recover(&err)
		outcome, err = s.find(ctx, req)
	})
	looking.Wait()
	return outcome, err
}

func (s Service) find(ctx context.Context, req Request) (Outcome, error) {
	switch {
	case req.Peek:
		return s.peek(ctx, req)
	case req.GroupID != "":
		return s.lookAtGroup(ctx, req)
	case len(req.TaskIDs) > 0:
		return s.lookAtTasks(ctx, req)
	default:
		return s.lookAtAll(ctx, req)
	}
}

// refreshReader gives the request the pools, the senders and the pause that its agent has now. If auth cannot say,
// the last known ones will do.
func (s Service) refreshReader(ctx context.Context, req *Request) {
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	agent, err := s.Directory.Agent(ctx, req.Call.Reader.ID)
	if err != nil {
		return
	}
	req.Call.Reader.Pools = agent.GetPools()
	req.Call.Reader.AcceptsFrom = directory.AcceptList(agent.GetAcceptsFrom())
	req.Paused = agent.GetPaused()
}
