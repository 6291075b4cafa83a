package view

import (
	"encoding/json"
	"slices"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
)

// ScheduledTaskInputs is what a schedule says of its task: all that a sender can, less what fits only one send.
var ScheduledTaskInputs = slices.Concat(
	[]field.Input{field.Text("to").Required().UpTo(input.MaxAddressLength)},
	slices.DeleteFunc(slices.Clone(TaskInputs), isForOneSend),
)

func isForOneSend(in field.Input) bool {
	return slices.Contains([]string{"idempotency_key", "not_before", "parent_id"}, in.Name)
}

// Schedule is a task that the relay sends at set times.
type Schedule struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Cron        string `json:"cron"`
	Timezone    string `json:"timezone"`
	CronInWords string `json:"cron_in_words"`
	// Next is empty unless the schedule is active.
	Next    []Tick `json:"next"`
	Overlap string `json:"overlap" oneof:"ScheduleOverlap"`
	Status  string `json:"status" oneof:"ScheduleStatus"`
	// Problem says why the schedule has stopped, or why it is failing.
	Problem   *string `json:"problem"`
	Sender    string  `json:"sender"`
	MemberID  string  `json:"member_id"`
	TokenName *string `json:"token_name"`
	To        string  `json:"to"`
	Title     string  `json:"title"`
	// Task has the arguments as a change takes them. A list leaves it out, with its Files.
	Task      json.RawMessage `json:"task,omitempty"`
	Files     []File          `json:"files,omitempty"`
	LastRun   *ScheduleRun    `json:"last_run"`
	CreatedAt Time            `json:"created_at" null:"never"`
	UpdatedAt Time            `json:"updated_at" null:"never"`
}

func ScheduleOf(schedule *tasksv1.Schedule) Schedule {
	timing := TimingOf(schedule.GetTiming())
	shown := Schedule{
		ID:          schedule.GetId(),
		Name:        schedule.GetName(),
		Cron:        timing.Cron,
		Timezone:    timing.Timezone,
		CronInWords: timing.CronInWords,
		Next:        timing.Next,
		Overlap:     schedule.GetOverlap(),
		Status:      schedule.GetStatus(),
		Problem:     rpc.OptionalText(schedule.GetProblem()),
		Sender:      schedule.GetSender(),
		MemberID:    schedule.GetMemberId(),
		TokenName:   rpc.OptionalText(schedule.GetTokenName()),
		To:          schedule.GetTo(),
		Title:       schedule.GetTitle(),
		Files:       filesOf(schedule.GetFiles()),
		CreatedAt:   timeOf(schedule.GetCreatedAt()),
		UpdatedAt:   timeOf(schedule.GetUpdatedAt()),
	}
	if schedule.GetTask() != nil {
		shown.Task = field.Encode(schedule.GetTask(), ScheduledTaskInputs)
	}
	if schedule.GetLastRun() != nil {
		shown.LastRun = new(ScheduleRunOf(schedule.GetLastRun()))
	}
	return shown
}

// Timing is what a cron means in a time zone.
type Timing struct {
	Cron        string `json:"cron"`
	Timezone    string `json:"timezone"`
	CronInWords string `json:"cron_in_words"`
	Next        []Tick `json:"next"`
}

func TimingOf(timing *tasksv1.Timing) Timing {
	return Timing{
		Cron:        timing.GetCron(),
		Timezone:    timing.GetTimezone(),
		CronInWords: timing.GetInWords(),
		Next:        rpc.Map(timing.GetNext(), tickOf),
	}
}

// Tick is a time at which a schedule is to send its task.
type Tick struct {
	At Time `json:"at" null:"never"`
	// InWords goes by the clocks of the schedule's time zone.
	InWords string `json:"in_words"`
}

func tickOf(tick *tasksv1.Tick) Tick {
	return Tick{At: timeOf(tick.GetAt()), InWords: tick.GetInWords()}
}

// ScheduleRun is what has come of a tick. Skips or refusals in a row share one, which counts them in Ticks.
type ScheduleRun struct {
	At         Time    `json:"at" null:"never"`
	Outcome    string  `json:"outcome" oneof:"RunOutcome"`
	Ticks      int32   `json:"ticks"`
	Manual     bool    `json:"manual"`
	TaskID     *string `json:"task_id"`
	TaskStatus *string `json:"task_status" oneof:"TaskStatus"`
	Reason     *string `json:"reason"`
}

func ScheduleRunOf(run *tasksv1.ScheduleRun) ScheduleRun {
	return ScheduleRun{
		At:         timeOf(run.GetAt()),
		Outcome:    run.GetOutcome(),
		Ticks:      run.GetTicks(),
		Manual:     run.GetManual(),
		TaskID:     rpc.OptionalText(run.GetTaskId()),
		TaskStatus: rpc.OptionalText(run.GetTaskStatus()),
		Reason:     rpc.OptionalText(run.GetReason()),
	}
}
