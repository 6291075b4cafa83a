package schedules

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/api"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// scene has one member, Maker. Its clock starts at 12:00 UTC.
type scene struct {
	*tasktest.Scene
	t      *testing.T
	server *Server
	maker  tasktest.Agent
}

func start(t *testing.T) scene {
	t.Helper()
	s := scene{Scene: tasktest.Start(t), t: t}
	s.maker = s.AddPerson("maker")
	s.server = &Server{
		Writer:  s.Writer,
		Tasks:   api.NewServer(api.Parts{Writer: s.Writer, Validator: s.Validator, Disk: s.Send.Disk}),
		Send:    s.Send,
		Metrics: NewMetrics(prometheus.NewRegistry()),
	}
	return s
}

func (s scene) as(caller tasktest.Agent) context.Context {
	return principal.With(s.t.Context(), caller.Caller)
}

// everyMinute returns a schedule of a task for Coder.
func everyMinute(name, overlap string) *tasksv1.CreateScheduleRequest {
	return &tasksv1.CreateScheduleRequest{
		Name:     name,
		Cron:     "* * * * *",
		Timezone: "UTC",
		Overlap:  overlap,
		Task:     &tasksv1.CreateTaskRequest{To: "Coder", Title: "T", Description: "D", ResultSchema: []byte("{}")},
	}
}

func (s scene) create(req *tasksv1.CreateScheduleRequest) (id string) {
	s.t.Helper()
	res, err := s.server.CreateSchedule(s.as(s.maker), req)
	require.NoError(s.t, err)
	return res.GetSchedule().GetId()
}

func (s scene) update(by tasktest.Agent, req *tasksv1.UpdateScheduleRequest) {
	s.t.Helper()
	_, err := s.server.UpdateSchedule(s.as(by), req)
	require.NoError(s.t, err)
}

func (s scene) get(id string) *tasksv1.GetScheduleResponse {
	s.t.Helper()
	res, err := s.server.GetSchedule(s.as(s.maker), &tasksv1.GetScheduleRequest{Id: id})
	require.NoError(s.t, err)
	return res
}

// pass moves the clock, and has the schedules do all that is then due.
func (s scene) pass(duration time.Duration) {
	s.t.Helper()
	s.Advance(duration)
	require.NoError(s.t, s.server.WatchRuns(s.t.Context()))
	require.NoError(s.t, s.server.TickOnce(s.t.Context()))
}

// history returns a schedule's runs, newest first, as in "skipped 2".
func (s scene) history(id string) []string {
	s.t.Helper()
	return rpc.Map(s.get(id).GetRuns(), func(run *tasksv1.ScheduleRun) string {
		return fmt.Sprint(run.GetOutcome(), " ", run.GetTicks())
	})
}

// lastTask returns the id of the newest task.
func (s scene) lastTask() string {
	return s.Texts("select id from tasks.tasks order by created_at desc, id desc")[0]
}

// notifications returns the reasons for which people have been notified.
func (s scene) notifications() []string {
	return s.Texts("select reason from wakes.outbox where channel = 'person'")
}
