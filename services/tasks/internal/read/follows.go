package read

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// maxChain is how many tasks of a chain a person is shown in each direction. The nearest ones count.
const maxChain = 50

// Followed returns a whole task, and true, if the reader has received one that follows it. It marks nothing read.
func (s Service) Followed(ctx context.Context, reader task.Actor, id string) (task.Task, bool, error) {
	mayRead, err := s.Store.ReadsAsFollower(ctx, store.ReadsAsFollowerParams{EarlierID: id, ReaderID: reader.ID})
	if err != nil {
		return task.Task{}, false, fmt.Errorf("look for a task that follows %s: %w", id, err)
	}
	if !mayRead {
		return task.Task{}, false, nil
	}
	earlier, err := s.Store.LoadTask(ctx, reader, id)
	if err != nil {
		return task.Task{}, false, err
	}
	return earlier, true, nil
}

// Chain is the tasks that one task follows and those that follow it, at any distance and oldest first. They have only
// their parties, title and status.
type Chain struct {
	Earlier []task.Task
	Later   []task.Task
}

// chainOf is for a person, who can read the whole chain, since none leaves its workspace.
func (s Service) chainOf(ctx context.Context, found *task.Task) (Chain, error) {
	if found.CrossesWorkspaces() {
		return Chain{}, nil
	}
	later, err := s.Store.ListLaterTasks(ctx, store.ListLaterTasksParams{ID: found.ID, MaxTasks: maxChain})
	if err != nil {
		return Chain{}, fmt.Errorf("list the tasks that follow %s: %w", found.ID, err)
	}
	chain := Chain{Later: rpc.Map(later, store.ListLaterTasksRow.Task)}
	if found.Follows == "" {
		return chain, nil
	}
	earlier, err := s.Store.ListEarlierTasks(ctx, store.ListEarlierTasksParams{ID: found.Follows, MaxTasks: maxChain})
	if err != nil {
		return Chain{}, fmt.Errorf("list the tasks that %s follows: %w", found.ID, err)
	}
	chain.Earlier = rpc.Map(earlier, store.ListEarlierTasksRow.Task)
	return chain, nil
}
