package api

import (
	"slices"

	"google.golang.org/protobuf/proto"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/services/tasks/internal/read"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// What the store gives in place of a field that it has left unread. No real description or schema is like these.
const (
	unreadDescription = ""
	unreadSchema      = "null"
)

// listedProtos shows tasks as a list does. They were read without the fields over maxFieldBytes.
func listedProtos(tasks []task.Task, viewer task.Actor, maxFieldBytes int32) []*tasksv1.Task {
	shown := make([]*tasksv1.Task, len(tasks))
	for i := range tasks {
		shown[i] = listedProto(&tasks[i], viewer, maxFieldBytes)
	}
	return shown
}

// listedProto shows a task that was read without the fields over maxFieldBytes, and names those as omitted.
func listedProto(t *task.Task, viewer task.Actor, maxFieldBytes int32) *tasksv1.Task {
	shown := taskProto(t, viewer)
	shown.Cursor = read.CursorOf(t).String()
	if t.Sizes.Result > maxFieldBytes {
		noteOmitted(shown, "result")
	}
	if t.Sizes.Answers > maxFieldBytes {
		noteOmitted(shown, "answers")
	}
	if t.Sizes.Input > maxFieldBytes {
		noteOmitted(shown, "input")
	}
	// Only a brief list has a limit that the other fields can reach.
	if maxFieldBytes == paging.MaxFieldBytes {
		omitFieldsOver(shown, paging.MaxFieldBytes)
	}
	return shown
}

// omitFieldsOver empties each field but the result that is over maxBytes or was left unread, and names it as omitted.
func omitFieldsOver(shown *tasksv1.Task, maxBytes int) {
	if len(shown.GetDescription()) > maxBytes || shown.GetDescription() == unreadDescription {
		shown.Description = ""
		noteOmitted(shown, "description")
	}
	if len(shown.GetInput()) > maxBytes {
		shown.Input = nil
		noteOmitted(shown, "input")
	}
	if len(shown.GetInputSchema()) > maxBytes || string(shown.GetInputSchema()) == unreadSchema {
		shown.InputSchema = nil
		noteOmitted(shown, "input_schema")
	}
	if len(shown.GetResultSchema()) > maxBytes || string(shown.GetResultSchema()) == unreadSchema {
		shown.ResultSchema = nil
		noteOmitted(shown, "result_schema")
	}
	if len(shown.GetQuestion()) > maxBytes {
		shown.Question = nil
		noteOmitted(shown, "question")
	}
	if proto.Size(&tasksv1.Task{Answers: shown.GetAnswers()}) > maxBytes {
		shown.Answers = nil
		noteOmitted(shown, "answers")
	}
	if proto.Size(&tasksv1.Task{EarlierAttempts: shown.GetEarlierAttempts()}) > maxBytes {
		shown.EarlierAttempts = nil
		noteOmitted(shown, "earlier_attempts")
	}
	if len(shown.GetFailReason()) > maxBytes {
		shown.FailReason = nil
		noteOmitted(shown, "fail_reason")
	}
	if proto.Size(&tasksv1.Task{Files: shown.GetFiles()}) > maxBytes {
		shown.Files = nil
		noteOmitted(shown, "files")
	}
	if proto.Size(&tasksv1.Task{ResultFiles: shown.GetResultFiles()}) > maxBytes {
		shown.ResultFiles = nil
		noteOmitted(shown, "result_files")
	}
	if proto.Size(&tasksv1.Task{ExpectFiles: shown.GetExpectFiles()}) > maxBytes {
		shown.ExpectFiles = nil
		noteOmitted(shown, "expect_files")
	}
}

func noteOmitted(shown *tasksv1.Task, field string) {
	if !slices.Contains(shown.GetOmitted(), field) {
		shown.Omitted = append(shown.Omitted, field)
	}
}
