package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	teamCount    = 4
	pairsPerTeam = 2
	filePause    = 500 * time.Millisecond
)

// loadSettings is what the load needs of every replica.
var loadSettings = rt.Settings{}

// kind is one sort of story that the load plays.
type kind struct {
	name string
	// weight is its share of the stories.
	weight int
	// isSlow has it played beside its client, since it spends its time waiting.
	isSlow bool
	// isNew keeps it from release 0.1.0.
	isNew bool
	play  func(*play)
	// damage is what the checker must catch in such a story.
	damage []damage
}

// drawnKinds have weights that add up to 1,000.
var drawnKinds = []*kind{
	&plainKind, &refusedKind, &racedKind, &poolKind, &lapseKind, &groupKind, &heldWaitKind, &cancelledWaitKind,
	&watcherKind, &retryKind, &fileKind, &toPersonKind, &fromPersonKind, &auditKind,
}

// team is a workspace.
type team struct {
	name    string
	owner   rt.Owner
	workers []rt.Agent
	// inTerminal is woken by a watcher.
	inTerminal rt.Agent
	// people is set once the relay has been upgraded.
	people []person
}

// pair is a sender and a recipient, with one webhook between them.
type pair struct {
	*team
	sender, recipient rt.Agent
	hook              *receiver
}

// load is clients that retry, and their record of what the relay told them.
type load struct {
	t     *testing.T
	relay *cluster
	seed  uint64
	pairs []pair
	inbox *inbox
	// leaseSeconds is the length of a lease that is not meant to lapse. A claim whose reply is lost delays its story by
	// that long.
	leaseSeconds int

	// upgrade is closed once no replica is of release 0.1.0, and stopping once no more stories are to begin.
	upgrade, stopping chan struct{}

	closed, calls, retries, unretriedCalls, fileCalls atomic.Int64
	noRetries                                         atomic.Bool
	// Each attempt that must not fail holds unretried for reading.
	unretried sync.RWMutex

	mu       sync.Mutex
	stories  []*story
	problems []problem
}

// newLoad sets up what release 0.1.0 knows.
func newLoad(t *testing.T, relay *cluster, seed uint64) *load {
	t.Helper()
	l := &load{
		t:            t,
		relay:        relay,
		seed:         seed,
		inbox:        &inbox{byTask: map[string][]arrival{}},
		leaseSeconds: 3,
		upgrade:      make(chan struct{}),
		stopping:     make(chan struct{}),
	}
	for i := range teamCount {
		l.addTeam(fmt.Sprint("team", i))
	}
	return l
}

func (l *load) addTeam(name string) {
	added := &team{name: name, owner: l.relay.firstGateway().SignIn(name)}
	for i := range pairsPerTeam {
		hook := newReceiver(l.t, l.inbox)
		l.pairs = append(l.pairs, pair{
			team:      added,
			sender:    added.register(fmt.Sprint("Sender", i), hook),
			recipient: added.register(fmt.Sprint("Recipient", i), hook),
			hook:      hook,
		})
	}
	added.fillPool(l.pairs[len(l.pairs)-1].hook)
	l.startWatcher(added)
}

func (m *team) register(name string, hook *receiver) rt.Agent {
	auth := rt.JSON{"type": "hmac", "secret": "a secret for tests"}
	return m.owner.Register(rt.JSON{"name": name, "webhook": rt.JSON{"url": hook.url, "auth": auth}})
}

// upgraded sets up and begins what release 0.1.0 lacks. The relay must be healthy.
func (l *load) upgraded() {
	for i := 0; i < len(l.pairs); i += pairsPerTeam {
		l.pairs[i].addPeople(l.relay.firstGateway(), l.pairs[i].hook)
	}
	close(l.upgrade)
}

// start plays stories until stop, which lets those under way finish. The relay must be healthy by then.
func (l *load) start(clients int) (stop func()) {
	ctx, abandon := context.WithCancel(l.t.Context())
	var running sync.WaitGroup
	schedules := min(4*clients, teamCount*maxSchedules)
	for number := 1; number <= schedules; number++ {
		running.Go(func() { l.perform(ctx, &scheduleKind, number) })
	}
	var numbers atomic.Int64
	numbers.Store(int64(schedules))
	// These are not left to chance, so that a fault of the object store meets transfers on the slowest machine too.
	running.Go(func() {
		for l.awaitUpgrade() && !hasHappened(l.stopping) {
			l.perform(ctx, &fileKind, int(numbers.Add(1)))
			time.Sleep(filePause)
		}
	})
	for range clients {
		running.Go(func() {
			for !hasHappened(l.stopping) {
				number := int(numbers.Add(1))
				drawn := l.draw(number)
				if drawn.isSlow {
					running.Go(func() { l.perform(ctx, drawn, number) })
				} else {
					l.perform(ctx, drawn, number)
				}
			}
		})
	}
	return sync.OnceFunc(func() {
		defer abandon()
		if l.t.Failed() {
			abandon()
		}
		close(l.stopping)
		running.Wait()
	})
}

// awaitUpgrade returns false if the load stops without one.
func (l *load) awaitUpgrade() bool {
	select {
	case <-l.upgrade:
	case <-l.stopping:
	}
	return hasHappened(l.upgrade)
}

func hasHappened(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}

// draw picks a story's kind from the seed and its number. What the relay cannot do yet becomes a plain task.
func (l *load) draw(number int) *kind {
	lot := rand.New(rand.NewPCG(^l.seed, uint64(number))).IntN(1000)
	for _, each := range drawnKinds {
		lot -= each.weight
		if lot >= 0 {
			continue
		}
		if each.isNew && !hasHappened(l.upgrade) {
			break
		}
		return each
	}
	return &plainKind
}

func (l *load) complain(found problem) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.problems = append(l.problems, found)
}
