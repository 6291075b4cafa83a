package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/replyslip-go/replyslip/pkg/rpc"
)

const (
	// neighbourRound is a webhook's timeout, so that each round sees every hanging attempt end once.
	neighbourRound = 5 * time.Second
	// quietInterval is the time between the starts of two quiet cycles.
	quietInterval = 10 * time.Millisecond
	quietPairs    = 10
)

// spread sums up one round's cycles, in milliseconds.
type spread struct{ p50, p99 float64 }

// badNeighbours times a quiet workspace's cycles alone and beside each kind of bad neighbour, in turn.
func (b *bench) badNeighbours() {
	r := b.serve()
	quiet := b.newAgents(r, 1, 2*quietPairs, nil)
	b.quietCycles(quiet, time.Second)
	explode := b.explosiveAnswers(r)
	besideHanging := b.hangingReceivers(r)

	round := func(profileName string, beside func(measure func())) func() spread {
		return func() (measured spread) {
			b.clearUp(r)
			beside(func() {
				b.profiled(r, profileName, func() { measured = b.quietCycles(quiet, neighbourRound) })
			})
			return measured
		}
	}
	spreads := inTurn(
		round("nobody", func(measure func()) { measure() }),
		round("explosive", func(measure func()) { b.during(8, explode, measure) }),
		round("hanging", besideHanging),
	)

	p99s := func(rounds []spread) []float64 { return rpc.Map(rounds, func(s spread) float64 { return s.p99 }) }
	for i, neighbour := range []string{"nobody", "8 callers of an explosive schema", "100 hanging receivers"} {
		p50s := rpc.Map(spreads[i], func(s spread) float64 { return s.p50 })
		report("beside %s: p50 %.1f ms, p99 %.1f ms, which is %s times as long",
			neighbour, median(p50s), median(p99s(spreads[i])), ratios(p99s(spreads[i]), p99s(spreads[0])))
	}
}

// quietCycles times whole cycles. The pairs take turns by the clock, and none waits for another.
// So a stall counts for every cycle that falls in it, and not just for one.
func (b *bench) quietCycles(agents []*agent, span time.Duration) spread {
	spans := make([]float64, span/quietInterval)
	began := time.Now()
	b.together(quietPairs, quietPairs, func(pair int) {
		for i := pair; i < len(spans); i += quietPairs {
			b.rest(time.Until(began.Add(time.Duration(i) * quietInterval)))
			spans[i] = millis(wholeCycle(agents[2*pair], agents[2*pair+1]))
		}
	})
	return spread{p50: median(spans), p99: quantile(spans, 0.99)}
}

// wholeCycle returns how long a cycle took, to its last wake.
func wholeCycle(sender, recipient *agent) time.Duration {
	began := time.Now()
	cycle(sender, recipient)
	return time.Since(began)
}

// explosiveAnswers returns a call that answers a task whose schema is too expensive to check.
func (b *bench) explosiveAnswers(r relay) func(int) {
	loud := b.newAgents(r, 1, 2, nil)
	id := loud[0].send(loud[1], explosiveSchema())
	return func(int) {
		reply, _ := loud[1].try("complete_task", `{"id":"`+id+`","result":{}}`)
		if reply.Get("error").Str != "validation_too_expensive" {
			b.check(fmt.Errorf("an explosive schema gave %.300s", reply.Raw))
		}
	}
}

// explosiveSchema doubles its work at each of 40 levels.
func explosiveSchema() string {
	var definitions strings.Builder
	for level := range 40 {
		fmt.Fprintf(&definitions, `"d%d":{"allOf":[{"$ref":"#/definitions/d%[2]d"},{"$ref":"#/definitions/d%[2]d"}]},`,
			level, level+1)
	}
	return `{"definitions":{` + definitions.String() + `"d40":{}},"allOf":[{"$ref":"#/definitions/d0"}]}`
}

// hangingReceivers makes 100 agents whose webhooks do not answer. The function that it returns builds a backlog for
// them, and adds to that while measure runs. It leaves nothing behind for the next round.
func (b *bench) hangingReceivers(r relay) func(measure func()) {
	// The receivers hang for as long as this context lasts.
	var trouble atomic.Pointer[context.Context]
	agents := b.newAgents(r, 1, 101, func(_ http.ResponseWriter, req *http.Request) {
		// A server notices that its caller has left only once it has read the body.
		_, _ = io.Copy(io.Discard, req.Body)
		select {
		case <-req.Context().Done():
		case <-(*trouble.Load()).Done():
		}
	})
	sender, hanging := agents[0], agents[1:]
	sendOneMore := func(int) {
		sender.send(hanging[rand.IntN(len(hanging))], resultSchema)
		b.rest(50 * time.Millisecond)
	}

	return func(measure func()) {
		ctx, answer := context.WithCancel(b.ctx)
		defer answer()
		trouble.Store(&ctx)
		b.together(8, 2000, func(i int) { sender.send(hanging[i%len(hanging)], resultSchema) })
		b.during(1, sendOneMore, measure)

		b.exec("delete from wakes.outbox")
		answer()
		// The dispatcher still has to put off the backlogs of the receivers that timed out.
		b.rest(2 * time.Second)
	}
}
