package schedules

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

func TestAScheduleIsCheckedWhenItIsSaved(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(everyMinute("Taken  name", ""))
	type request = tasksv1.CreateScheduleRequest
	for cause, spoil := range map[string]func(*request){
		"name_taken":             func(req *request) { req.Name = " taken NAME " },
		"name is required":       func(req *request) { req.Name = " " },
		"never comes":            func(req *request) { req.Cron = "0 0 31 2 *" },
		"overlap must be one of": func(req *request) { req.Overlap = "queue" },
		"task is required":       func(req *request) { req.Task = nil },
		"task.title is required": func(req *request) { req.Task.Title = "" },
		"task cannot have":       func(req *request) { req.Task.ParentId = ids.New() },
		"agent_not_found":        func(req *request) { req.Task.To = "Nobody" },
		"invalid_result_schema":  func(req *request) { req.Task.ResultSchema = []byte(`{"type":7}`) },
	} {
		req := everyMinute("New", "")
		spoil(req)
		_, err := s.server.CreateSchedule(s.as(s.maker), req)
		require.ErrorContains(t, err, cause)
	}
	require.Equal(t, 1, s.Count("tasks.schedules"))
}

func TestAWorkspacesLimitIsExact(t *testing.T) {
	t.Parallel()
	s := start(t)
	outcomes := tasktest.Race(maxSchedules+3, func(i int) string {
		_, err := s.server.CreateSchedule(s.as(s.maker), everyMinute(strconv.Itoa(i), ""))
		return tasktest.Code(err)
	})
	require.Equal(t, map[string]int{"": maxSchedules, "too_many_schedules": 3}, outcomes)
}

func TestWhoeverLastChangedAScheduleIsItsSender(t *testing.T) {
	t.Parallel()
	s := start(t)
	id := s.create(everyMinute("Often", allowOverlap))
	editor := s.AddPerson("editor")
	s.update(editor, &tasksv1.UpdateScheduleRequest{Id: id, Name: new("Hers")})
	s.pass(time.Minute)
	require.Equal(t, editor.Name, s.Stored(s.lastTask()).Sender.Name)

	ran, err := s.server.RunSchedule(s.as(s.maker), &tasksv1.RunScheduleRequest{Id: id})
	require.NoError(t, err)
	require.Equal(t, s.maker.Name, ran.GetTask().GetFrom())
	require.Equal(t, editor.Name, s.get(id).GetSchedule().GetSender())

	s.RemovePerson(editor)
	s.pass(time.Minute)
	require.Equal(t, []string{stopped}, s.Texts("select status from tasks.schedules"))
	s.update(s.maker, &tasksv1.UpdateScheduleRequest{Id: id, Paused: new(false)})
	s.pass(time.Minute)
	require.Equal(t, []string{"sent 1", "refused 1", "sent 1", "sent 1"}, s.history(id))
}

func TestAScheduleWhoseTaskIsRefusedCanBePausedButNotResumed(t *testing.T) {
	t.Parallel()
	s := start(t)
	reviewer := s.AddPerson("reviewer")
	req := everyMinute("Often", "")
	req.Task.To = reviewer.Name
	id := s.create(req)
	s.RemovePerson(reviewer)
	s.update(s.maker, &tasksv1.UpdateScheduleRequest{Id: id, Paused: new(true)})
	_, err := s.server.UpdateSchedule(s.as(s.maker), &tasksv1.UpdateScheduleRequest{Id: id, Paused: new(false)})
	require.Equal(t, "agent_not_found", tasktest.Code(err))
}
