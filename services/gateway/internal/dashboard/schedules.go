package dashboard

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const schedulesPath = home + "/schedules"

func schedulePath(id string) string { return schedulesPath + "/" + id }

func loadSchedules(v *visit) (any, error) {
	return ask(v, operation.ListSchedules, &tasksv1.ListSchedulesRequest{})
}

type schedulePage struct {
	operation.ScheduleWithRunsReply
	Task taskRequest
}

func loadSchedule(v *visit) (any, error) {
	shown, err := v.schedule()
	if err != nil {
		return nil, err
	}
	v.Title = shown.Schedule.Name
	return shown, nil
}

// schedule reads the one that the page's path names.
func (v *visit) schedule() (schedulePage, error) {
	id, err := v.pathID()
	if err != nil {
		return schedulePage{}, err
	}
	reply, err := ask(v, operation.GetSchedule, &tasksv1.GetScheduleRequest{Id: id})
	if err != nil {
		return schedulePage{}, err
	}
	read := schedulePage{ScheduleWithRunsReply: reply}
	if err := json.Unmarshal(reply.Schedule.Task, &read.Task); err != nil {
		return schedulePage{}, fmt.Errorf("read the schedule's task: %w", err)
	}
	return read, nil
}

// ByItsClock writes a time in the schedule's zone.
func (p schedulePage) ByItsClock(at view.Time) string {
	zone, err := time.LoadLocation(p.Schedule.Timezone)
	if err != nil {
		// The tasks service may know newer zones.
		zone = time.UTC
	}
	return parseTime(at).In(zone).Format("Mon 2 Jan 2006, 15:04 MST")
}

// scheduleState is a schedule's status, or "failing" for an active one that has a problem.
func scheduleState(schedule view.Schedule) string {
	if schedule.Status == "active" && schedule.Problem != nil {
		return "failing"
	}
	return schedule.Status
}

// scheduleProblem words a tick's refusal for a person, since the service has written it for any caller.
func scheduleProblem(problem *string) string {
	return form{}.word(&fault.Error{Message: plain(problem)})
}

func troubledSchedules(schedules []view.Schedule) []concern {
	var concerns []concern
	for _, schedule := range schedules {
		state := scheduleState(schedule)
		if state != "failing" && state != "stopped" {
			continue
		}
		troubled := concern{
			State:  state,
			Kind:   "Schedule",
			Title:  schedule.Name,
			Detail: capitalized(state) + ". " + scheduleProblem(schedule.Problem),
			Path:   schedulePath(schedule.ID),
		}
		if schedule.LastRun != nil {
			troubled.Since = schedule.LastRun.At
		}
		concerns = append(concerns, troubled)
	}
	return concerns
}
