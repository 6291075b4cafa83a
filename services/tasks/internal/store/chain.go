package store

import "github.com/replyslip-go/replyslip/services/tasks/internal/task"

// Task returns a task that has only its parties, its parent, its title and its status.
func (row ListEarlierTasksRow) Task() task.Task { return ListRelativesRow(row).Task() }

// Task returns a task that has only its parties, its parent, its title and its status.
func (row ListLaterTasksRow) Task() task.Task { return ListRelativesRow(row).Task() }
