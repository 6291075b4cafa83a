package main

import (
	"fmt"
	"time"
)

const (
	// settlingTime lets the garbage of the agents' arrival be collected.
	settlingTime = 10 * time.Second

	countConnections = `
		select count(*) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()`
	countWaiting = `select count(*) from auth.waits where ends_at > now() - interval '1 second'`
)

// insertWaiters adds agents number $2 to $3 to a workspace, each with the key of waiterKey. Registering them through
// the API would take longer than the measurement. It works on the schema of every release.
const insertWaiters = `
	with agents as (
		insert into auth.agents (id, workspace_id, name, delivery_mode, created_at)
		select gen_random_uuid(), $1, n, 'none', now() from generate_series($2::integer, $3::integer) as n
		returning id, name
	)
	insert into auth.agent_keys (id, agent_id, token_hash, prefix, created_at)
	select gen_random_uuid(), id, sha256(convert_to('rsk_' || lpad(name, 43, '0'), 'utf8')), 'rsk_00000000', now()
	from agents`

func waiterKey(number int) string { return fmt.Sprintf("rsk_%043d", number) }

// manyWaits measures the memory and the CPU that agents take while they all sit in wait.
func (b *bench) manyWaits() {
	var cpuPerRenewal []float64
	for _, each := range b.builds() {
		r := each.serve()
		b.addWaiters(r, 0, 3000)
		cpuPerRenewal = append(cpuPerRenewal, b.measureWaits(each.name+", serve", r, 3000, 2**duration, r.url))
	}
	report("a renewal takes %.2f of the first release's CPU", cpuPerRenewal[1]/cpuPerRenewal[0])
	if *alone {
		return
	}

	r := b.serve()
	b.addWaiters(r, 3000, 10_000)
	b.measureWaits("this build, serve", r, 10_000, *duration, r.url)

	// Each wait is an open file of its gateway's, and a system may allow a process only 20,000.
	r = b.current().fleet()
	r.processes = append(r.processes, b.start(r.settings, b.binary("replyslip-gateway")))
	secondURL := "http://" + b.await(r.processes[len(r.processes)-1], `msg=listening service=gateway address=(\S+)\n`)
	b.addWaiters(r, 10_000, 25_000)
	b.measureWaits("this build, two gateways before one tasks service", r, 25_000, *duration, r.url, secondURL)
}

// addWaiters stores the agents with the numbers from first up to end, in workspaces of ten.
func (b *bench) addWaiters(r relay, first, end int) {
	const each = 10
	b.together(4, (end-first)/each, func(i int) {
		number := first + i*each
		_, err := r.db.Exec(b.ctx, insertWaiters, b.newWorkspace(r).id, number, number+each-1)
		b.check(err)
	})
}

// measureWaits spreads so many waiting agents over the gateways, and reports what they cost a relay that has just
// started. It then stops the relay, and returns the milliseconds of its CPU for one renewal.
func (b *bench) measureWaits(name string, r relay, count int, span time.Duration, gateways ...string) float64 {
	_, err := r.db.Exec(b.ctx, "truncate auth.waits; analyze")
	b.check(err)
	memoryBefore := b.megabytes(r, "VmRSS")
	load := b.startWaiters(count, gateways)
	for began := time.Now(); b.countIn(r.db, countWaiting) < count; b.rest(250 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			b.check(fmt.Errorf("only %d of %d agents wait", b.countIn(r.db, countWaiting), count))
		}
	}
	b.rest(settlingTime)

	var memory float64
	before := b.work(r)
	renewalsBefore := load.renewals.Load()
	b.profiled(r, fmt.Sprint("waits-", count, "-", r.db.Config().ConnConfig.Database), func() {
		for range span / time.Second {
			b.rest(time.Second)
			memory = max(memory, b.megabytes(r, "VmRSS"))
		}
	})
	used := b.work(r).since(before)
	renewals := float64(load.renewals.Load() - renewalsBefore)

	kilobytesEach := func(megabytes float64) float64 { return (megabytes - memoryBefore) * 1024 / float64(count) }
	report("%s, %d waits: %.0f MB from %.0f, %.1f KB each (%.1f at the peak); %d database connections",
		name, b.countIn(r.db, countWaiting), memory, memoryBefore,
		kilobytesEach(memory), kilobytesEach(b.megabytes(r, "VmHWM")), b.countIn(r.db, countConnections))
	report("  %.0f renewals in %v, each with %.2f ms of CPU in the relay and %.2f in Postgres",
		renewals, span, millis(used.relay)/renewals, millis(used.postgres)/renewals)
	load.stop()
	r.stop()
	return millis(used.relay) / renewals
}
