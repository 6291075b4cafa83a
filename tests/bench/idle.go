package main

import "time"

const (
	countTransactions = `select xact_commit + xact_rollback from pg_stat_database where datname = current_database()`
	// countStatements needs the extension that -profile loads.
	countStatements = `
		select sum(calls)::bigint from pg_stat_statements
		where dbid = (select oid from pg_database where datname = current_database())`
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

		countBefore := b.countIn(r.db, counter)
		before := b.work(r)
		b.rest(span)
		used := b.work(r).since(before)
		count := b.countIn(r.db, counter) - countBefore
		report("%s, each second: %.1f %s, %.1f ms of CPU in the relay and %.1f in Postgres; %.0f MB",
			builds[i].name, float64(count)/span.Seconds(), unit,
			millis(used.relay)/span.Seconds(), millis(used.postgres)/span.Seconds(), b.megabytes(r, "VmRSS"))
	})
}
