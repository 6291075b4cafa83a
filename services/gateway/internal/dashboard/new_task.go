package dashboard

import (
	"cmp"
	"crypto/rand"
	"net/url"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/schemaform"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// New task has three steps, which its query tells apart: "to" is the recipient, and "template" or "plain" the kind of
// task. With "again", it goes straight to the last step, which is the form. "follows" goes along through all steps.
const newTaskPath = home + "/new-task"

// keyField holds the form's idempotency key, with which a form that arrives twice sends one task.
const keyField = "idempotency_key"

type newTaskPage struct {
	Recipients recipients
	// Templates is set in the second step, and Form in the third.
	Templates *operation.TemplatesReply
	Form      *taskForm
	// Notes say what is not as the address of the page has asked.
	Notes []string
}

// taskForm is the form that sends a task.
type taskForm struct {
	// Fields has the text of each field but those of Input.
	Fields url.Values
	// Template is nil for a task in plain text.
	Template *view.Template
	// Input is nil unless the template has an input schema.
	Input  *schemaform.Form
	Picker filePicker
	// IsForSchedule leaves out what fits only one send.
	IsForSchedule bool
	// problems has the sentences of a refusal by the name of their field, which is "" for the form as a whole.
	problems map[string]string
	// focus is the field of the first problem.
	focus string
}

func loadNewTask(v *visit) (any, error) { return v.taskSteps() }

// taskSteps loads the step that the query has reached.
func (v *visit) taskSteps() (*newTaskPage, error) {
	known, err := v.recipients()
	if err != nil {
		return nil, err
	}
	shown := &newTaskPage{Recipients: known}
	to := known.at(v.Query("to"))
	switch {
	case v.Query("again") != "":
		err = shown.fillFromTask(v, v.Query("again"))
	case v.hasTaskForm():
		// Her text stays, even if the recipient or the template that she began with has gone.
	case to != nil:
		err = shown.chooseKind(v, to.Address)
	case v.Query("to") != "":
		shown.note(unavailable(v.Query("to")))
	}
	if err != nil {
		return nil, err
	}
	if v.hasTaskForm() {
		return shown, shown.fillFromSubmitted(v)
	}
	earlierID, followsOne := ids.Parse(v.Query("follows"))
	if shown.Form != nil && followsOne {
		shown.Form.Fields.Set("follows", earlierID)
	}
	return shown, nil
}

// hasTaskForm reports whether the request brings the form of a task or a schedule. The page's frame has other forms.
func (v *visit) hasTaskForm() bool { return v.submitted.Has(keyField) || v.submitted.Has("cron") }

func (p *newTaskPage) note(sentence string) { p.Notes = append(p.Notes, sentence) }

func unavailable(address string) string {
	shown := quoted(input.Cut(address, input.MaxAddressLength))
	return shown + " cannot take a task from you. Choose another recipient."
}

// chooseKind offers the templates. It gives a blank form once the kind is chosen, or if plain text is the only one.
func (p *newTaskPage) chooseKind(v *visit, to string) error {
	template, err := v.templateIfAny(v.Query("template"))
	if err != nil {
		return err
	}
	if template != nil || v.Query("plain") != "" {
		p.Form = blankTaskForm(to, template)
		return nil
	}
	if v.Query("template") != "" {
		p.note("There is no such template. It may have been deleted.")
	}
	listed, err := ask(v, operation.ListTemplates, &tasksv1.ListTemplatesRequest{Cursor: v.Query("cursor")})
	if err != nil {
		return err
	}
	if len(listed.Templates) == 0 {
		p.Form = blankTaskForm(to, nil)
	} else {
		p.Templates = &listed
	}
	return nil
}

// templateIfAny returns nil for no name, and for the name of no template.
func (v *visit) templateIfAny(name string) (*view.Template, error) {
	if name == "" {
		return nil, nil
	}
	reply, err := ask(v, operation.GetTemplate, &tasksv1.GetTemplateRequest{Name: strings.ToValidUTF8(name, "?")})
	if fault.Is(err, "not_found") {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &reply.Template, nil
}

func blankTaskForm(to string, template *view.Template) *taskForm {
	return &taskForm{
		Fields:   url.Values{keyField: {rand.Text()}, "to": {to}, "unit": {plain(hour)}},
		Template: template,
		Input:    inputFormOf(template),
	}
}

// inputFormOf returns nil unless there is a template with an input schema.
func inputFormOf(template *view.Template) *schemaform.Form {
	if template == nil || unlessNull(template.InputSchema) == nil {
		return nil
	}
	return schemaform.New(template.InputSchema, schemaform.Options{Name: "data", Label: "Input"})
}

// fillFromSubmitted shows the form as it has come, with what is wrong with it.
func (p *newTaskPage) fillFromSubmitted(v *visit) error {
	template, err := v.templateIfAny(v.submitted.text("template"))
	if err != nil {
		return err
	}
	if template == nil && v.submitted.Has("template") {
		p.note("The template has been deleted, so this is now a task in plain text.")
	}
	picker, err := v.pickerOfSubmitted()
	if err != nil {
		return err
	}
	p.Form = &taskForm{Fields: v.submitted.Values, Template: template, Picker: picker}
	if !v.submitted.Has(largeInputField) {
		p.Form.Input = inputFormOf(template)
	}
	if p.Form.Input != nil {
		p.Form.Input.Post(v.submitted.Values)
	}
	// The frame shows what someone else has saved first.
	if v.RefusedAction() != "" && len(v.Rivals) == 0 {
		p.Form.placeRefusal(v)
	}
	return nil
}

// placeRefusal puts each part of the refusal beside its field.
func (f *taskForm) placeRefusal(v *visit) {
	v.PageExplains = true
	f.problems = map[string]string{}
	if f.Picker.Problem != "" {
		return
	}
	if f.Input != nil {
		_, _ = f.Input.Value() // The problems that it finds stay with the fields.
		f.Input.Refuse(v.refusal)
		if f.Input.HasProblems() {
			return
		}
	}
	if v.refusal.Code == "idempotency_conflict" {
		f.Fields.Set(keyField, rand.Text())
		f.problems[""] = "This form has sent a task before, with other text or files. " +
			"Send it again to make a second task."
		return
	}
	issues := detailsOf(v.refusal).Issues
	if len(issues) <= 1 {
		f.addProblem(v.FieldAtFault, v.Problem)
		return
	}
	for _, issue := range issues {
		f.addProblem(v.submitted.fieldFor(issue.Path).name, v.submitted.wordIssue(issue))
	}
}

func (f *taskForm) addProblem(name, sentence string) {
	if !f.shows(name) {
		name = ""
	}
	f.problems[name] = strings.TrimSpace(f.problems[name] + " " + sentence)
	f.focus = cmp.Or(f.focus, name)
}

// shows reports whether the form has a field of this name for her to correct.
func (f *taskForm) shows(name string) bool {
	switch name {
	case "to", "title", "description", "deadline", expectFilesField, "priority", "max_attempts", "retry_delay_seconds":
		return true
	case "name", "cron", "timezone", "not_before", "follows":
		return f.Fields.Has(name)
	case "own_schema":
		return f.Template == nil && f.Fields.Get("answer") == ownAnswer
	case "input":
		return f.Input == nil && !f.Fields.Has(largeInputField)
	}
	return false
}

// HasMore reports whether the folded part of the form has anything filled in.
func (f *taskForm) HasMore() bool {
	typed := form{f.Fields}
	folded := []string{"deadline", "not_before", "max_attempts", "retry_delay_seconds", "input", "assert_formats"}
	return typed.hasPriority() || slices.ContainsFunc(folded, func(name string) bool { return typed.text(name) != "" })
}

// Unlisted returns the form's recipient if that is none of those on offer, as a stored schedule's can be.
func (f *taskForm) Unlisted(known recipients) string {
	if !f.IsForSchedule || known.at(f.Fields.Get("to")) != nil {
		return ""
	}
	return f.Fields.Get("to")
}

// fieldProblem is what is wrong with one field of the form.
type fieldProblem struct {
	Name    string
	Text    string
	IsFirst bool
}

// Problem is nil for a field that is in order.
func (f *taskForm) Problem(name string) *fieldProblem {
	if f.problems[name] == "" {
		return nil
	}
	return &fieldProblem{Name: name, Text: f.problems[name], IsFirst: name == f.focus}
}
