package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// modelTickMinutes is short enough that one move of the clock can miss a tick, and must then catch up with one run.
const modelTickMinutes = 20

// modelSchedule sends Coder tasks that have no clock which could close them in the moment of a tick.
type modelSchedule struct {
	id      string
	overlap string
	nextAt  int
	sent    []*modelTask
}

func (r *modelRun) addSchedule() {
	overlap := oneOf(r.random, "skip", "skip", "allow", "")
	if overlap == "" {
		return
	}
	created := r.owner.API("POST /schedules", JSON{
		"name":     "often",
		"cron":     fmt.Sprintf("*/%d * * * *", modelTickMinutes),
		"timezone": "UTC",
		"overlap":  overlap,
		"task":     with(JSON{"priority": "high"}),
	}).OK()
	r.schedule = &modelSchedule{id: created.At("schedule.id"), overlap: overlap, nextAt: modelTickMinutes}
}

func awaitTicks(t *testing.T, relay *rt.Relay) {
	t.Helper()
	rt.Eventually(t, "the due schedules have ticked", func() bool {
		return rt.Query[bool](relay, "select not exists (select from tasks.schedules where next_at <= $1)", relay.Now())
	})
}

// tick returns the task that the schedule owes at this minute, or nil.
func (s *modelSchedule) tick(now int) *modelTask {
	if now < s.nextAt {
		return nil
	}
	s.nextAt = now - now%modelTickMinutes + modelTickMinutes
	lastIsUnfinished := len(s.sent) > 0 && s.sent[len(s.sent)-1].unfinished()
	if s.overlap == "skip" && lastIsUnfinished {
		return nil
	}
	task := &modelTask{from: person, to: "Coder", modelJob: modelJob{priority: "high"}}
	s.sent = append(s.sent, task)
	return task
}

// requireSameTicks requires exactly the tasks that the schedule owes, and lets the random steps go on with a new one.
func (r *modelRun) requireSameTicks() {
	if r.schedule == nil {
		return
	}
	owed := r.schedule.tick(r.now)
	ids := rt.Query[[]string](r.replica(0),
		"select array(select id::text from tasks.tasks where schedule_id = $1 order by created_at)", r.schedule.id)
	require.Len(r.t, ids, len(r.schedule.sent), "at minute %d of %+v", r.now, r.schedule)
	if owed != nil {
		owed.id = ids[len(ids)-1]
		r.add(owed)
	}
}
