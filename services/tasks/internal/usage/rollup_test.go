package usage

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/services/tasks/internal/purge"
	"github.com/replyslip-go/replyslip/services/tasks/internal/rollup"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store/storetest"
)

// plainStatistics counts from the rows alone, as release 0.1.0 does.
const plainStatistics = `
	with sends as (
		select created_at, 'tasks_created' as counter,
			from_workspace_id, from_agent_id, from_name, to_workspace_id, to_agent_id, to_name
		from tasks.tasks
		union all
		select created_at, 'messages_sent', workspace_id, from_agent_id, from_name, workspace_id, to_agent_id, to_name
		from tasks.messages
	), events as (
		select created_at as at, counter, from_workspace_id as workspace_id, null::uuid as agent_id from sends
		union all
		select completed_at, case status when 'done' then 'tasks_completed' else 'tasks_failed' end,
			from_workspace_id, null
		from tasks.tasks
		union all
		select created_at, 'active_agents', from_workspace_id, from_agent_id from sends
		where from_name not like 'person:%'
		union all
		select created_at, 'active_agents', to_workspace_id, to_agent_id from sends
		where to_name not like 'person:%' and to_agent_id <> $2
	), dated as (
		select to_char(at at time zone 'utc', 'YYYY-MM-DD') as date, counter, agent_id from events
		where at >= $1 and workspace_id <> $2
	)
	select concat_ws(' ', date, counter, count(*)) from dated where agent_id is null group by date, counter
	union all
	select concat_ws(' ', coalesce(date, ''), 'active_agents', count(distinct agent_id)) from dated
	where agent_id is not null group by rollup (date)`

const plainOverview = `
	select concat_ws(' ', to_char(created_at at time zone 'utc', $4),
		count(*) filter (where status = 'done'), count(*) filter (where status = 'failed'),
		count(*) filter (where status in ('open', 'needs_info')))
	from tasks.tasks where $1 in (from_workspace_id, to_workspace_id) and created_at >= $2 and created_at < $3
	group by to_char(created_at at time zone 'utc', $4)`

// rollupScene is a scene with a clock that moves, and a replica that rolls up.
type rollupScene struct {
	scene
	t       *testing.T
	now     *time.Time
	replica *rollup.Counter
}

func newRollupScene(t *testing.T) rollupScene {
	t.Helper()
	s := rollupScene{scene: newScene(t), t: t, now: new(noon)}
	s.Now = func() time.Time { return *s.now }
	s.server.Host = s.Host
	s.replica = s.newReplica(0)
	// The offset of this zone is no whole number of hours.
	s.Exec("alter database " + s.Pool().Config().ConnConfig.Database + " set timezone = 'Asia/Kathmandu'")
	s.Pool().Reset()
	return s
}

func (s rollupScene) newReplica(ahead time.Duration) *rollup.Counter {
	host := s.Host
	host.Now = func() time.Time { return s.now.Add(ahead) }
	return rollup.New(host, s.Store, prometheus.NewRegistry())
}

func (s rollupScene) advance(span time.Duration) { *s.now = s.now.Add(span) }

func (s rollupScene) catchUp() { require.NoError(s.t, s.replica.CatchUp(s.t.Context())) }

// rolledUpTasks returns how many tasks are in the counters, and are no longer read.
func (s rollupScene) rolledUpTasks() string {
	return s.Texts("select coalesce(sum(count), 0) from tasks.activity_counts where counter = 'tasks_created'")[0]
}

func (s rollupScene) requirePlainCounts() {
	s.t.Helper()
	since := s.now.Truncate(day).Add(-2 * day)
	res, err := s.server.CountActivity(s.t.Context(), &tasksv1.CountActivityRequest{Since: timestamppb.New(since)})
	require.NoError(s.t, err)
	var counts []string
	for _, count := range res.GetCounts() {
		counts = append(counts, fmt.Sprint(count.GetDate(), " ", count.GetCounter(), " ", count.GetCount()))
	}
	require.ElementsMatch(s.t, s.Texts(plainStatistics, since, ids.Nil), counts)

	s.requirePlainOverview(s.planner.WorkspaceID, "24h", "YYYY-MM-DD HH24")
	s.requirePlainOverview(s.guest.WorkspaceID, "7d", "YYYY-MM-DD 00")
}

