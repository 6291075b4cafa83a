// Command bench measures the relay against its targets. docs/performance.md has the method.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/localpg"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/tests/proc"
)

var (
	only     = flag.String("only", "", "cases to run, separated by commas; the default is all")
	pairs    = flag.Int("pairs", 32, "pairs of agents that work at once")
	duration = flag.Duration("duration", 10*time.Second, "the length of each run")
	rounds   = flag.Int("rounds", 3, "runs of the product and of what it is compared with, in turn")
	alone    = flag.Bool("alone", false, "in the cases that count cycles, leave out the floor and the first release")
	chart    = flag.String("chart", "", "draw the CPU per cycle into this SVG file")
	profile  = flag.String("profile", "",
		"save CPU profiles of serve into this folder, and list the slowest statements")
)

type benchCase struct {
	name string
	run  func(*bench)
}

var cases = []benchCase{
	{"serve", throughput{name: "replyslip serve", start: build.serve, cycle: cycle}.compare},
	{"full", throughput{name: "serve, full cycle", start: build.serve, cycle: fullCycle}.compare},
	{"processes", throughput{name: "Four processes", start: build.fleet, cycle: cycle}.compare},
	{"spread", throughput{name: "10,000 agents", start: build.serve, cycle: cycle, spread: true}.compare},
	{"river", (*bench).againstRiver},
	{"latency", (*bench).idleLatency},
	{"soak", (*bench).soak},
	{"history", (*bench).history},
	{"idle", (*bench).idleRelay},
	{"waits", (*bench).manyWaits},
	{"neighbours", (*bench).badNeighbours},
	{"floods", (*bench).floods},
	{"backlog", (*bench).backlog},
	{"payload", (*bench).payload},
	{"files", (*bench).files},
}

func agentsAtWork() int { return *pairs * 2 }

func main() {
	flag.Parse()
	ctx, stop := service.UntilSignal(context.Background())
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if *waiters != "" {
		return runWaiters(ctx)
	}
	if err := checkFlags(); err != nil {
		return err
	}
	chosen, err := chosenCases()
	if err != nil {
		return err
	}
	if *profile != "" {
		if err := os.MkdirAll(*profile, 0o755); err != nil {
			return err
		}
	}

	dir, err := os.MkdirTemp("", "replyslip-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// Under root, Postgres runs as another user, who must be able to pass through.
	if err := os.Chmod(dir, 0o711); err != nil {
		return err
	}
	if err := proc.Build(ctx, dir); err != nil {
		return fmt.Errorf("build the binaries: %w", err)
	}

	config := localpg.Config{Dir: filepath.Join(dir, "postgres"), Progress: os.Stderr}
	// Two relays and the floor's clients are connected at once.
	config.Settings = map[string]string{"max_connections": "300"}
	if *profile != "" {
		maps.Copy(config.Settings, statementTimes)
	}
	server, err := localpg.Start(ctx, config)
	if err != nil {
		return fmt.Errorf("set up the database: %w", err)
	}
	failures := runCases(ctx, dir, server, chosen)
	stopErr := server.Stop()
	return errors.Join(failures, stopErr)
}

func checkFlags() error {
	if *pairs < 1 || *pairs > 5000 || *rounds < 1 {
		return errors.New("-pairs must be 1 to 5000, and -rounds at least 1")
	}
	if *duration < time.Second || *duration%time.Second != 0 {
		return errors.New("-duration must be whole seconds, such as 10s, since pgbench takes no other")
	}
	return nil
}

// chosenCases returns the cases that -only names, in its order.
func chosenCases() ([]benchCase, error) {
	if *only == "" {
		return cases, nil
	}
	names := rpc.Map(cases, func(c benchCase) string { return c.name })
	var chosen []benchCase
	for name := range strings.SplitSeq(*only, ",") {
		i := slices.Index(names, strings.TrimSpace(name))
		if i < 0 {
			return nil, fmt.Errorf("no case is named %q; there are %v", name, names)
		}
		chosen = append(chosen, cases[i])
	}
	return chosen, nil
}

// runCases goes on after a case has failed. Its error names each one that did.
func runCases(ctx context.Context, dir string, server *localpg.Server, chosen []benchCase) error {
	// The load shares the cores with what it measures, so it collects less often.
	debug.SetGCPercent(400)
	fmt.Printf("%d cores, %d pairs, %d rounds of %v\n", runtime.NumCPU(), *pairs, *rounds, *duration)
	var failures []error
	for _, c := range chosen {
		fmt.Println(c.name)
		if err := runCase(ctx, dir, server, c); err != nil {
			report("failed: %v", err)
			failures = append(failures, fmt.Errorf("%s failed", c.name))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}

func report(format string, args ...any) { fmt.Printf("  "+format+"\n", args...) }

// quantile returns the value below which the part q of the values lie. q is less than 1.
func quantile[Value cmp.Ordered](values []Value, q float64) Value {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[int(q*float64(len(sorted)))]
}

func median[Value cmp.Ordered](values []Value) Value { return quantile(values, 0.5) }

func millis(span time.Duration) float64 { return span.Seconds() * 1000 }
