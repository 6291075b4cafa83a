package faults

import (
	"fmt"
	"slices"
	"time"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	workerCount = 3
	// claimPause is the rest between two tries at a task that is not free.
	claimPause = 400 * time.Millisecond

	twoHolders = "a task had two holders at once"
)

var poolKind = kind{
	name:   "pool",
	weight: 8,
	isSlow: true,
	play:   func(p *play) { playPool(p, false) },
	damage: []damage{{
		name: "a lease ends sooner than its holder was told",
		during: `create function tasks.damage_$number() returns trigger language plpgsql as $$ begin
				new.lease_until = new.created_at; return new;
			end $$;
			create trigger damage_$number before update on tasks.tasks for each row
				when (new.title = $title and new.lapses = 0 and new.lease_until is not null)
				execute function tasks.damage_$number()`,
		want: []string{twoHolders},
	}, {
		name:  "an acknowledged claim is lost",
		after: "delete from tasks.events where kind = 'claimed' and task_id in ($tasks)",
		want:  []string{"an acknowledged claim was lost"},
	}},
}

var lapseKind = kind{
	name:   "pool, with a lapse",
	weight: 5,
	isSlow: true,
	play:   func(p *play) { playPool(p, true) },
	damage: []damage{{
		name:  "the task is claimed again without a lapse",
		after: "delete from tasks.events where kind = 'lapsed' and task_id in ($tasks)",
		want:  []string{twoHolders, "the lapses were miscounted"},
	}, {
		name:  "the former holder's result is stored",
		after: `update tasks.tasks set result = '{"number":-$number}' where title = $title`,
		want:  []string{"an acknowledged result was lost", "a stale lease was accepted"},
	}},
}

func (m *team) fillPool(hook *receiver) {
	for i := range workerCount {
		worker := m.register(fmt.Sprint("Worker", i), hook)
		m.owner.API("PUT /agents/"+worker.ID+"/pools", rt.JSON{"pools": []string{"workers"}}).OK()
		m.workers = append(m.workers, worker)
	}
}

// lease is a claim that the relay has granted.
type lease struct {
	id     string
	holder *rt.Agent
	// It ran for certain from when its reply arrived. The clients and the relay have one clock.
	from, until time.Time
}

func (l lease) argument() string { return fmt.Sprintf(`,"lease_id":%q`, l.id) }

// claim tries to take a task. The lease has no id if the claim was refused.
func (p *play) claim(by *rt.Agent, task *toldTask, seconds int) (lease, reply) {
	arguments := fmt.Sprintf(`{"id":%q,"lease_seconds":%d}`, task.id, seconds)
	claimed := p.tool(*by, "claim_task", arguments, "already_claimed", "lease_lost", "task_closed")
	until := claimed.Get("task.lease_expires_at").Time()
	return lease{id: claimed.Get("lease_id").Str, holder: by, from: claimed.at, until: until}, claimed
}

// playPool has the workers race for a task until it is closed. With lapses, a first holder lets its lease run out, and
// then answers with it. Any other lease may lapse too, such as one whose reply was lost.
func playPool(p *play, lapses bool) {
	task := p.send(p.sender, "pool:workers", "")
	var granted []lease
	var stale lease
	if lapses {
		stale, _ = p.claim(&p.workers[0], task, 1)
		granted = append(granted, stale)
		p.rest(time.Until(stale.until) + time.Millisecond)
	}
	for p.goesOn() && len(task.closings) == 0 {
		won := rt.Together(workerCount, func(i int) lease {
			claimed, _ := p.claim(&p.workers[i], task, p.load.leaseSeconds)
			return claimed
		})
		won = slices.DeleteFunc(won, isRefused)
		granted = append(granted, won...)
		if stale.id != "" {
			p.complete(*stale.holder, task, -p.number, stale.argument(), "lease_lost", "task_closed")
			stale = lease{}
		}
		for _, held := range won {
			p.complete(*held.holder, task, p.number, held.argument(), "lease_lost", "task_closed")
		}
		if len(won) == 0 {
			if p.isClosed(task) {
				break
			}
			p.rest(claimPause)
		}
	}
	granted = slices.DeleteFunc(granted, isRefused)
	p.verify = func(v *verdict) { verifyPool(v, granted) }
}

func isRefused(claimed lease) bool { return claimed.id == "" }

func (p *play) isClosed(task *toldTask) bool {
	status := p.tool(p.sender, "get_task", fmt.Sprintf(`{"id":%q}`, task.id)).Get("task.status").Str
	return status == "done" || status == "failed"
}

func verifyPool(v *verdict, granted []lease) {
	task := v.stored[0]
	for i, later := range granted {
		for _, earlier := range granted[:i] {
			if later.from.Before(earlier.until) && earlier.from.Before(later.until) {
				v.complain(twoHolders)
			}
		}
	}
	v.checkHolding(task, len(granted))
	if task.Content == resultOf(-v.number) {
		v.complain("a stale lease was accepted")
	}
	if task.Status == "failed" && (task.FailCode != "expired" || task.Lapses != 3) {
		v.complain("a pool's task failed before its third lapse")
	}

	// Each time that it is on offer, the members may be woken one after another.
	v.checkWakes(owed{reason: "task", least: 1, most: workerCount * (1 + task.Lapses)}, task)
	v.checkWakes(task.closingWake(), task)
	if task.Status == "failed" {
		v.checkWakes(once("cancelled", task.To), task)
	}
}

// checkHolding requires the timeline to have each granted claim, and a lapse between any two.
func (v *verdict) checkHolding(task storedTask, granted int) {
	counts := map[string]int{}
	for i, event := range task.Holding {
		counts[event]++
		if i > 0 && event == "claimed" && task.Holding[i-1] == "claimed" {
			v.complain(twoHolders)
		}
	}
	if counts["claimed"] < granted {
		v.complain("an acknowledged claim was lost")
	}
	if counts["lapsed"] != task.Lapses {
		v.complain("the lapses were miscounted")
	}
}
