package dashboard

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/schemaform"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// answerPage is a task as one of its parties sees it. Anyone else in the workspace can read it too.
type answerPage struct {
	view.TaskStory
	part
	Thread   []remark
	Standing *standing
	// Form is nil unless the visitor can answer, or has just tried to.
	Form   *schemaform.Form
	Picker filePicker
}

// part is what the visitor has to do with a task.
type part struct {
	Sent bool
	// Received also holds for an unfinished task that she is one of several to be asked.
	Received bool
	// Closed says that she took the step that closed it.
	Closed bool
	// CanAnswer says that it is unfinished, and that this session may take the recipient's steps.
	CanAnswer bool
	CanWrite  bool
	// IsHeldFromHer says that she will be its recipient once its time has come.
	IsHeldFromHer bool
}

func (p answerPage) ReadsAsRecipient() bool { return p.Received }

func loadAnswer(v *visit) (any, error) {
	story, err := v.ownStory()
	if err != nil {
		return nil, err
	}
	v.Title = story.Task.Title
	hers := v.partIn(story)
	shown := answerPage{
		TaskStory: story,
		part:      hers,
		Thread:    threadOf(story),
		Standing:  standingOf(story, hers),
	}
	stepRefused := v.Refused("complete") || v.Refused("decline") || v.Refused("ask")
	// Her step can have been stored although its reply was lost. The page must not then say that it was not sent.
	if stepRefused && hers.Closed && v.refusal.Kind >= http.StatusInternalServerError {
		return shown, nil
	}
	// The form of a held task is hidden, and the live page uncovers it.
	if hers.CanAnswer || hers.IsHeldFromHer || stepRefused {
		shown.Form = v.formToShow(story.Task)
		shown.Picker, err = v.pickerOfSubmitted()
		if err != nil {
			return nil, err
		}
		// The page itself says why she cannot answer, and the form what is wrong with her answer.
		formExplains := shown.Form.HasProblems() || shown.Picker.Problem != ""
		v.PageExplains = stepRefused && (!hers.CanAnswer || formExplains)
	}
	return shown, nil
}

// address is the visitor's name as a party.
func (v *visit) address() string { return directory.PersonPrefix + v.person.GetMemberName() }

// IsMine reports whether a party's id is the visitor's.
func (v *visit) IsMine(id string) bool { return id != "" && id == v.person.GetMemberId() }

func (v *visit) partIn(story view.TaskStory) part {
	task := story.Task
	hers := part{
		Sent:     v.IsMine(task.FromAgentID),
		Received: story.YouMayAnswer || v.IsMine(plain(task.ToAgentID)),
		Closed:   task.ClosedBy != nil && v.IsMine(plain(task.ClosedBy.ID)),
	}
	hers.IsHeldFromHer = hers.Received && !hers.Sent && v.IsHeld(task)
	actsAsRecipient := hers.Received && !v.IsHeld(task) && v.may(operation.CompleteTask.Operation)
	hers.CanAnswer = actsAsRecipient && task.CompletedAt == nil
	hers.CanWrite = actsAsRecipient || hers.Sent && v.may(operation.SendMessage.Operation)
	return hers
}

func resultFormOf(task view.Task) *schemaform.Form {
	return schemaform.New(*task.ResultSchema, schemaform.Options{Name: "result", Label: "Your answer", Buttons: true})
}

// formToShow returns the form as it was submitted, with any problems beside their fields, or else a blank one.
func (v *visit) formToShow(task view.Task) *schemaform.Form {
	shown := resultFormOf(task)
	if !v.Refused("complete") && !v.Redrawn() {
		return shown
	}
	shown.Post(v.submitted.Values)
	if v.Redrawn() || task.CompletedAt != nil {
		return shown
	}
	if _, err := shown.Value(); err == nil {
		shown.Refuse(v.refusal)
	}
	return shown
}

// result reads the submitted form as the task's result.
func (v *visit) result() (arguments, error) {
	story, err := v.story()
	if err != nil {
		return nil, err
	}
	filled := resultFormOf(story.Task)
	filled.Post(v.submitted.Values)
	value, err := filled.Value()
	if err != nil && story.Task.CompletedAt == nil {
		return nil, fmt.Errorf("read the answer: %w", err)
	}
	if err != nil {
		// The operation then says that the task is closed, which matters more than a slip in the form.
		value = json.RawMessage("null")
	}
	given := arguments{"result_json": string(value)}
	given.addFiles(v.submitted)
	return given, nil
}
