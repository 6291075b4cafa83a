package dashboard

import "github.com/replyslip-go/replyslip/services/gateway/internal/operation"

// taskActions send, answer and end tasks, and keep the templates for them.
var taskActions = map[string]action{
	sendTaskAction: {
		operation: operation.CreateTask.Operation,
		build:     (*visit).taskArguments,
		done:      "The task is sent.",
		next:      (*visit).sentTaskPath,
	},
	"complete": {
		operation: operation.CompleteTask.Operation,
		build:     (*visit).result,
		done:      "Your answer is sent.",
	},
	"decline": {
		operation: operation.FailTask.Operation,
		arguments: fields("reason"),
		done:      "The task is declined.",
	},
	"ask": {
		operation: operation.Ask.Operation,
		arguments: fields("question"),
		done:      "Your question is sent.",
	},
	"write": {
		operation: operation.SendMessage.Operation,
		subject:   "id",
		arguments: fields("body"),
		done:      "Your message is sent.",
	},
	// A script sends this one, and does not follow its redirect.
	"mark-read": {
		operation: operation.MarkTaskRead.Operation,
		next:      (*visit).Here,
	},
	"dismiss-message": {
		operation: operation.DismissMessage.Operation,
		subject:   "message",
		done:      "The message is dismissed.",
	},

	"answer": {
		operation: operation.AnswerTask.Operation,
		arguments: form.answer,
		done:      "Your answer is sent, and the task is open again.",
	},
	"cancel": {
		operation: operation.CancelTask.Operation,
		arguments: fields("reason"),
		done:      "The task is cancelled.",
	},
	"delete-task": {
		operation: operation.DeleteTask.Operation,
		done:      "The task is deleted.",
		next:      goTo("/dashboard/tasks"),
	},
	"delete-messages": {
		operation: operation.DeleteReadMessages.Operation,
		done:      "The messages that had been read are deleted.",
	},

	"create-template": {
		operation: operation.SaveTemplate.Operation,
		arguments: form.template,
		check:     (*visit).templateIsNew,
		done:      "The template is saved.",
	},
	"save-template": {
		operation: operation.SaveTemplate.Operation,
		arguments: form.template,
		stored:    (*visit).storedTemplate,
		done:      "The template is saved.",
	},
	"delete-template": {
		operation: operation.DeleteTemplate.Operation,
		done:      "The template is deleted.",
	},
}
