package faults

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
	"github.com/replyslip-go/replyslip/tests/seaweed"
)

// parts is a set of the things that faults break. Two faults overlap only if they have no part in common.
type parts uint32

const (
	gatewayPart parts = 1 << iota
	authPart
	tasksPart
	dispatcherPart
	databasePart
	listenersPart
	networkPart
	storePart
	receiversPart

	serviceParts = gatewayPart | authPart | tasksPart | dispatcherPart
	relayParts   = serviceParts | databasePart | listenersPart | networkPart | storePart
)

type fault struct {
	name string
	// weight is its share of a long run. The faults that hold the load up have little.
	weight int
	takes  parts
	happen func(havoc)
}

// upgradeFault begins every run.
var upgradeFault = fault{"upgrade from " + firstRelease, 0, relayParts, havoc.upgrade}

var allFaults = []fault{
	{"kill -9 of a gateway", 24, gatewayPart, func(h havoc) { h.kill("gateway") }},
	{"kill -9 of an auth", 24, authPart, func(h havoc) { h.kill("auth") }},
	{"kill -9 of a tasks", 24, tasksPart, func(h havoc) { h.kill("tasks") }},
	{"kill -9 of a dispatcher", 24, dispatcherPart, func(h havoc) { h.kill("dispatcher") }},
	{"rolling restart", 3, relayParts, havoc.rollingRestart},
	{"Postgres crash", 7, databasePart, havoc.crashPostgres},
	{"full disk", 4, databasePart, havoc.fillDisk},
	{"failover", 4, databasePart | serviceParts | networkPart, havoc.failOver},
	{"LISTEN cut", 20, listenersPart, havoc.cutListeners},
	{"LISTEN black-holed", 6, listenersPart, havoc.silenceListeners},
	{"partition between services", 10, networkPart, havoc.partitionServices},
	{"partition from Postgres", 10, networkPart, havoc.partitionFromPostgres},
	{"long partition of a replica", 2, networkPart, havoc.isolate},
	{"object store away", 7, storePart, havoc.takeStoreAway},
	{"receiver hangs", 15, receiversPart, func(h havoc) { h.upsetReceiver(hang) }},
	{"receiver fails", 24, receiversPart, func(h havoc) { h.upsetReceiver(fail) }},
	{"receiver flaps", 24, receiversPart, func(h havoc) { h.upsetReceiver(flap) }},
}

// havoc causes faults. Each gets a copy, with random numbers of its own.
type havoc struct {
	t       *testing.T
	cluster *cluster
	load    *load
	store   *seaweed.Gateway
	random  *rand.Rand
}

// deal returns so many faults: the upgrade, and then the others in a random order, each once and the rest by weight.
// It leaves out those whose names lack the given text.
func (h havoc) deal(count int, inName string) []fault {
	var chosen, weighted []fault
	for _, each := range allFaults {
		if strings.Contains(strings.ToLower(each.name), strings.ToLower(inName)) {
			chosen = append(chosen, each)
			weighted = append(weighted, slices.Repeat([]fault{each}, each.weight)...)
		}
	}
	require.NotEmpty(h.t, chosen, "no fault has %q in its name", inName)
	deck := h.shuffled(chosen)
	for len(deck) < count {
		deck = append(deck, h.shuffled(weighted)...)
	}
	return append([]fault{upgradeFault}, h.shuffled(deck[:max(0, count-1)])...)
}

func (h havoc) shuffled(faults []fault) []fault {
	faults = slices.Clone(faults)
	h.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults
}

// wreak spreads the faults over so many tasks, and returns the time that each took, under its name.
func (h havoc) wreak(deck []fault, tasks int) map[string][]time.Duration {
	var (
		running sync.WaitGroup
		taken   atomic.Uint32
		mu      sync.Mutex
	)
	took := map[string][]time.Duration{}
	defer running.Wait()
	total := len(deck)
	for count := 0; count < total && !h.t.Failed(); {
		h.awaitTasks(int64(count * tasks / total))
		h.letWorkHappen()
		i := firstPossible(deck, parts(taken.Load()))
		if i < 0 {
			continue
		}
		next := deck[i]
		deck = slices.Delete(deck, i, i+1)
		taken.Or(uint32(next.takes))
		own := h
		own.random = rand.New(rand.NewPCG(h.random.Uint64(), 0))
		running.Go(func() {
			defer taken.And(^uint32(next.takes))
			lasted := own.cause(next)
			mu.Lock()
			defer mu.Unlock()
			took[next.name] = append(took[next.name], lasted)
		})
		count++
		if count%25 == 0 {
			h.t.Logf("%s: %d faults, %d tasks", time.Now().Format(time.TimeOnly), count, h.load.closed.Load())
		}
	}
	return took
}

// firstPossible returns the index of the first fault whose parts are free, or -1.
// A fault that has to wait keeps its parts from the later ones, so that its turn comes.
func firstPossible(deck []fault, taken parts) int {
	for i, each := range deck {
		if each.takes&taken == 0 {
			return i
		}
		taken |= each.takes
	}
	return -1
}

func (h havoc) cause(f fault) time.Duration {
	began := time.Now()
	h.cluster.note("%s begins, after %d tasks", f.name, h.load.closed.Load())
	f.happen(h)
	h.cluster.note("%s ends, after %d tasks", f.name, h.load.closed.Load())
	return time.Since(began)
}

// letWorkHappen waits for some more tasks to close, so that each fault strikes a relay at work.
func (h havoc) letWorkHappen() { h.awaitTasks(h.load.closed.Load() + 10) }

// awaitTasks returns once so many tasks are closed. The patience is for each, since a long run waits for thousands.
func (h havoc) awaitTasks(goal int64) {
	for {
		closed := h.load.closed.Load()
		if closed >= goal {
			return
		}
		rt.Eventually(h.t, "another task closes", func() bool { return h.load.closed.Load() > closed })
	}
}

// outage lets up to half a second pass while something is down.
func (h havoc) outage() { time.Sleep(time.Duration(h.random.IntN(500)) * time.Millisecond) }

// anyReplica picks a replica of one of the services.
func (h havoc) anyReplica(services ...string) *replica {
	return h.cluster.replica(place{services[h.random.IntN(len(services))], h.random.IntN(replicasEach)})
}
