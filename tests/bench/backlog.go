package main

import (
	"fmt"
	"net/http"
	"time"
)

const (
	backlogWakes       = 100_000
	backlogConcurrency = "100"
)

// backlog times one dispatcher, and then three, on a full outbox whose receivers take 100 ms each.
func (b *bench) backlog() {
	r := b.current().fleetWith(map[string]string{"REPLYSLIP_WEBHOOK_CONCURRENCY": backlogConcurrency})
	slowReceiver := func(http.ResponseWriter, *http.Request) { time.Sleep(100 * time.Millisecond) }
	agents := b.newAgents(r, 100, 10, slowReceiver)

	one := b.drainBacklog(r, len(agents))
	for range 2 {
		added := b.start(r.settings, b.binary("replyslip-dispatcher"))
		b.await(added, `(listening)`)
		r.processes = append(r.processes, added)
	}
	three := b.drainBacklog(r, len(agents))

	delivered := b.count("select count(*) from wakes.history where status = 'delivered'")
	if delivered != 2*backlogWakes {
		b.check(fmt.Errorf("only %d wakes were delivered", delivered))
	}
	report("at a concurrency of %s each: one dispatcher %.0f wakes/s, three %.0f, %.2f times as fast",
		backlogConcurrency, one, three, three/one)
}

// drainBacklog fills the outbox, waits until it is empty, and returns the wakes per second.
func (b *bench) drainBacklog(r relay, agentCount int) float64 {
	b.exec(`insert into wakes.outbox (id, workspace_id, agent_id, reason, channel, due_at, created_at)
		select gen_random_uuid(), a.workspace_id, a.id, 'message', 'webhook', now() - random() * interval '1 min', now()
		from auth.agents a, generate_series(1, $1)`, backlogWakes/agentCount)

	began := time.Now()
	before := b.cpu(r)
	for b.count("select count(*) from (select from wakes.outbox order by due_at desc limit 1) as any_left") > 0 {
		b.rest(100 * time.Millisecond)
	}
	used := b.cpu(r).since(before)
	seconds := time.Since(began).Seconds()

	report("%.1f cores busy: services %.1f, receivers %.1f",
		used.machine/seconds, used.relay/seconds, used.load/seconds)
	return backlogWakes / seconds
}
