package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const usualSeedCount = 20

var (
	firstSeed = flag.Uint64("model-seed", 1, "the model test's first seed")
	seedCount = flag.Int("model-seeds", usualSeedCount, "how many seeds the model test runs, up to 100")
)

// clockMoves are the minutes that pass between rounds. They are the same for every seed, so one can be run alone.
var clockMoves = []int{5, 15, 1, 15, 40, 5, 15, 15, 1, 5, 40, 15}

// Each seed has a workspace on one relay. The seeds share the moves of its clock, which take most of the time.
func TestRandomStepsAndClockMovesMatchAModel(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	replica := twoReplicas(relay)
	met := map[string]bool{}
	runs := rt.Together(*seedCount, func(i int) *modelRun {
		run := &modelRun{t: t, seed: *firstSeed + uint64(i), replica: replica, met: met}
		run.setUp(relay)
		return run
	})

	relay.StopClock()
	// From a whole hour on, the model's minutes are those of a schedule.
	start := relay.Now().Truncate(time.Hour).Add(time.Hour)
	relay.Advance(start.Sub(relay.Now()))
	for _, run := range runs {
		run.start = start
	}
	forEachSeed(runs, (*modelRun).addSchedule)
	for _, minutes := range clockMoves {
		forEachSeed(runs, (*modelRun).takeSteps)
		relay.Pass(time.Duration(minutes) * time.Minute)
		for _, run := range runs {
			run.pass(minutes)
		}
		awaitTicks(t, relay)
		forEachSeed(runs, (*modelRun).requireSameTicks)
	}
	forEachSeed(runs, (*modelRun).takeSteps)
	forEachSeed(runs, (*modelRun).requireSameTasks)
	stored := storedWakes(relay)
	forEachSeed(runs, func(run *modelRun) { run.requireSameWakes(stored) })

	if *seedCount >= usualSeedCount {
		require.ElementsMatch(t, slices.Collect(maps.Keys(met)), []string{
			"", "not_found", "forbidden", "task_not_waiting",
			"task_closed", "result_schema_mismatch", "already_claimed", "lease_lost",
			"open", "needs_info", "done", "failed declined", "failed cancelled", "failed expired",
			"failed attempts_exhausted",
			"task", "question", "answer", "result", "failure", "cancelled", "reminder", "stalled", "group",
		}, "between them the seeds meet every refusal, end and wake")
	}
}

// forEachSeed names the seed at which the test stops, whichever check stops it.
func forEachSeed(runs []*modelRun, do func(*modelRun)) {
	var current *modelRun
	defer func() {
		if current != nil {
			current.t.Logf("seed %d failed at step %d; to run it alone, add: -model-seed %[1]d -model-seeds 1",
				current.seed, current.steps)
		}
	}()
	for _, current = range runs {
		do(current)
	}
	current = nil
}

// modelRun makes the same random calls in a workspace and on the model.
type modelRun struct {
	model
	t      *testing.T
	seed   uint64
	random *rand.Rand
	steps  int
	// start is the relay's time at the model's minute 0.
	start time.Time
	// schedule is nil for a seed that has none.
	schedule *modelSchedule

	owner   rt.Owner
	agents  map[string]rt.Agent
	replica func(int) *rt.Relay
	// met holds each kind of outcome that any seed has seen.
	met map[string]bool
}

func (r *modelRun) setUp(relay *rt.Relay) {
	r.random = rand.New(rand.NewPCG(r.seed, 0))
	r.owner = relay.SignIn(fmt.Sprint("seed", r.seed))
	r.agents = map[string]rt.Agent{}
	for _, name := range []string{"Planner", "Coder", "Tester"} {
		// The owner adds them, because registration has a rate limit.
		id := r.owner.API("POST /agents", JSON{"name": name}).OK().At("agent.id")
		key := r.owner.API("POST /agents/" + id + "/keys").OK().At("key.secret")
		r.agents[name] = rt.Agent{Caller: relay.Visitor().WithBearer(key), ID: id, Name: name}
		r.owner.Deliver(r.agents[name], inTmux(name)).OK()
	}
	for _, name := range modelPool {
		putPools(r.owner, r.agents[name], []string{"dev"}).OK()
	}
}

