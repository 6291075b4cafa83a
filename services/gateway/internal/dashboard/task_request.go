package dashboard

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const (
	// maxEditableInputBytes keeps a form that is filled in from a task well within maxFormBytes.
	maxEditableInputBytes = 32 << 10
	// largeInputField holds the size of a larger input, which stays where it is stored until the form is sent.
	largeInputField = "large_input"
)

// taskRequest is what a form is filled in from: the task of a schedule, or an earlier task.
type taskRequest struct {
	To                 string          `json:"to"`
	Title              string          `json:"title"`
	Description        string          `json:"description"`
	Template           string          `json:"template"`
	Offer              string          `json:"offer"`
	ResultSchema       json.RawMessage `json:"result_schema"`
	Input              json.RawMessage `json:"input"`
	AssertFormats      bool            `json:"assert_formats"`
	ExpectFiles        []string        `json:"expect_files"`
	DeadlineSeconds    *int32          `json:"deadline_seconds"`
	RemindAfterSeconds *int            `json:"remind_after_seconds"`
	Priority           string          `json:"priority"`
	MaxAttempts        int32           `json:"max_attempts"`
	RetryDelaySeconds  *int32          `json:"retry_delay_seconds"`
	Follows            string          `json:"follows"`
}

// requestOf returns what it takes to send a task again. The new one is not held back, and follows none.
func requestOf(task view.Task) taskRequest {
	request := taskRequest{
		Title:             task.Title,
		Description:       *task.Description,
		ResultSchema:      *task.ResultSchema,
		Input:             *task.Input,
		AssertFormats:     plain(task.AssertFormats) == "true",
		ExpectFiles:       task.ExpectFiles,
		Priority:          task.Priority,
		MaxAttempts:       task.MaxAttempts,
		RetryDelaySeconds: task.RetryDelaySeconds,
	}
	if task.DeadlineAt != nil {
		span := parseTime(task.DeadlineAt).Sub(parseTime(task.CreatedAt))
		request.DeadlineSeconds = new(int32(span.Round(time.Second) / time.Second))
	}
	return request
}

// copyRequest fills in all that a task's sender has chosen, but for the recipient and the template.
func (f *taskForm) copyRequest(request taskRequest, attached []view.File) {
	f.Fields.Set("title", request.Title)
	f.Fields.Set("description", request.Description)
	f.Fields.Set("offer", request.Offer)
	f.Fields.Set("assert_formats", plain(request.AssertFormats))
	f.Fields.Set(expectFilesField, patternsText(request.ExpectFiles))
	f.Fields.Set("priority", request.Priority)
	f.Fields.Set("max_attempts", plain(request.MaxAttempts))
	f.Fields.Set("retry_delay_seconds", plain(request.RetryDelaySeconds))
	f.Fields.Set("follows", request.Follows)
	f.Picker.Files = attached
	f.copyAnswer(request.ResultSchema)
	f.copyInput(request.Input)

	allowed := deadlineOf(request.DeadlineSeconds)
	f.Fields.Set("deadline", plain(allowed.Amount))
	f.Fields.Set("unit", plain(allowed.UnitSeconds))
	if request.RemindAfterSeconds != nil {
		f.Fields.Set("remind_after_seconds", strconv.Itoa(*request.RemindAfterSeconds))
	}
}

func (f *taskForm) copyAnswer(resultSchema json.RawMessage) {
	if resultSchema == nil {
		return
	}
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
	case taskInput == nil:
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

// largeInput returns the input of the schedule or the earlier task, or none if she has chosen to leave it out.
func (v *visit) largeInput() (json.RawMessage, error) {
	if !v.submitted.flag("keep_input") {
		return nil, nil
	}
	if v.Query("again") == "" {
		stored, err := v.schedule()
		return stored.Task.Input, err
	}
	task, err := v.earlierTask(v.Query("again"))
	if err != nil {
		return nil, fmt.Errorf("read the earlier input: %w", err)
	}
	return *task.Input, nil
}
