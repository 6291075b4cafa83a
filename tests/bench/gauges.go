package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// These read Linux's /proc.

// megabytes returns a line of the relay's status, such as VmRSS, summed over its processes.
func (b *bench) megabytes(r relay, line string) (sum float64) {
	for _, process := range r.processes {
		status := b.read(fmt.Sprintf("/proc/%d/status", process.PID()))
		kilobytes := b.numberIn(status, line+`:\s*(\d+)`)
		sum += kilobytes / 1024
	}
	return sum
}

// cpuTime is seconds of work.
type cpuTime struct{ relay, load, machine float64 }

const ticksPerSecond = 100

// The positions of the counters of busy time, among the words of a stat file.
var (
	processTicks = []int{13, 14}        // user, system
	machineTicks = []int{1, 2, 3, 6, 7} // user, nice, system, interrupts, soft interrupts
)

// cpu returns what the relay, this program and the whole machine have used so far.
func (b *bench) cpu(r relay) cpuTime {
	var used cpuTime
	for _, process := range r.processes {
		used.relay += b.busySeconds(fmt.Sprintf("/proc/%d/stat", process.PID()), processTicks)
	}
	used.load = b.busySeconds("/proc/self/stat", processTicks)
	used.machine = b.busySeconds("/proc/stat", machineTicks)
	return used
}

func (b *bench) busySeconds(statFile string, positions []int) float64 {
	words := strings.Fields(b.read(statFile))
	var ticks float64
	for _, position := range positions {
		ticks += b.numberIn(words[position], `(\d+)`)
	}
	return ticks / ticksPerSecond
}

func (c cpuTime) since(start cpuTime) cpuTime {
	return cpuTime{
		relay:   c.relay - start.relay,
		load:    c.load - start.load,
		machine: c.machine - start.machine,
	}
}

const listBackends = `select pid from pg_stat_activity where datname = current_database()`

// work is time on a core, from the scheduler. The ticks of cpuTime would miss most of what a quiet process does.
// But work leaves out the threads and backends that have ended, so cpuTime suits a busy machine better.
type work struct{ relay, postgres time.Duration }

// work returns what the relay's threads, and the Postgres backends of its database, have used so far.
func (b *bench) work(r relay) work {
	var used work
	for _, process := range r.processes {
		used.relay += b.timeOnCores(process.PID())
	}
	rows, err := r.db.Query(b.ctx, listBackends)
	b.check(err)
	backends, err := pgx.CollectRows(rows, pgx.RowTo[int])
	b.check(err)
	for _, pid := range backends {
		used.postgres += b.timeOnCores(pid)
	}
	return used
}

func (w work) since(start work) work {
	return work{relay: w.relay - start.relay, postgres: w.postgres - start.postgres}
}

func (b *bench) timeOnCores(pid int) (sum time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	b.check(err)
	for _, thread := range threads {
		text, err := os.ReadFile(thread)
		// A thread may have ended since it was listed.
		if err == nil {
			sum += time.Duration(b.numberIn(string(text), `^(\d+)`))
		}
	}
	return sum
}

// allocatedMegabytes is all that serve has allocated since its start.
func (b *bench) allocatedMegabytes(r relay) float64 {
	_, metrics := b.fetch(http.MethodGet, r.private+"/metrics", http.Header{}, "")
	return b.numberIn(metrics, `(?m)^go_memstats_alloc_bytes_total\S* (\S+)`) / (1 << 20)
}

func (b *bench) read(path string) string {
	text, err := os.ReadFile(path)
	b.check(err)
	return string(text)
}

// numberIn returns the number that the pattern's first group matches.
func (b *bench) numberIn(text, pattern string) float64 {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		b.check(fmt.Errorf("no %s in:\n%s", pattern, text))
	}
	number, err := strconv.ParseFloat(match[1], 64)
	b.check(err)
	return number
}