func (s rollupScene) requirePlainOverview(workspaceID, rangeName, periodFormat string) {
	s.t.Helper()
	ctx := inWorkspace(s.t.Context(), workspaceID)
	res, err := s.server.GetActivity(ctx, &tasksv1.GetActivityRequest{Range: rangeName})
	require.NoError(s.t, err)
	var periods []string
	for _, p := range res.GetPeriods() {
		if p.GetDone() != 0 || p.GetFailed() != 0 || p.GetUnfinished() != 0 {
			start := p.GetStart().AsTime().Format("2006-01-02 15")
			periods = append(periods, fmt.Sprintf("%s %d %d %d", start, p.GetDone(), p.GetFailed(), p.GetUnfinished()))
		}
	}
	bounds := chartRanges[rangeName].bounds(*s.now)
	want := s.Texts(plainOverview, workspaceID, bounds[0], bounds[len(bounds)-1], periodFormat)
	require.ElementsMatch(s.t, want, periods)
}

// The writes are plain SQL, since the counts must hold for those of any release.
func TestTheCountersEqualAPlainCountAfterAnySeriesOfWrites(t *testing.T) {
	t.Parallel()
	s := newRollupScene(t)
	random := rand.New(rand.NewPCG(19, 1))
	person := storetest.NewAgent(s.planner.WorkspaceID, "person:owner")
	pool := storetest.Agent{ID: ids.Nil, WorkspaceID: s.planner.WorkspaceID, Name: "pool:builders"}
	pick := func(agents ...storetest.Agent) storetest.Agent { return agents[random.IntN(len(agents))] }
	var taskIDs []string
	send := func() {
		from := pick(s.planner, s.guest, person, storetest.NewAgent(s.planner.WorkspaceID, "Newcomer"))
		to := pick(s.coder, s.guest, person, pool)
		// A send may commit a while after it has read the clock.
		sentAt := s.now.Add(-time.Duration(random.IntN(100)) * time.Second)
		taskIDs = append(taskIDs, s.AddTask(from, to, columns{"created_at": sentAt}))
		s.AddMessage(from, s.coder, columns{"task_id": taskIDs[len(taskIDs)-1], "position": 1})
	}
	onSome := func(sql string, args ...any) func() {
		return func() {
			chosen := []string{taskIDs[random.IntN(len(taskIDs))], taskIDs[random.IntN(len(taskIDs))]}
			s.Exec(sql+" and id = any($1)", append([]any{chosen}, args...)...)
		}
	}
	const closeTask = "update tasks.tasks set status = $2, completed_at = $3 where completed_at is null"
	steps := []func(){
		send, send, s.catchUp, s.catchUp,
		func() { s.AddMessage(pick(s.planner, person), pick(s.coder, person)) },
		func() { s.advance(time.Duration(random.IntN(5)) * time.Minute) },
		func() { s.advance(time.Duration(random.IntN(12)) * time.Hour) },
		onSome(closeTask, "done", s.now), onSome(closeTask, "done", s.now), onSome(closeTask, "failed", s.now),
		onSome("update tasks.tasks set status = 'needs_info' where status = 'open'"),
		onSome("update tasks.tasks set to_agent_id = $2 where to_name like 'pool:%' and status = 'open'", ids.New()),
		onSome("update tasks.tasks set from_workspace_id = $2, from_agent_id = $2 where share_id is not null", ids.Nil),
		onSome("update tasks.tasks set to_workspace_id = $2, to_agent_id = $2 where share_id is not null", ids.Nil),
		onSome("delete from tasks.tasks where true"),
		func() { s.Exec("delete from tasks.messages where created_at < $1", s.now.Add(-day)) },
	}

	for range 20 {
		send()
	}
	for range 250 {
		steps[random.IntN(len(steps))]()
		s.requirePlainCounts()
	}
	require.NotEqual(t, "0", s.rolledUpTasks())
}

// addHistory stores tasks that are a second apart, and were all done long ago.
func (s rollupScene) addHistory(count int) {
	s.Exec(`insert into tasks.tasks (
			id, anchor_id, from_workspace_id, to_workspace_id, from_agent_id, to_agent_id, from_name, to_name,
			title, description, result_schema, assert_formats, status,
			created_at, updated_at, quiet_since, completed_at)
		select id, id, $1, $1, $2, $3, 'Planner', 'Coder', '', '', '{}', false, 'done', at, at, at, at
		from generate_series(1, $4) as n, lateral (select $5::timestamptz - n * interval '1 s' as at) as sent,
			to_hex((extract(epoch from at) * 1000)::bigint) as millis,
			lateral (select rpad(lpad(millis, 12, '0'), 32, '0')::uuid as id) as made`,
		s.planner.WorkspaceID, s.planner.ID, s.coder.ID, count, s.now.Add(-time.Hour))
}

