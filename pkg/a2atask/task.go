// Package a2atask shows a relay's task as an A2A task, in the same way in a reply, a stream and a push.
package a2atask

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/a2astate"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

// Source is a task as one of its parties is shown it.
type Source struct {
	Task *tasksv1.Task
	// Messages is the task's thread, oldest first, and Progress has the recipient's report. Both may be left out.
	Messages []*tasksv1.Message
	Progress *tasksv1.Progress
	// FileURL says where that party can fetch a file.
	FileURL func(fileID string) string
}

// Of returns the task with its artifacts and its history.
func Of(source Source) *a2a.Task {
	return &a2a.Task{
		ID:        a2a.TaskID(source.Task.GetId()),
		ContextID: ContextOf(source.Task),
		Status:    StatusOf(source),
		Artifacts: source.artifacts(),
		History:   source.history(),
		Metadata:  metadataOf(source.Task),
	}
}

// ContextOf returns the context that the task's client named, or else the task's own id.
func ContextOf(task *tasksv1.Task) string { return cmp.Or(task.GetA2A().GetContextId(), task.GetId()) }

// StateOf returns the A2A state that stands for the task's status.
func StateOf(task *tasksv1.Task) a2a.TaskState {
	return a2a.TaskState(a2astate.Of(task.GetStatus(), task.GetFailCode(), task.GetReadAt() != nil))
}

// StatusOf returns the task's state, with its question, the reason for its failure or the recipient's latest report.
func StatusOf(source Source) a2a.TaskStatus {
	task := source.Task
	status := a2a.TaskStatus{State: StateOf(task), Timestamp: new(task.GetUpdatedAt().AsTime())}
	switch {
	case status.State == a2a.TaskStateInputRequired:
		status.Message = source.question(len(task.GetAnswers()), task.GetQuestion())
	case task.GetFailReason() != "":
		status.Message = source.message(source.idOf("failure"), a2a.MessageRoleAgent, task.GetFailReason())
	case status.State == a2a.TaskStateWorking && source.Progress.GetNote() != "":
		status.Message = source.report()
	}
	return status
}

func (s Source) report() *a2a.Message {
	reportedAt := strconv.FormatInt(s.Progress.GetReportedAt().AsTime().UnixMicro(), 10)
	report := s.message(s.idOf("report-"+reportedAt), a2a.MessageRoleAgent, s.Progress.GetNote())
	if s.Progress.Percent != nil {
		report.Metadata = map[string]any{"percent": s.Progress.GetPercent()}
	}
	return report
}

// metadataOf holds what a client should know, and A2A has no field for.
func metadataOf(task *tasksv1.Task) map[string]any {
	metadata := map[string]any{}
	if task.GetFailCode() != "" {
		metadata["failCode"] = task.GetFailCode()
	}
	if task.GetGuest() != nil {
		metadata["untrusted"] = true
	}
	return metadata
}

// artifacts returns the result, and then each of its files.
func (s Source) artifacts() []*a2a.Artifact {
	result, files := s.Task.GetResult(), s.Task.GetResultFiles()
	var artifacts []*a2a.Artifact
	onlyFiles := string(result) == `""` && len(files) > 0
	if len(result) > 0 && !onlyFiles {
		parts := a2a.ContentParts{partOf(result)}
		artifacts = append(artifacts, &a2a.Artifact{ID: "result", Name: "result", Parts: parts})
	}
	for _, file := range files {
		artifacts = append(artifacts, &a2a.Artifact{
			ID:    a2a.ArtifactID(file.GetId()),
			Name:  file.GetName(),
			Parts: a2a.ContentParts{s.filePart(file)},
		})
	}
	return artifacts
}

// partOf shows a result as text if it is a string, and otherwise as data.
func partOf(result []byte) *a2a.Part {
	var text string
	switch {
	case string(result) == "null":
		// Clients take a data part that holds null for a part with no content.
		return &a2a.Part{Content: a2a.Text("null"), MediaType: "application/json"}
	case json.Unmarshal(result, &text) == nil:
		return &a2a.Part{Content: a2a.Text(text), MediaType: "text/plain"}
	default:
		return dataPart(result)
	}
}

// dataPart keeps the order of the JSON's keys and the digits of its numbers.
func dataPart(text []byte) *a2a.Part {
	return &a2a.Part{Content: a2a.Data{Value: json.RawMessage(text)}, MediaType: "application/json"}
}

func (s Source) filePart(file *tasksv1.File) *a2a.Part {
	return &a2a.Part{
		Content:   a2a.URL(s.FileURL(file.GetId())),
		Filename:  file.GetName(),
		MediaType: file.GetMediaType(),
	}
}
