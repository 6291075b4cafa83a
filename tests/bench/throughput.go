package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/tests/proc"
)

// bars has the floor first, then each layout that has been measured against it.
var bars []bar

// measurement is the outcome of one run of cycles.
type measurement struct {
	// rate is in cycles per second.
	rate float64
	cpu  cpuPerCycle
}

// cpuPerCycle is in milliseconds.
type cpuPerCycle struct {
	relay float64
	// postgres is all that the machine did beside the relay and the load.
	postgres float64
	load     float64
}

func (c cpuPerCycle) String() string {
	return fmt.Sprintf("relay %.2f ms, Postgres and the system %.2f ms, load %.2f ms", c.relay, c.postgres, c.load)
}

// medians returns the median of each figure by itself.
func medians(runs []measurement) measurement {
	medianOf := func(figure func(measurement) float64) float64 { return median(rpc.Map(runs, figure)) }
	return measurement{
		rate: medianOf(func(m measurement) float64 { return m.rate }),
		cpu: cpuPerCycle{
			relay:    medianOf(func(m measurement) float64 { return m.cpu.relay }),
			postgres: medianOf(func(m measurement) float64 { return m.cpu.postgres }),
			load:     medianOf(func(m measurement) float64 { return m.cpu.load }),
		},
	}
}

// millisPerCycle spreads the seconds of CPU that a run used over its cycles.
func millisPerCycle(cpuSeconds, rate float64) float64 {
	cycles := rate * duration.Seconds()
	return 1000 * cpuSeconds / cycles
}

// throughput is a case that counts cycles.
type throughput struct {
	name  string
	start func(build) relay
	cycle cycleFunc
	// spread has the work go round 10,000 agents in 1,000 workspaces, so that no answer from auth is reused.
	spread bool
}

// compare measures the floor, the first release and this build in turn.
func (c throughput) compare(b *bench) {
	if *alone {
		c.measureAlone(b)
		return
	}
	builds := b.builds()
	released := c.prepare(builds[0])
	current := c.prepare(builds[1])
	runs := inTurn(b.measureFloor, released.measure, current.measure)
	floorRuns, releasedRuns, currentRuns := runs[0], runs[1], runs[2]

	reportRuns("the floor", floorRuns)
	reportRuns(builds[0].name, releasedRuns)
	reportRuns(builds[1].name, currentRuns)
	report("%s against the floor: %s", builds[0].name, ratios(rates(releasedRuns), rates(floorRuns)))
	report("this build against the floor: %s", ratios(rates(currentRuns), rates(floorRuns)))
	report("this build against %s: %s", builds[0].name, ratios(rates(currentRuns), rates(releasedRuns)))

	if bars == nil {
		bars = []bar{{layout: "Floor, with pgbench", cpu: medians(floorRuns).cpu}}
	}
	bars = append(bars, bar{layout: c.name, cpu: medians(currentRuns).cpu})
	if *chart != "" {
		b.check(saveChart(*chart, bars))
	}
	if *profile != "" {
		current.profile()
	}
}

// measureAlone is for a quick look at a change.
func (c throughput) measureAlone(b *bench) {
	current := c.prepare(b.current())
	reportRuns("this build", inTurn(current.measure)[0])
	if *profile != "" {
		current.profile()
	}
}

func (c throughput) prepare(v build) *workload {
	workspaces, each := 1, agentsAtWork()
	if c.spread {
		workspaces, each = 1000, 10
	}
	r := c.start(v)
	return v.bench.newWorkload(r, v.bench.newAgents(r, workspaces, each, nil), c.cycle)
}

func rates(runs []measurement) []float64 {
	return rpc.Map(runs, func(m measurement) float64 { return m.rate })
}

func reportRuns(name string, runs []measurement) {
	middle := medians(runs)
	report("%s: %.0f cycles/s (%.0f to %.0f); CPU per cycle: %s",
		name, middle.rate, slices.Min(rates(runs)), slices.Max(rates(runs)), middle.cpu)
}

// measureFloor has pgbench make the fewest writes that a cycle needs, with no relay in between.
func (b *bench) measureFloor() measurement {
	scripts := filepath.Join(proc.Root(), "tests", "bench")
	b.client(database, "psql", "-v", "ON_ERROR_STOP=1", "-f", filepath.Join(scripts, "floor-schema.sql"))

	before := b.cpu(relay{})
	output := b.client(database, "pgbench", "-n", "-M", "prepared", "-j", "2", "-c", strconv.Itoa(*pairs),
		"-T", strconv.Itoa(int(duration.Seconds())), "-f", filepath.Join(scripts, "floor.sql"))
	used := b.cpu(relay{}).since(before)

	// The checkpoint keeps the next run from paying for this one.
	b.client(database, "psql", "-c", "drop table floor_tasks, floor_outbox", "-c", "checkpoint")
	rate := b.numberIn(output, `tps = ([\d.]+)`)
	return measurement{rate: rate, cpu: cpuPerCycle{postgres: millisPerCycle(used.machine, rate)}}
}
