package dashboard

import "github.com/replyslip-go/replyslip/services/gateway/internal/operation"

// scheduleActions make, change and run schedules.
var scheduleActions = map[string]action{
	"create-schedule": {
		operation: operation.CreateSchedule.Operation,
		build:     (*visit).scheduleArguments,
		done:      "The schedule is saved.",
		next:      (*visit).savedSchedulePath,
	},
	"change-schedule": {
		operation: operation.UpdateSchedule.Operation,
		build:     (*visit).scheduleArguments,
		stored:    (*visit).storedSchedule,
		done:      "The schedule is saved.",
		next:      (*visit).savedSchedulePath,
	},
	"pause-schedule": {
		operation: operation.UpdateSchedule.Operation,
		arguments: always("paused", true),
		done:      "The schedule is paused.",
	},
	"resume-schedule": {
		operation: operation.UpdateSchedule.Operation,
		arguments: always("paused", false),
		done:      "The schedule is running again.",
	},
	"run-schedule": {
		operation: operation.RunSchedule.Operation,
		done:      "The task is sent. It shows under Last runs.",
	},
	"delete-schedule": {
		operation: operation.DeleteSchedule.Operation,
		done:      "The schedule is deleted.",
		next:      goTo(schedulesPath),
	},
}
