package faults

import (
	"fmt"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/pause"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// pollPause lets a watcher's wakes gather.
const pollPause = 100 * time.Millisecond

var watcherKind = kind{
	name:   "watcher",
	weight: 10,
	play:   playWatcher,
	damage: []damage{{
		name:   "the watcher never gets the wake",
		during: dropWakes("result"),
		want:   []string{"a result wake was never delivered"},
	}, {
		name:  "the acknowledgement is lost",
		after: "update wakes.history set status = 'failed' where reason = 'result' and task_id in ($tasks)",
		want:  []string{"a wake that its watcher acknowledged does not show as delivered"},
	}},
}

// startWatcher gives the team an agent in a terminal, whose watcher runs until the test ends.
func (l *load) startWatcher(m *team) {
	m.inTerminal = m.owner.Agent("Terminal")
	m.owner.Deliver(m.inTerminal, rt.JSON{"mode": "local", "driver": "tmux", "target": "Terminal"}).OK()
	key := m.owner.API("POST /watcher-keys", rt.JSON{"name": "Laptop"}).OK().At("watcher_key.secret")
	var watching sync.WaitGroup
	watching.Go(func() { l.watch(m.inTerminal.Name, key) })
	l.t.Cleanup(watching.Wait)
}

func (l *load) watch(agent, key string) {
	ctx := l.t.Context()
	acknowledged := map[string]bool{}
	for pause.For(ctx, pollPause) == nil {
		polled := l.call(ctx, routeRequest(bearer(key), "POST /watcher/poll?wait_seconds=1", ""))
		if !polled.ok() && ctx.Err() == nil {
			l.complain(problem{what: fmt.Sprintf("a watcher's poll was refused: %.500s", polled.body)})
		}
		wakes := polled.Get("wakes").Array()
		if len(wakes) == 0 {
			continue
		}
		for _, wake := range wakes {
			if acknowledged[wake.Get("id").Str] {
				l.complain(problem{task: wake.Get("task_id").Str, what: "a watcher was offered an acknowledged wake"})
			}
			l.inbox.add(agent, wake, true)
		}
		ids := polled.Get("wakes.#.id")
		acked := l.call(ctx, routeRequest(bearer(key), "POST /watcher/ack", `{"wake_ids":`+ids.Raw+"}"))
		// The relay passes over a wake that is locked, or whose fetch a crash has undone, and offers it again.
		isWhole := acked.ok() && acked.Get("acked").Int() == int64(len(wakes))
		for _, id := range ids.Array() {
			acknowledged[id.Str] = isWhole
		}
	}
}

// playWatcher has the agent in a terminal send a task, so that the result's wake goes to its watcher.
func playWatcher(p *play) {
	task := p.send(p.inTerminal, p.recipient.Name, "")
	p.complete(p.recipient, task, p.number, "")
	p.verify = verifyWatcher
}

func (c *checker) loadUndelivered() {
	c.undelivered = map[string]bool{}
	wakes := rowsOf[struct{ ID string }](c, "select id::text from wakes.history where status <> 'delivered'")
	for _, wake := range wakes {
		c.undelivered[wake.ID] = true
	}
}

func verifyWatcher(v *verdict) {
	task := v.stored[0]
	v.checkWakes(once("task", task.To), task)
	// Reading a task cancels its wake in a terminal, and a late attempt of the send reads it.
	if v.tasks[0].wasResent && !task.UnreadBySender {
		v.checkWakes(owed{reason: "result", agent: task.From, most: 1}, task)
		return
	}
	for _, wake := range v.unexplained[task.ID] {
		if v.undelivered[wake.id] {
			v.complain("a wake that its watcher acknowledged does not show as delivered")
		}
	}
	v.checkWakes(once("result", task.From), task)
}
