package dashboard

import (
	"bytes"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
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
	p.Form.copyRequest(requestOf(task), task.Files)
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
