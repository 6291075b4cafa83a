package schedules

import (
	"errors"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/services/tasks/internal/sweep"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

func TestReplicasMakeOneTaskForEachTick(t *testing.T) {
	t.Parallel()
	s := start(t)
	id := s.create(everyMinute("Often", allowOverlap))
	s.Advance(time.Minute)
	tasktest.Race(4, func(int) string { return tasktest.Code(s.server.TickOnce(t.Context())) })
	require.Equal(t, 1, s.Count("tasks.tasks"))

	// These are replicas that were so slow that their reservations have run out.
	s.Advance(time.Minute)
	outcomes := tasktest.Race(8, func(int) string {
		outcome, err := s.server.tick(t.Context(), s.maker.WorkspaceID, id)
		if errors.Is(err, errStale) {
			return "stale"
		}
		return outcome + tasktest.Code(err)
	})
	require.Equal(t, map[string]int{sent: 1, "stale": 7}, outcomes)
	require.Equal(t, 2, s.Count("tasks.tasks"))
}

func TestACrashAtAnyWriteNeitherLosesNorDoublesATick(t *testing.T) {
	t.Parallel()
	s := start(t)
	id := s.create(everyMinute("Often", allowOverlap))
	s.Exec("create function crash() returns trigger language plpgsql as $$ begin raise 'crash'; end $$")
	for done, point := range []struct{ event, table, timing string }{
		{"update of due_at", "tasks.schedules", ""},
		{"insert", "tasks.schedule_runs", ""},
		{"update of next_at", "tasks.schedules", ""},
		{"insert", "tasks.tasks", ""},
		{"insert", "wakes.outbox", ""},
		{"insert", "tasks.tasks", "initially deferred"},
		{"update of next_at", "tasks.schedules", "initially deferred"},
	} {
		s.Exec(fmt.Sprintf("create constraint trigger crash after %s on %s %s for each row execute function crash()",
			point.event, point.table, point.timing))
		s.pass(time.Minute - reserveTime*time.Duration(min(done, 1)))
		require.Equal(t, done, s.Count("tasks.tasks"), point)

		s.Exec("drop trigger crash on " + point.table)
		s.pass(reserveTime)
		s.pass(0)
		require.Equal(t, done+1, s.Count("tasks.tasks"), point)
		require.Len(t, s.history(id), done+1, point)
	}
}

func TestOneRunCatchesUpAfterDowntimeAndNoneAfterAPause(t *testing.T) {
	t.Parallel()
	s := start(t)
	id := s.create(everyMinute("Often", allowOverlap))
	s.Advance(3 * time.Hour)
	// A change that keeps the timing keeps the tick that is owed.
	s.update(s.maker, &tasksv1.UpdateScheduleRequest{Id: id, Name: new("Renamed")})
	s.pass(0)
	s.pass(59 * time.Second)
	require.Equal(t, 1, s.Count("tasks.tasks"))

	s.update(s.maker, &tasksv1.UpdateScheduleRequest{Id: id, Paused: new(true)})
	s.pass(3 * time.Hour)
	s.update(s.maker, &tasksv1.UpdateScheduleRequest{Id: id, Paused: new(false)})
	s.pass(0)
	require.Equal(t, 1, s.Count("tasks.tasks"))
	s.pass(time.Second)
	require.Equal(t, 2, s.Count("tasks.tasks"))
}

func TestAnOutageOfAuthDelaysATick(t *testing.T) {
	t.Parallel()
	s := start(t)
	req := everyMinute("Daily", "")
	req.Cron = "1 12 * * *"
	id := s.create(req)
	// The second is what a service gets whose shared secret is wrong.
	for _, outage := range []error{errors.New("down"), fault.Unauthorized.New("unauthorized", "No.")} {
		s.FailSenders(outage)
		s.pass(time.Minute)
	}
	require.Empty(t, s.history(id))
	s.FailSenders(nil)
	s.pass(reserveTime)
	require.Equal(t, []string{"sent 1"}, s.history(id))
}

func TestATickIsSkippedWhileTheLastRunIsOpen(t *testing.T) {
	t.Parallel()
	s := start(t)
	id := s.create(everyMinute("Often", ""))
	for range 3 {
		s.pass(time.Minute)
	}
	require.Empty(t, s.Complete(s.Coder, s.lastTask()))
	s.pass(time.Minute)
	require.Equal(t, []string{"sent 1", "skipped 2", "sent 1"}, s.history(id))
	require.Empty(t, s.notifications(), "a routine result tells nobody")
	require.Equal(t, []string{"schedule.created"}, s.Texts("select action from tasks.audit_entries"))
}

func TestOpenRunsAndTheHistoryHaveLimits(t *testing.T) {
	t.Parallel()
	s := start(t)
	id := s.create(everyMinute("Often", allowOverlap))
	for range maxOpenRuns + 2 {
		s.pass(time.Minute)
	}
	require.Equal(t, maxOpenRuns, s.Count("tasks.tasks"))
	require.Len(t, s.history(id), keptRuns)
	_, err := s.server.RunSchedule(s.as(s.maker), &tasksv1.RunScheduleRequest{Id: id})
	require.Equal(t, "too_many_open_runs", tasktest.Code(err))

	s.Exec("delete from tasks.tasks")
	s.pass(time.Minute)
	require.Equal(t, keptRuns, s.Count("tasks.schedule_runs"))
}

func TestARefusedTickTellsTheSenderOnce(t *testing.T) {
	t.Parallel()
	s := start(t)
	reviewer := s.AddPerson("reviewer")
	req := everyMinute("Often", "")
	req.Task.To = reviewer.Name
	id := s.create(req)
	s.RemovePerson(reviewer)
	for range 3 {
		s.pass(quietTime)
	}
	require.Equal(t, []string{"refused 3"}, s.history(id))
	require.Equal(t, "Its task was refused: No such member.", s.get(id).GetSchedule().GetProblem())
	require.Equal(t, []string{"message"}, s.notifications())
	require.Equal(t, []string{s.maker.ID}, s.Texts("select to_agent_id from tasks.messages"))

	s.AddPerson("reviewer")
	s.pass(time.Minute)
	require.Empty(t, s.get(id).GetSchedule().GetProblem())
}

func TestTasksThatFailOrStallTellTheSenderOnceADayAtMost(t *testing.T) {
	t.Parallel()
	s := start(t)
	req := everyMinute("Often", "")
	req.Task.DeadlineSeconds = new(int32(3600))
	id := s.create(req)
	sweepAfter := func(duration time.Duration) {
		s.Advance(duration)
		_, err := sweep.Sweeper{Writer: s.Writer}.Once(t.Context())
		require.NoError(t, err)
		s.pass(0)
	}
	problem := func() string { return s.get(id).GetSchedule().GetProblem() }

	s.pass(time.Minute)
	sweepAfter(31 * time.Minute)
	require.Equal(t, "Its task has stalled.", problem())
	sweepAfter(30 * time.Minute)
	require.Equal(t, "Its task has failed, with the code expired.", problem())
	require.Empty(t, s.Complete(s.Coder, s.lastTask()))
	s.pass(time.Minute)
	require.Empty(t, problem())
	sweepAfter(time.Hour)
	require.NotEmpty(t, problem())
	require.Equal(t, []string{"message"}, s.notifications())

	sweepAfter(quietTime)
	require.Equal(t, []string{"message", "message"}, s.notifications())
}

func TestASlowWorkspaceDelaysNoOther(t *testing.T) {
	t.Parallel()
	s := start(t)
	for i := range 2 * workers {
		s.create(everyMinute(strconv.Itoa(i), ""))
	}
	other := s.create(everyMinute("Other", ""))
	s.Exec("update tasks.schedules set workspace_id = $1 where id = $2", ids.New(), other)

	// No tick of the first workspace can record its run while this lock is held.
	s.Exec(`create function dawdle() returns trigger language plpgsql as
		$$ begin perform pg_advisory_xact_lock_shared(99); return new; end $$`)
	s.Exec(`create trigger dawdle before insert on tasks.schedule_runs for each row
		when (new.schedule_id <> '` + other + `') execute function dawdle()`)
	holder, err := s.Pool().Begin(t.Context())
	require.NoError(t, err)
	_, err = holder.Exec(t.Context(), "select pg_advisory_xact_lock(99)")
	require.NoError(t, err)

	s.Advance(time.Minute)
	ticker := s.server.newTicker()
	require.NoError(t, ticker.startDue(t.Context()))
	assert.Eventually(t, func() bool { return s.Count("tasks.tasks") == 1 }, time.Minute, 5*time.Millisecond)
	require.NoError(t, holder.Rollback(t.Context()))
	ticker.running.Wait()
	require.Equal(t, 2*workers+1, s.Count("tasks.tasks"))
}
