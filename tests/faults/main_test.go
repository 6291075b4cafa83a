// Package faults breaks a relay of separate processes while clients use it, and checks that nothing was lost.
package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/seaweed"
)

var (
	seed        = flag.Uint64("seed", 1, "decides the order and length of the faults, and each task's fate")
	minTasks    = flag.Int("tasks", 300, "keep going until this many tasks are closed")
	faultCount  = flag.Int("faults", 1+len(allFaults), "cause this many faults, spread over those tasks")
	only        = flag.String("only", "", "after the upgrade, cause only the faults with this in their names")
	starvation  = flag.Int("starve", 0, "run this many busy processes, and pause the replicas at random")
	programsDir = flag.String("programs", "", "build the programs into this folder, or use those that it has")
)

func TestMain(m *testing.M) {
	flag.Parse()
	status, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func runTests(m *testing.M) (status int, err error) {
	if os.Getenv(insideVariable) == "" {
		return runInNamespaces()
	}
	if err := furnishNamespaces(); err != nil {
		return 0, err
	}
	if err := os.Setenv("SEAWEEDFS", program(seaweedLink)); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func TestNothingIsLostUnderFaults(t *testing.T) {
	t.Parallel()
	started := time.Now()
	awaitStore := startStore(t)
	relay := startClusterOf(t, firstRelease)
	relay.standby().follow(relay.primary.Load())
	load := newLoad(t, relay, *seed)
	stopLoad := load.start(min(8+*minTasks/4000, 96))
	defer stopLoad()

	havoc := havoc{
		t:       t,
		cluster: relay,
		load:    load,
		store:   awaitStore(),
		random:  rand.New(rand.NewPCG(*seed, 0)),
	}
	stopStarving := relay.starve(*starvation)
	defer stopStarving()
	took := havoc.wreak(havoc.deal(*faultCount, *only), *minTasks)
	logFaults(t, took)
	require.False(t, t.Failed(), "a fault did not pass")
	havoc.awaitTasks(int64(*minTasks))
	stopStarving()
	relay.awaitHealthy()
	stopLoad()
	t.Logf("seed %d: the load ended after %s; %d requests were sent again after a missed drain",
		*seed, time.Since(started).Round(time.Second), relay.balancer.missedDrains.Load())

	assert.Positive(t, load.unretriedCalls.Load(), "no call was made during a rolling restart")
	assert.Zero(t, strings.Count(relay.log.String(), "panic: "), "a service panicked")
	check(t, relay, load).require(t)
}

// startStore starts SeaweedFS in the background, since that takes a quarter of a minute.
func startStore(t *testing.T) (await func() *seaweed.Gateway) {
	t.Helper()
	var (
		server *seaweed.Server
		err    error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		server, err = seaweed.Start(t.Context())
	}()
	t.Cleanup(func() {
		<-done
		if err == nil {
			server.Stop()
		}
	})
	return func() *seaweed.Gateway {
		<-done
		require.NoError(t, err)
		gateway, err := server.StartGateway(t.Context())
		require.NoError(t, err)
		t.Cleanup(gateway.Stop)
		return gateway
	}
}

func logFaults(t *testing.T, took map[string][]time.Duration) {
	t.Helper()
	for _, each := range append([]fault{upgradeFault}, allFaults...) {
		var total time.Duration
		for _, lasted := range took[each.name] {
			total += lasted
		}
		t.Logf("%4d x %s, %.1f s in all", len(took[each.name]), each.name, total.Seconds())
	}
}
