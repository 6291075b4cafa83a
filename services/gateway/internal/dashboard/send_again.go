package dashboard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const (
	// maxEditableInputBytes keeps a form that is filled in from a task well within maxFormBytes.
	maxEditableInputBytes = 32 << 10
	// largeInputField holds the size of a larger input, which stays in the earlier task until the form is sent.
	largeInputField = "large_input"
)

// MaySendAgain reports whether a task's page offers to fill in New task from it.
func (v *visit) MaySendAgain(task view.Task) bool {
	return task.CompletedAt != nil && !task.CrossWorkspace && v.MaySee(newTaskPath)
}

// earlierTask returns the task that is to be sent again.
func (v *visit) earlierTask(id string) (view.Task, error) {
	story, err := ask(v, operation.GetWorkspaceTask, &tasksv1.GetWorkspaceTaskRequest{Id: id})
	if err != nil {
		return view.Task{}, err
	}
	// Another workspace's text must not go out as a member's own, and this form knows no offers.
	if story.Task.CrossWorkspace {
		return view.Task{}, fault.Invalid.New("invalid_form",
			"This task crossed workspaces, and New task sends only within this one.")
	}
	return story.Task, nil
}

// fillFromTask fills the form in from an earlier task, and notes how the new one will differ.
func (p *newTaskPage) fillFromTask(v *visit, id string) error {
	task, err := v.earlierTask(id)
	if fault.Is(err, "not_found") && v.hasTaskForm() {
		p.note("The earlier task has been deleted.")
		return nil
	}
	if err != nil {
		return err
	}
	template, err := v.templateOf(task)
	if err != nil {
		return err
	}
	p.Form = blankTaskForm("", template)
	p.Form.copyRequest(task)
	v.knowFiles(task.Files...)

	if task.FromAgentID != v.person.GetMemberId() {
		p.note(task.From + " wrote this. Read it first: it goes out in your name, and the result comes to you.")
	}
	to := p.Recipients.of(task)
	if to == nil {
		p.note(unavailable(addressOf(task)))
	} else {
		p.Form.Fields.Set("to", to.Address)
	}
	if template == nil && unlessNull(*task.InputSchema) != nil {
		p.note("Its template has changed or gone. The answer's schema is the same, and the input is not checked.")
	}
	if task.GroupID != nil || task.ParentID != nil {
		p.note("It was part of a group or of another task. The new one stands alone.")
	}
	return nil
}

// addressOf returns the address that a task was sent to. For a pool's task, that is not the agent that took it.
func addressOf(task view.Task) string {
	if task.Pool != nil {
		return "pool:" + *task.Pool
	}
	return task.To
}

// of returns the recipient that a task was sent to, or nil. A new agent with a revoked one's name is not the same.
func (r recipients) of(task view.Task) *recipient {
	if task.Pool != nil || task.To == directory.AnyPerson {
		return r.at(addressOf(task))
	}
	return r.find(func(other recipient) bool { return other.id != "" && other.id == plain(task.ToAgentID) })
}

// templateOf returns a template with the task's two schemas, or nil. A task does not record its template's name, and
// one without an input schema needs none.
func (v *visit) templateOf(task view.Task) (*view.Template, error) {
	if unlessNull(*task.InputSchema) == nil {
		return nil, nil
	}
	req := &tasksv1.ListTemplatesRequest{}
	for {
		listed, err := ask(v, operation.ListTemplates, req)
		if err != nil {
			return nil, err
		}
		for _, template := range listed.Templates {
			hasSameInput := bytes.Equal(template.InputSchema, *task.InputSchema)
			if hasSameInput && bytes.Equal(template.ResultSchema, *task.ResultSchema) {
				return &template, nil
			}
		}
		if listed.NextCursor == nil {
			return nil, nil
		}
		req.Cursor = *listed.NextCursor
	}
}

// copyRequest fills in all that a task's sender has chosen, but for the recipient.
func (f *taskForm) copyRequest(task view.Task) {
	f.Fields.Set("title", task.Title)
	f.Fields.Set("description", *task.Description)
	f.Fields.Set("assert_formats", plain(task.AssertFormats))
	f.Fields.Set(expectFilesField, patternsText(task.ExpectFiles))
	f.Picker.Files = task.Files
	f.copyAnswer(*task.ResultSchema)
	f.copyInput(*task.Input)
	if task.DeadlineAt != nil {
		span := parseTime(task.DeadlineAt).Sub(parseTime(task.CreatedAt))
		allowed := deadlineOf(new(int32(span.Round(time.Second) / time.Second)))
		f.Fields.Set("deadline", plain(allowed.Amount))
		f.Fields.Set("unit", plain(allowed.UnitSeconds))
	}
}

func (f *taskForm) copyAnswer(resultSchema json.RawMessage) {
	for answer, schema := range answerSchemas {
		if schema == string(resultSchema) {
			f.Fields.Set("answer", answer)
			return
		}
	}
	f.Fields.Set("answer", ownAnswer)
	f.Fields.Set("own_schema", indented(resultSchema))
}

func (f *taskForm) copyInput(taskInput json.RawMessage) {
	switch {
	case len(taskInput) > maxEditableInputBytes:
		f.Input = nil
		f.Fields.Set(largeInputField, size(int64(len(taskInput))))
		f.Fields.Set("keep_input", "true")
	case f.Input != nil:
		f.Input.Fill(taskInput)
	default:
		f.Fields.Set("input", indented(taskInput))
	}
}

// largeInput returns the input of the earlier task, or none if she has chosen to leave it out.
func (v *visit) largeInput() (json.RawMessage, error) {
	if !v.submitted.flag("keep_input") {
		return nil, nil
	}
	task, err := v.earlierTask(v.Query("again"))
	if err != nil {
		return nil, fmt.Errorf("read the earlier input: %w", err)
	}
	return *task.Input, nil
}
