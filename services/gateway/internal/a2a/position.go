package a2a

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/a2atask"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// position is how far a client has followed a task. It is all that a held call keeps of it, since such a call has no
// room, and a snapshot can take megabytes.
type position struct {
	id        a2a.TaskID
	contextID string
	revision  int32
	state     a2a.TaskState
	// statusDigest stands for the status's message, which can be long.
	statusDigest [sha256.Size]byte
	noteIDs      []string
}

func positionOf(seen snapshot) position {
	status := a2atask.StatusOf(a2atask.Source{Task: seen.GetTask(), Progress: seen.GetProgress()})
	return position{
		id:           a2a.TaskID(seen.GetTask().GetId()),
		contextID:    a2atask.ContextOf(seen.GetTask()),
		revision:     seen.GetRevision(),
		state:        status.State,
		statusDigest: digestOf(status.Message),
		noteIDs:      rpc.Map(seen.GetMessages(), (*tasksv1.Message).GetId),
	}
}

func digestOf(message *a2a.Message) [sha256.Size]byte {
	text, _ := json.Marshal(message) // Plain data cannot fail to encode.
	return sha256.Sum256(text)
}

// task returns as much of the task as a client needs to follow it further.
func (p position) task() *a2a.Task {
	return &a2a.Task{ID: p.id, ContextID: p.contextID, Status: a2a.TaskStatus{State: p.state}}
}

// eventsUpTo returns the recipient's new notes, then the artifacts, and last the new status, which may end a stream.
func (p position) eventsUpTo(later a2atask.Source) []a2a.Event {
	task := a2atask.Of(later)
	var events []a2a.Event
	addStatus := func(status a2a.TaskStatus, metadata map[string]any) {
		events = append(events, &a2a.TaskStatusUpdateEvent{
			TaskID:    task.ID,
			ContextID: task.ContextID,
			Status:    status,
			Metadata:  metadata,
		})
	}

	for _, note := range later.Messages {
		message := later.Note(note)
		if !slices.Contains(p.noteIDs, note.GetId()) && message.Role == a2a.MessageRoleAgent {
			writtenAt := note.GetCreatedAt().AsTime()
			addStatus(a2a.TaskStatus{State: p.state, Message: message, Timestamp: &writtenAt}, nil)
		}
	}
	// Only a task that has ended has artifacts, so these are new.
	for _, artifact := range task.Artifacts {
		events = append(events, &a2a.TaskArtifactUpdateEvent{
			TaskID:    task.ID,
			ContextID: task.ContextID,
			Artifact:  artifact,
			LastChunk: true,
		})
	}
	if task.Status.State != p.state || digestOf(task.Status.Message) != p.statusDigest {
		addStatus(task.Status, task.Metadata)
	}
	return events
}
