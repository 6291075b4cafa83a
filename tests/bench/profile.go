package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
)

// statementTimes makes Postgres time its statements, which costs a little.
var statementTimes = map[string]string{
	"shared_preload_libraries":          "pg_stat_statements",
	"pg_stat_statements.track_planning": "on",
}

// profiled runs work, which lasts at least -duration. With -profile, it saves serve's CPU profile of that time.
func (b *bench) profiled(r relay, name string, work func()) {
	if *profile == "" || r.private == "" {
		work()
		return
	}
	b.both(work, func() {
		url := fmt.Sprintf("%s/debug/pprof/profile?seconds=%d", r.private, *duration/time.Second)
		_, samples := b.fetch(http.MethodGet, url, http.Header{}, "")
		b.check(os.WriteFile(filepath.Join(*profile, name+".prof"), []byte(samples), 0o644))
	})
}

// slowestStatements names each statement as its query file does.
const slowestStatements = `
	select left(coalesce(substring(query from 'name: (\w+)'), query), 24), calls, total_plan_time, total_exec_time
	from pg_stat_statements order by total_plan_time + total_exec_time desc limit 12`

// profile profiles one more run, and reports its slowest statements.
func (w *workload) profile() {
	b := w.bench
	b.exec("create extension pg_stat_statements; select pg_stat_statements_reset()")
	var cycles float64
	b.profiled(w.relay, b.name, func() { cycles = w.cyclesPerSecond(*duration) * duration.Seconds() })

	rows, err := b.db.Query(b.ctx, slowestStatements)
	b.check(err)
	var (
		name                     string
		calls, planning, running float64
	)
	_, err = pgx.ForEachRow(rows, []any{&name, &calls, &planning, &running}, func() error {
		report("%-24s per cycle: %.2f calls, %.3f ms planning, %.3f ms running",
			name, calls/cycles, planning/cycles, running/cycles)
		return nil
	})
	b.check(err)
}
