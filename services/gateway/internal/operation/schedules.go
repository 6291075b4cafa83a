package operation

import (
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var scheduleOperations = list(
	CreateSchedule, ListSchedules, GetSchedule, UpdateSchedule, DeleteSchedule, RunSchedule, PreviewSchedule,
)

var (
	scheduleName = field.Text("name").UpTo(64).Means("No other schedule of the workspace may have it.")
	cron         = field.Text("cron").UpTo(200).Means("Five fields, such as 0 9 * * 1-5, or a word such as @daily.")
	timezone     = field.Text("timezone").Means("Such as Europe/Berlin or UTC.")
	overlap      = field.Text("overlap").OneOf(view.Choices["ScheduleOverlap"]...).
			Means("Whether a tick sends while the last run is open. Default skip.")
	scheduledTask = field.Object("task", view.ScheduledTaskInputs...)
)

type ScheduleReply struct {
	Schedule view.Schedule `json:"schedule"`
}

func showSchedule[Response interface{ GetSchedule() *tasksv1.Schedule }](res Response) ScheduleReply {
	return ScheduleReply{Schedule: scheduleOf(res.GetSchedule())}
}

// scheduleOf words a schedule's refusals for a person, who has no tools.
func scheduleOf(schedule *tasksv1.Schedule) view.Schedule {
	shown := view.ScheduleOf(schedule)
	shown.Problem = rpc.OptionalText(WithoutToolAdvice(schedule.GetProblem()))
	if schedule.GetLastRun() != nil {
		shown.LastRun = new(scheduleRunOf(schedule.GetLastRun()))
	}
	return shown
}

func scheduleRunOf(run *tasksv1.ScheduleRun) view.ScheduleRun {
	shown := view.ScheduleRunOf(run)
	if run.GetOutcome() == "refused" {
		shown.Reason = rpc.OptionalText(WithoutToolAdvice(run.GetReason()))
	}
	return shown
}

var CreateSchedule = forward[*tasksv1.CreateScheduleRequest](Operation{
	Method: tasksv1.ScheduleService_CreateSchedule_FullMethodName,
	Route: Route{
		Pattern: "POST /schedules",
		Notes: "task has the arguments of create_task, less idempotency_key, wait_seconds, not_before and parent_id. " +
			"You are its sender. A workspace can have 100.",
		Creates:     true,
		PlanLimited: true,
		Body:        JSONBody,
	},
	Inputs: []field.Input{
		scheduleName.Required(), cron.Required(), timezone.Required(), scheduledTask.Required(), overlap,
	},
}, showSchedule[*tasksv1.CreateScheduleResponse])

type SchedulesReply struct {
	Schedules []view.Schedule `json:"schedules"`
}

var ListSchedules = forward[*tasksv1.ListSchedulesRequest](Operation{
	Method: tasksv1.ScheduleService_ListSchedules_FullMethodName,
	Route:  Route{Pattern: "GET /schedules", Notes: "All of them, by name, without task and files."},
}, func(res *tasksv1.ListSchedulesResponse) SchedulesReply {
	return SchedulesReply{Schedules: rpc.Map(res.GetSchedules(), scheduleOf)}
})

type ScheduleWithRunsReply struct {
	Schedule view.Schedule      `json:"schedule"`
	Runs     []view.ScheduleRun `json:"runs"`
}

var GetSchedule = forward[*tasksv1.GetScheduleRequest](Operation{
	Method: tasksv1.ScheduleService_GetSchedule_FullMethodName,
	Route:  Route{Pattern: "GET /schedules/{id}", Notes: "With its last 50 runs, newest first."},
	Inputs: []field.Input{id},
}, func(res *tasksv1.GetScheduleResponse) ScheduleWithRunsReply {
	return ScheduleWithRunsReply{
		Schedule: scheduleOf(res.GetSchedule()),
		Runs:     rpc.Map(res.GetRuns(), scheduleRunOf),
	}
})

var UpdateSchedule = forward[*tasksv1.UpdateScheduleRequest](Operation{
	Method: tasksv1.ScheduleService_UpdateSchedule_FullMethodName,
	Route: Route{
		Pattern: "PATCH /schedules/{id}",
		Notes: "Changes what is given, and makes you the sender. task replaces the whole task. " +
			"It starts a schedule that has stopped, unless paused is true.",
		PlanLimited: true,
		Body:        JSONBody,
	},
	Inputs: []field.Input{id, scheduleName, cron, timezone, scheduledTask, overlap, field.Boolean("paused")},
}, showSchedule[*tasksv1.UpdateScheduleResponse])

var DeleteSchedule = forward[*tasksv1.DeleteScheduleRequest](Operation{
	Method: tasksv1.ScheduleService_DeleteSchedule_FullMethodName,
	Route:  Route{Pattern: "DELETE /schedules/{id}", Notes: "The tasks that it has sent stay."},
	Inputs: []field.Input{id},
}, showOK[*tasksv1.DeleteScheduleResponse])

type ScheduledTaskReply struct {
	Task view.Task `json:"task"`
}

var RunSchedule = forward[*tasksv1.RunScheduleRequest](Operation{
	Method: tasksv1.ScheduleService_RunSchedule_FullMethodName,
	Route: Route{
		Pattern:     "POST /schedules/{id}/run",
		Notes:       "Sends the task now, from you, even if the schedule is paused or its last run is open.",
		Creates:     true,
		PlanLimited: true,
	},
	Inputs: []field.Input{id},
}, func(res *tasksv1.RunScheduleResponse) ScheduledTaskReply {
	return ScheduledTaskReply{Task: view.TaskOf(res.GetTask())}
})

type TimingReply struct {
	Timing view.Timing `json:"timing"`
}

var PreviewSchedule = forward[*tasksv1.PreviewScheduleRequest](Operation{
	Method: tasksv1.ScheduleService_PreviewSchedule_FullMethodName,
	Route:  Route{Pattern: "GET /schedule-preview", Notes: "A cron in words, with its next 5 times."},
	Inputs: []field.Input{cron.Required(), timezone.Required()},
}, func(res *tasksv1.PreviewScheduleResponse) TimingReply {
	return TimingReply{Timing: view.TimingOf(res.GetTiming())}
})
