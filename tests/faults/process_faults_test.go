package faults

import (
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// calmTime is longer than the second for which a pool trusts an idle connection, which a crash may have ended.
const calmTime = 1500 * time.Millisecond

func (h havoc) kill(service string) {
	victim := h.anyReplica(service)
	victim.Signal(syscall.SIGKILL)
	h.outage()
	h.cluster.start(victim.place, victim.host)
}

// upgrade migrates under the first release, and then replaces its replicas with today's.
func (h havoc) upgrade() {
	h.cluster.build = today
	h.cluster.filesURL = h.store.FilesURL()
	h.withoutRetries(func() {
		h.cluster.migrate()
		h.letWorkHappen()
		h.replaceReplicas()
	})
	h.load.upgraded()
}

func (h havoc) rollingRestart() { h.withoutRetries(h.replaceReplicas) }

// withoutRetries runs a step during which no call may fail. It first lets the effects of earlier faults pass.
func (h havoc) withoutRetries(step func()) {
	h.cluster.awaitHealthy()
	rt.Eventually(h.t, "calls have stopped failing", func() bool {
		before := h.load.retries.Load()
		time.Sleep(calmTime)
		h.letWorkHappen()
		return h.load.retries.Load() == before
	})
	h.load.forbidRetries(true)
	defer h.load.forbidRetries(false)
	step()
	h.letWorkHappen()
}

// replaceReplicas replaces every process by one at a new address, all services at once, as Kubernetes does.
func (h havoc) replaceReplicas() {
	for number := range replicasEach {
		var old []*replica
		for _, service := range proc.Services {
			at := place{service, number}
			old = append(old, h.cluster.replica(at))
			h.cluster.start(at, newHost(h.t))
		}
		statuses := rt.Together(len(old), func(i int) int {
			h.cluster.dns.Remove(old[i].host.address)
			h.cluster.balancer.expectToLeave(old[i].address())
			defer h.cluster.balancer.forget(old[i].address())
			return old[i].Signal(syscall.SIGTERM)
		})
		require.Equal(h.t, make([]int, len(old)), statuses, "the exit statuses of %v", proc.Services)
	}
}

// takeStoreAway kills the S3 server, and starts it again once the load has tried to move some files.
func (h havoc) takeStoreAway() {
	h.store.Kill()
	before := h.load.fileCalls.Load()
	rt.Eventually(h.t, "the load moves files", func() bool { return h.load.fileCalls.Load() >= before+2 })
	h.outage()
	require.NoError(h.t, h.store.Restart(h.t.Context()))
}

// upsetReceiver lasts until the receiver has turned some wakes away, and a little longer.
func (h havoc) upsetReceiver(respond mood) {
	hook := h.load.pairs[h.random.IntN(len(h.load.pairs))].hook
	before := hook.requests.Load()
	hook.mood.Store(&respond)
	defer hook.mood.Store(nil)
	rt.Eventually(h.t, "wakes reach the receiver", func() bool { return hook.requests.Load() >= before+6 })
	h.outage()
}
