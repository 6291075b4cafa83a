package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	countTransactions = `select xact_commit + xact_rollback from pg_stat_database where datname = current_database()`
	// countStatements needs the extension that -profile loads.
	countStatements = `
		select sum(calls)::bigint from pg_stat_statements
		where dbid = (select oid from pg_database where datname = current_database())`
	listBackends = `select pid from pg_stat_activity where datname = current_database()`
)

// idleRelay measures what each build costs while nobody calls it. The two run at once.
func (b *bench) idleRelay() {
	builds := b.builds()
	relays := []relay{builds[0].serve(), builds[1].serve()}
	span := 2 * *duration
	b.together(len(relays), len(relays), func(i int) {
		r := relays[i]
		unit, counter := "transactions", countTransactions
		if *profile != "" {
			unit, counter = "statements", countStatements
			_, err := r.db.Exec(b.ctx, "create extension pg_stat_statements")
			b.check(err)
		}
		// Postgres can take 10 s to count the transactions of the start.
		b.rest(12 * time.Second)

		countBefore := b.countIn(r, counter)
		before := b.work(r)
		b.rest(span)
		used := b.work(r).since(before)
		count := b.countIn(r, counter) - countBefore
		report("%s, each second: %.1f %s, %.1f ms of CPU in the relay and %.1f in Postgres; %.0f MB",
			builds[i].name, float64(count)/span.Seconds(), unit,
			millis(used.relay)/span.Seconds(), millis(used.postgres)/span.Seconds(), b.megabytes(r, "VmRSS"))
	})
}

// work is time on a core. It is exact, where the ticks of cpuTime would miss most of what a quiet process does.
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

// countIn is count for the database of any build.
func (b *bench) countIn(r relay, sql string) int {
	var count int
	b.check(r.db.QueryRow(b.ctx, sql).Scan(&count))
	return count
}

func (r relay) stop() {
	for _, process := range r.processes {
		process.Signal(syscall.SIGTERM)
	}
}