func oneOf[Choice any](random *rand.Rand, choices ...Choice) Choice {
	return choices[random.IntN(len(choices))]
}

// recentTask picks one of the last few tasks, so that each gets several calls.
func (r *modelRun) recentTask() *modelTask {
	return r.tasks[max(0, len(r.tasks)-1-r.random.IntN(6))]
}

func (r *modelRun) requireSameTasks() {
	for _, task := range r.tasks {
		r.requireSameTask(task)
		r.met[strings.TrimSpace(task.status+" "+task.failCode)] = true
	}
}

func (r *modelRun) requireSameTask(task *modelTask) {
	got := r.owner.API("GET /tasks/" + task.id)
	got.Has("task.result", cmp.Or(task.result, "null"))
	got.Has("task.answers.#", fmt.Sprint(task.answers))
	require.Equal(r.t, task.status, got.At("task.status"), "%+v", task)
	if task.raced {
		return
	}
	require.Equal(r.t, task.failCode, got.At("task.fail_code"), "%+v", task)
	if task.status == "done" && task.deadline > 0 {
		require.Less(r.t, got.At("task.completed_at"), got.At("task.deadline_at"))
	}

	require.EqualValues(r.t, task.attempt, got.Get("task.attempt").Int(), "attempt of %+v", task)
	require.Len(r.t, got.Strings("task.earlier_attempts.#.reason"), max(0, task.attempt-1), "%+v", task)
	if task.failCode == "declined" {
		require.Equal(r.t, task.retryable, got.Get("task.retryable").Bool(), "retryable of %+v", task)
	}
	if task.unfinished() {
		require.Equal(r.t, task.reported, got.At("progress.note") != "", "report of %+v", task)
	}
	if task.leaseRuns() {
		require.WithinDuration(r.t, r.timeOf(task.leaseEnd), got.Get("task.lease_expires_at").Time(), 0, "%+v", task)
	}
	if task.unfinished() && task.held() {
		earliest := r.start.Add(task.earliestReturn)
		require.WithinRange(r.t, got.Get("task.not_before").Time(), earliest, earliest.Add(task.jitter), "%+v", task)
	}
}

func (r *modelRun) timeOf(minute int) time.Time {
	return r.start.Add(time.Duration(minute) * time.Minute)
}

// storedWakes returns "agent reason" for every wake, by the id of its task.
func storedWakes(relay *rt.Relay) map[string][]string {
	return rt.Query[map[string][]string](relay, `
		select json_object_agg(task_id, listed) from (
			select task_id, json_agg(a.name || ' ' || reason) as listed
			from `+everyWake+` join auth.agents a on a.id = agent_id
			group by task_id
		) as by_task`)
}

// requireSameWakes requires exactly the wakes that the model owes.
func (r *modelRun) requireSameWakes(stored map[string][]string) {
	for _, task := range r.tasks {
		// A group's own wake may name any of its tasks, so they are compared together.
		together := []*modelTask{task}
		if task.group != nil {
			together = task.group.tasks
		}
		if slices.ContainsFunc(together, func(one *modelTask) bool { return one.raced }) {
			continue
		}
		var want, got []string
		for _, one := range together {
			want = append(want, one.wakes...)
			got = append(got, stored[one.id]...)
		}
		require.Equal(r.t, comparableWakes(task, want), comparableWakes(task, got), "%+v", task)

		for _, wake := range got {
			_, reason, _ := strings.Cut(wake, " ")
			r.met[reason] = true
		}
	}
}

// comparableWakes sorts a task's wakes, and hides which member of a pool got an offer, since the model cannot know.
func comparableWakes(task *modelTask, wakes []string) string {
	var listed []string
	for _, wake := range wakes {
		agent, reason, _ := strings.Cut(wake, " ")
		if task.pooled && agent != task.from && (reason == "task" || reason == "reminder") {
			agent = anyMember
		}
		listed = append(listed, agent+" "+reason)
	}
	slices.Sort(listed)
	return strings.Join(listed, ", ")
}
