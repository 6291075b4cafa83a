package dashboard

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
)

const sendTaskAction = "send-task"

// These are the values of the form's field "answer", which says what a task in plain text asks for.
const (
	textAnswer    = "text"
	yesOrNoAnswer = "yes-or-no"
	// ownAnswer takes the schema from the field "own_schema".
	ownAnswer = "own"
)

var answerSchemas = map[string]string{textAnswer: `{"type":"string"}`, yesOrNoAnswer: `{"type":"boolean"}`}

// taskArguments reads the form of New task.
func (v *visit) taskArguments() (arguments, error) {
	given, err := v.requestArguments()
	if err != nil {
		return nil, err
	}
	given[keyField] = v.submitted.text(keyField)
	if v.submitted.text("not_before") != "" {
		given["not_before"], err = v.submitted.notBefore()
	}
	return given, err
}

// requestArguments reads the fields that New task and the form of a schedule have in common.
func (v *visit) requestArguments() (arguments, error) {
	f := v.submitted
	given := fields("to", "title", "description")(f)
	if err := f.checkDeadline("deadline", "deadline_seconds"); err != nil {
		return nil, err
	}
	if f.text("deadline") != "" {
		given["deadline_seconds"] = f.seconds("deadline")
	}
	given["assert_formats"] = f.flag("assert_formats")
	given.addFiles(f)
	given.addJob(f)
	if patterns := f.patterns(); len(patterns) > 0 {
		given[expectFilesField] = patterns
	}

	var err error
	given["input"], err = v.taskInput()
	if err != nil {
		return nil, err
	}
	if f.text("template") != "" {
		given["template"] = f.text("template")
		return given, nil
	}
	given["description"] = cmp.Or(f.text("description"), f.text("title"))
	if f.text("offer") != "" {
		given["offer"] = f.text("offer")
		return given, nil
	}
	given["result_schema"], err = f.answerSchema()
	return given, err
}

// taskInput returns the input: that of the task which is sent again, the template's form, or the JSON that was typed.
func (v *visit) taskInput() (json.RawMessage, error) {
	if v.submitted.Has(largeInputField) {
		return v.largeInput()
	}
	template, err := v.templateIfAny(v.submitted.text("template"))
	if err != nil {
		return nil, err
	}
	inputForm := inputFormOf(template)
	// The form has the field "input" only if its template had no input schema.
	hasLostSchema := inputForm == nil && !v.submitted.Has("input")
	if v.submitted.Has("template") && (template == nil || hasLostSchema) {
		return nil, fault.Conflict.New("template_changed",
			"The template has changed meanwhile, so nothing was sent. Check the task, and send it again.")
	}
	if inputForm == nil {
		return v.submitted.schema("input"), v.submitted.checkJSON("input", "input")
	}
	inputForm.Post(v.submitted.Values)
	value, err := inputForm.Value()
	if err != nil {
		return nil, fmt.Errorf("read the input: %w", err)
	}
	return value, nil
}

// answerSchema returns the result schema of a task in plain text.
func (f form) answerSchema() (json.RawMessage, error) {
	if f.text("answer") != ownAnswer {
		return json.RawMessage(cmp.Or(answerSchemas[f.text("answer")], answerSchemas[textAnswer])), nil
	}
	if f.text("own_schema") == "" {
		return nil, input.Refuse("result_schema", "is required, unless you choose text, or yes or no")
	}
	return f.schema("own_schema"), f.checkJSON("own_schema", "result_schema")
}

func (v *visit) sentTaskPath() string { return taskPath(v.Made.TaskID) }
