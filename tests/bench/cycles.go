package main

import (
	"crypto/rand"
	"sync/atomic"
	"time"
)

// warmUp opens connections and prepares statements before anything is measured.
const warmUp = 2 * time.Second

// cycleFunc takes one task through its send, its answer and both wakes. It returns the time until the first wake.
type cycleFunc func(sender, recipient *agent) time.Duration

// cycle is the bare cycle, in which nobody reads the task.
func cycle(sender, recipient *agent) time.Duration {
	began := time.Now()
	id := sender.send(recipient, resultSchema)
	woken := recipient.awaitWake(id)
	recipient.complete(id, `{"answer":"ok"}`)
	sender.awaitWake(id)
	return woken.Sub(began)
}

// fullCycle is what careful agents do: the send has an idempotency key, and each side reads the task when it is woken.
func fullCycle(sender, recipient *agent) time.Duration {
	began := time.Now()
	id := sender.sendWith(recipient, `"result_schema":`+resultSchema+`,"idempotency_key":"`+rand.Text()+`"`)
	woken := recipient.awaitWake(id)
	recipient.read(id, "open")
	recipient.complete(id, `{"answer":"ok"}`)
	sender.awaitWake(id)
	sender.read(id, "done")
	return woken.Sub(began)
}

// workload is agents who repeat a cycle on one relay.
type workload struct {
	bench  *bench
	relay  relay
	agents []*agent
	cycle  cycleFunc
	// turns counts each worker's cycles, so that a run goes on with the pairs that the last one did not reach.
	turns []int
}

// newWorkload returns a workload that has warmed up.
func (b *bench) newWorkload(r relay, agents []*agent, cycle cycleFunc) *workload {
	w := &workload{bench: b, relay: r, agents: agents, cycle: cycle, turns: make([]int, *pairs)}
	w.cyclesPerSecond(warmUp)
	b.clearUp(r)
	return w
}

// cyclesPerSecond keeps -pairs workers busy for span. Each takes the pairs of agents that are its own in turn.
func (w *workload) cyclesPerSecond(span time.Duration) float64 {
	workers := *pairs
	pairsPerWorker := len(w.agents) / 2 / workers
	var cycles atomic.Int64
	began := time.Now()
	w.bench.together(workers, workers, func(worker int) {
		for time.Since(began) < span {
			pair := worker + workers*(w.turns[worker]%pairsPerWorker)
			w.cycle(w.agents[2*pair], w.agents[2*pair+1])
			w.turns[worker]++
			cycles.Add(1)
		}
	})
	return float64(cycles.Load()) / time.Since(began).Seconds()
}

// measure keeps the agents at work for -duration.
func (w *workload) measure() measurement {
	b := w.bench
	before := b.cpu(w.relay)
	rate := w.cyclesPerSecond(*duration)
	used := b.cpu(w.relay).since(before)
	b.clearUp(w.relay)
	return measurement{rate: rate, cpu: cpuPerCycle{
		relay:    millisPerCycle(used.relay, rate),
		postgres: millisPerCycle(used.machine-used.relay-used.load, rate),
		load:     millisPerCycle(used.load, rate),
	}}
}

// clearUp does at once the work that Postgres would otherwise do during another's run.
func (b *bench) clearUp(r relay) {
	for _, sql := range []string{"vacuum analyze", "checkpoint"} {
		_, err := r.db.Exec(b.ctx, sql)
		b.check(err)
	}
}
