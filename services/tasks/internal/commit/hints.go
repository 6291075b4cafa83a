package commit

import (
	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// NewsFor is the hint that an agent's waits must look again.
func NewsFor(agentID string) hint.Topic { return hint.Topic("agent:" + agentID) }

// ChangeIn is the hint that a task of a workspace has changed, or the inbox of one of its people.
func ChangeIn(workspaceID string) hint.Topic { return hint.Topic("tasks:" + workspaceID) }

// ChangeOf is the hint that one task has changed. Only a task that was sent by A2A has it, so that others pay nothing.
func ChangeOf(taskID string) hint.Topic { return hint.Topic("task:" + taskID) }

// hintsAbout returns the hints for those who follow a task that has changed.
func hintsAbout(change *task.Change) []hint.Topic {
	topics := []hint.Topic{ChangeIn(change.Sender.WorkspaceID), ChangeIn(change.Recipient.WorkspaceID)}
	for _, agentID := range change.NewsFor {
		topics = append(topics, NewsFor(agentID))
	}
	if change.Request.A2aMessageID != nil {
		topics = append(topics, ChangeOf(change.ID))
	}
	return topics
}