func TestReplicasCatchUpTogetherWhileTasksAreDeleted(t *testing.T) {
	t.Parallel()
	s := newRollupScene(t)
	s.addHistory(11_000)
	s.requirePlainCounts()

	var work sync.WaitGroup
	for range 2 {
		work.Go(func() { assert.NoError(t, s.newReplica(0).CatchUp(t.Context())) })
	}
	for range 10 {
		s.Exec("delete from tasks.tasks where id in (select id from tasks.tasks order by md5(id::text) limit 100)")
	}
	work.Wait()
	s.requirePlainCounts()
	s.catchUp()
	require.Equal(t, "10000", s.rolledUpTasks())
}

func TestTheRollupWaitsForADeletionThatHasNotCommitted(t *testing.T) {
	t.Parallel()
	s := newRollupScene(t)
	s.addHistory(2)
	deletion, err := s.Pool().Begin(t.Context())
	require.NoError(t, err)
	defer deletion.Rollback(context.WithoutCancel(t.Context())) //nolint:errcheck // It has committed by then.
	_, err = deletion.Exec(t.Context(), "delete from tasks.tasks")
	require.NoError(t, err)

	ended := make(chan error, 1)
	go func() { ended <- s.replica.CatchUp(t.Context()) }()
	const waiting = "select pid from pg_stat_activity where datname = current_database() and wait_event = 'advisory'"
	for len(ended) == 0 && len(s.Texts(waiting)) == 0 {
		continue
	}
	require.NoError(t, deletion.Commit(t.Context()))
	require.NoError(t, <-ended)
	s.requirePlainCounts()
}

func TestTheRollupStaysBehindAWriteThatHasNotCommitted(t *testing.T) {
	t.Parallel()
	s := newRollupScene(t)
	write, err := s.Pool().Begin(t.Context())
	require.NoError(t, err)
	defer write.Rollback(context.WithoutCancel(t.Context())) //nolint:errcheck // It has changed nothing.
	_, err = write.Exec(t.Context(), "insert into tasks.tasks select * from tasks.tasks")
	require.NoError(t, err)
	var began time.Time
	require.NoError(t, write.QueryRow(t.Context(), "select now()").Scan(&began))

	earliest, err := s.Store.GetEarliestClock(t.Context())
	require.NoError(t, err)
	require.Equal(t, began, earliest)
}

func TestAReplicaWithASlowClockHasTheOthersWaitForIt(t *testing.T) {
	t.Parallel()
	s := newRollupScene(t)
	s.addHistory(3)
	s.catchUp()
	require.Equal(t, "3", s.rolledUpTasks())

	const behind = 2 * time.Hour
	sendSlowly := func() { s.AddTask(s.planner, s.coder, columns{"created_at": s.now.Add(-behind)}) }
	sendSlowly()
	require.NoError(t, s.newReplica(-behind).CatchUp(t.Context()))
	s.requirePlainCounts()

	s.catchUp()
	sendSlowly()
	s.requirePlainCounts()

	s.Exec("update tasks.slow_clocks set seen_at = seen_at - interval '11 minutes'")
	s.catchUp()
	require.Equal(t, "3", s.rolledUpTasks(), "a replica that has stopped holds nobody back")
}

func TestAClockThatIsAheadOfTheDatabasesCountsNothingEarly(t *testing.T) {
	t.Parallel()
	s := newRollupScene(t)
	*s.now = time.Now().Add(day)
	s.addHistory(3)
	s.catchUp()
	require.Equal(t, "0", s.rolledUpTasks())
}

func TestTheDailyCheckFindsARowFromThePast(t *testing.T) {
	t.Parallel()
	s := newRollupScene(t)
	s.addHistory(3)
	s.catchUp()
	s.AddTask(s.planner, s.coder, columns{"created_at": s.now.Add(-2 * time.Hour)})

	s.Exec("update tasks.rollup set checked_at = checked_at - interval '25 hours'")
	s.catchUp()
	s.requirePlainCounts()
	require.Equal(t, "3", s.rolledUpTasks())
}

func TestADeletedWorkspaceLeavesNoCounter(t *testing.T) {
	t.Parallel()
	s := newRollupScene(t)
	s.AddTask(s.guest, s.coder, storetest.DoneAt(noon))
	s.AddTask(s.guest, s.guest)
	s.AddMessage(s.guest, s.guest)
	s.advance(time.Hour)
	s.catchUp()
	s.Exec("update tasks.tasks set status = 'failed', completed_at = $1 where status = 'open'", s.now)

	require.NoError(t, purge.Workspace{Writer: s.Writer, ID: s.guest.WorkspaceID}.DeleteAll(t.Context()))
	s.requirePlainCounts()
	require.Empty(t, s.Texts(`
		select workspace_id from tasks.activity where workspace_id = $1
		union all select workspace_id from tasks.uncounted_tasks`, s.guest.WorkspaceID))
}
