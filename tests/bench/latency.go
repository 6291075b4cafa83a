package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fresh"
	"github.com/replyslip-go/replyslip/tests/proc"
)

// pace is how many cycles are timed, and the rest before each.
type pace struct {
	cycles int
	gap    time.Duration
}

var (
	// cold lets auth's answers run out, so each cycle asks for them all.
	cold = pace{cycles: 60, gap: fresh.Lifetime + 50*time.Millisecond}
	// warm reuses them.
	warm = pace{cycles: 400, gap: 20 * time.Millisecond}
)

// timed is one contender in a comparison of latencies.
type timed struct {
	name    string
	measure func() time.Duration
}

// sampleCold reports the spread of what measure returns.
func (b *bench) sampleCold(what string, measure func() time.Duration) {
	b.sampleInTurn(cold, timed{name: what, measure: measure})
}

// sampleInTurn has the contenders take turns, cycle by cycle. Each rests for the whole gap, while the others run.
// It reports and returns each one's spans.
func (b *bench) sampleInTurn(at pace, contenders ...timed) [][]time.Duration {
	// The first calls open connections and prepare statements.
	for range 20 {
		for _, contender := range contenders {
			contender.measure()
		}
	}
	spans := make([][]time.Duration, len(contenders))
	for range at.cycles {
		for i, contender := range contenders {
			b.rest(at.gap / time.Duration(len(contenders)))
			spans[i] = append(spans[i], contender.measure())
		}
	}
	for i, contender := range contenders {
		report("%s, %v apart: p50 %.2f ms, p99 %.2f ms",
			contender.name, at.gap, millis(median(spans[i])), millis(quantile(spans[i], 0.99)))
	}
	return spans
}

// wakeLatency compares how soon the contenders' webhooks arrive. The first is this build.
func (b *bench) wakeLatency(contenders ...timed) {
	for _, at := range []pace{warm, cold} {
		spans := b.sampleInTurn(at, contenders...)
		for i := 1; i < len(contenders); i++ {
			ratio := millis(median(spans[0])) / millis(median(spans[i]))
			report("%s against %s, %v apart: %.2f", contenders[0].name, contenders[i].name, at.gap, ratio)
		}
	}
}

// idleLatency times how soon a task reaches its recipient: by a webhook, by wait, and by a watcher.
func (b *bench) idleLatency() {
	builds := b.builds()
	released := b.newAgents(builds[0].serve(), 1, 2, nil)
	r := builds[1].serve()
	agents := b.newAgents(r, 1, 2, nil)
	sender, recipient := agents[0], agents[1]

	report("to the webhook")
	b.profiled(r, "webhook", func() {
		b.wakeLatency(
			timed{name: builds[1].name, measure: func() time.Duration { return cycle(sender, recipient) }},
			timed{name: builds[0].name, measure: func() time.Duration { return cycle(released[0], released[1]) }},
		)
	})

	recipient.deliver(`{"mode":"none"}`)
	b.sampleCold("to wait returning", func() time.Duration {
		return b.timeUntilHeard(sender, recipient, func() { recipient.call("wait", "{}") })
	})

	driverRuns := b.startWatcher(r, recipient)
	b.sampleCold("to the watcher's driver running", func() time.Duration {
		return b.timeUntilHeard(sender, recipient, func() { b.readByte(driverRuns) })
	})
}

// timeUntilHeard runs one cycle, and returns the time from its send until listen returned.
func (b *bench) timeUntilHeard(sender, recipient *agent, listen func()) time.Duration {
	var (
		id          string
		sent, heard time.Time
	)
	b.both(
		func() {
			listen()
			heard = time.Now()
		},
		func() {
			// The listener needs a moment to begin.
			b.rest(10 * time.Millisecond)
			sent = time.Now()
			id = sender.send(recipient, resultSchema)
		},
	)
	recipient.complete(id, `{"answer":"ok"}`)
	sender.awaitWake(id)
	return heard.Sub(sent)
}

func (b *bench) readByte(pipe *os.File) {
	b.check(pipe.SetReadDeadline(time.Now().Add(proc.Patience)))
	_, err := pipe.Read(make([]byte, 1))
	b.check(err)
}

// startWatcher returns a pipe to which the agent's driver, a shell, writes a byte for each wake.
func (b *bench) startWatcher(r relay, woken *agent) *os.File {
	path := filepath.Join(b.dir, "woken")
	b.check(syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	b.check(err)
	b.atEnd(func() { pipe.Close() })

	configDir := filepath.Join(b.dir, ".replyslip")
	commands := fmt.Appendf(nil, `{"bench":{"argv":["/bin/sh","-c","echo >$0",%q]}}`, path)
	b.check(os.MkdirAll(configDir, 0o700))
	b.check(os.WriteFile(filepath.Join(configDir, "commands.json"), commands, 0o600))
	woken.deliver(`{"mode":"local","driver":"command","target":"bench"}`)

	key := woken.api("POST /watcher-keys", `{"name":"Bench"}`).Get("watcher_key.secret").Str
	b.start(map[string]string{"REPLYSLIP_WATCHER_KEY": key}, b.binary("replyslip"), "watch", "--url", r.url)
	for !woken.api("GET /agents/"+woken.id, "").Get("agent.watcher_online").Bool() {
		b.rest(warm.gap)
	}
	return pipe
}
