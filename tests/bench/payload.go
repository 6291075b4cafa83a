package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/pkg/rpc"
)

const listSchema = `{"type":"array","items":{"type":"object","required":["id","text"],` +
	`"properties":{"id":{"type":"integer"},"text":{"type":"string"}}}}`

// resultCost is what it takes to complete one task.
type resultCost struct {
	millis float64
	// relayMillis is processor time.
	relayMillis float64
	megabytes   float64
}

// payload compares what a large result costs in the first release and in this build.
func (b *bench) payload() {
	builds := b.builds()
	measures := rpc.Map(builds, b.resultMeasure)
	for _, bytes := range []int{100 << 10, 1 << 20} {
		result := listOfSize(bytes)
		costs := inTurn(
			func() resultCost { return measures[0](result) },
			func() resultCost { return measures[1](result) },
		)
		times := make([][]float64, len(builds))
		for i, v := range builds {
			times[i] = rpc.Map(costs[i], func(c resultCost) float64 { return c.millis })
			relayTimes := rpc.Map(costs[i], func(c resultCost) float64 { return c.relayMillis })
			memory := rpc.Map(costs[i], func(c resultCost) float64 { return c.megabytes })
			report("%d KiB, %s: %.1f ms, %.1f ms of the relay's CPU, %.1f MB allocated",
				bytes>>10, v.name, median(times[i]), median(relayTimes), median(memory))
		}
		report("%d KiB: %s of the time of %s", bytes>>10, ratios(times[1], times[0]), builds[0].name)
	}
}

// resultMeasure starts a build, and returns a function that completes some tasks on it with one result.
func (b *bench) resultMeasure(v build) func(result string) resultCost {
	const repeat = 15
	r := v.serve()
	agents := b.newAgents(r, 1, 2, nil)
	sender, recipient := agents[0], agents[1]
	// This compiles the schema before anything is timed.
	recipient.complete(sender.send(recipient, listSchema), "[]")

	return func(result string) resultCost {
		b.clearUp(r)
		allocatedBefore := b.allocatedMegabytes(r)
		cpuBefore := b.cpu(r)
		spans := make([]time.Duration, repeat)
		for i := range spans {
			spans[i] = recipient.timeCompletion(sender.send(recipient, listSchema), result)
		}
		cost := resultCost{
			millis:      millis(median(spans)),
			relayMillis: b.cpu(r).since(cpuBefore).relay * 1000 / repeat,
			megabytes:   (b.allocatedMegabytes(r) - allocatedBefore) / repeat,
		}
		if v.binDir == b.dir && *profile != "" && len(result) > 1<<19 {
			b.profileResults(r, func() { recipient.complete(sender.send(recipient, listSchema), result) })
		}
		return cost
	}
}

// timeCompletion returns the time from sending complete_task until its reply is whole.
// It leaves out the load's own encoding and parsing, which are not small at this size.
func (a *agent) timeCompletion(taskID, result string) time.Duration {
	header := http.Header{"Authorization": {"Bearer " + a.key}}
	body := fmt.Sprintf(toolCall, "complete_task", `{"id":"`+taskID+`","result":`+result+`}`)
	began := time.Now()
	_, text := a.fetch(http.MethodPost, a.url+"/api/mcp", header, body)
	took := time.Since(began)

	reply := gjson.Get(text, "result.content.0.text").Str
	if gjson.Get(reply, "task.result").Raw != result {
		a.check(fmt.Errorf("complete_task did not return its result: %.300s", text))
	}
	return took
}

// profileResults saves the profiles of CPU and of allocations, while it repeats complete.
func (b *bench) profileResults(r relay, complete func()) {
	b.profiled(r, "payload", func() {
		for began := time.Now(); time.Since(began) < *duration; {
			complete()
		}
	})
	_, samples := b.fetch(http.MethodGet, r.private+"/debug/pprof/heap", http.Header{}, "")
	b.check(os.WriteFile(filepath.Join(*profile, "payload-allocations.prof"), []byte(samples), 0o644))
}

// listOfSize returns a result for listSchema that is just below this size. Its texts are hashes, which compress badly.
func listOfSize(bytes int) string {
	var items []string
	size := 0
	for i := 0; size < bytes-100; i++ {
		item := fmt.Sprintf(`{"id":%d,"text":"%x"}`, i, sha256.Sum256([]byte{byte(i), byte(i >> 8)}))
		items = append(items, item)
		size += len(item) + len(",")
	}
	return "[" + strings.Join(items, ",") + "]"
}
