package main

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/tests/proc"
	"github.com/replyslip-go/replyslip/tests/release"
)

// build is one version's programs, with a database of its own.
type build struct {
	bench *bench
	name  string
	// binDir holds the programs.
	binDir string
	db     *pgxpool.Pool
}

// current returns this checkout's build, on the case's database.
func (b *bench) current() build {
	return build{bench: b, name: "this build", binDir: b.dir, db: b.db}
}

// builds returns the first release, on an empty database, and then this checkout's build.
func (b *bench) builds() []build {
	built, err := release.Build(b.ctx, release.First)
	b.check(err)
	released := build{
		bench:  b,
		name:   release.First,
		binDir: built.BinDir,
		db:     b.emptyDatabase("bench_release"),
	}
	return []build{released, b.current()}
}

// serve starts the build's replyslip serve.
func (v build) serve() relay {
	return v.bench.serveWith(filepath.Join(v.binDir, "replyslip"), v.db)
}

// fleet starts the build's four services, each as a process.
func (v build) fleet() relay { return v.fleetWith(nil) }

func (v build) fleetWith(overrides map[string]string) relay {
	b := v.bench
	settings := relaySettings(v.db)
	maps.Copy(settings, overrides)
	fleet, err := proc.StartFleet(v.binDir, b.dir, settings, &proc.Transcript{})
	b.atEnd(func() { fleet.Stop() })
	b.check(err)
	// The gateway waits for the others, so this returns once they have migrated.
	b.fetch(http.MethodGet, fleet.URL+"/api/v1/auth/me", http.Header{"Cookie": {"replyslip_session=none"}}, "")
	return relay{url: fleet.URL, db: v.db, settings: fleet.Settings, processes: fleet.Processes}
}

// inTurn measures each contender once in each of -rounds, and returns each one's results. Another goes first in every
// round, so that a machine whose speed drifts favours none.
func inTurn[Result any](contenders ...func() Result) [][]Result {
	results := make([][]Result, len(contenders))
	for round := range *rounds {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			results[i] = append(results[i], contenders[i]())
		}
	}
	return results
}

// ratios words how two series compare, round by round.
func ratios(values, against []float64) string {
	each := make([]float64, len(values))
	for round := range each {
		each[round] = values[round] / against[round]
	}
	return fmt.Sprintf("%.2f (%.2f to %.2f)", median(each), slices.Min(each), slices.Max(each))
}
