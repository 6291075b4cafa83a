package main

import "time"

// soak measures the start, the memory at rest, and then five minutes of full load.
func (b *bench) soak() {
	began := time.Now()
	r := b.serve()
	ready := time.Since(began)
	// An idle Go program collects its garbage every two minutes.
	b.rest(125 * time.Second)
	report("ready in %.2f s on an empty database, at most %.0f MB idle", ready.Seconds(), b.megabytes(r, "VmHWM"))
	work := b.newWorkload(r, b.newAgents(r, 1, agentsAtWork(), nil), cycle)
	var rates []float64
	for minute := range 5 {
		rates = append(rates, work.cyclesPerSecond(time.Minute))
		report("minute %d: %.0f cycles/s, %.0f MB", minute+1, rates[minute], b.megabytes(r, "VmRSS"))
	}
	report("the last minute is %.0f%% of the first; at most %.0f MB", 100*rates[4]/rates[0], b.megabytes(r, "VmHWM"))
}
