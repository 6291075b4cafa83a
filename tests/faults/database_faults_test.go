package faults

import (
	"strings"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func (h havoc) crashPostgres() {
	primary := h.cluster.primary.Load()
	logged := h.watchPostgresLog()
	primary.crash()
	h.outage()
	primary.awaitUp()
	rt.Eventually(h.t, "Postgres says that it has recovered", func() bool { return logged("not properly shut down") })
	primary.awaitStandby()
}

// fillDisk lasts until a write of Postgres has failed, and a little longer. If that was to its log, Postgres stops.
func (h havoc) fillDisk() {
	primary := h.cluster.primary.Load()
	logged := h.watchPostgresLog()
	rt.Eventually(h.t, "Postgres runs out of space", func() bool {
		// This is repeated, since it can lose a race with a write, and since a checkpoint frees space.
		_ = primary.fillDisk()
		return logged("No space left on device")
	})
	h.outage()
	require.NoError(h.t, primary.resizeDisk(diskSize))
	// A Postgres that has failed to write its log may answer once more before it stops.
	rt.Eventually(h.t, "Postgres writes again", func() bool {
		primary.awaitUp()
		_, err := query[any](primary, "checkpoint")
		return err == nil
	})
	primary.awaitStandby()
}

// failOver loses the primary with its disk, promotes the standby, and makes a new standby.
//
// It overlaps with nothing that makes a service cancel a statement. Postgres shows a commit whose wait for the standby
// was cancelled, though the standby may lack it.
func (h havoc) failOver() {
	lost, standby := h.cluster.primary.Load(), h.cluster.standby()
	lost.awaitStandby()
	// The primary now writes commits that the standby never gets. None of them may be acknowledged.
	heal := cut(h.t, between(lost.host, standby.host))
	h.outage()
	lost.crash()
	standby.await("the standby is promoted", "select case when pg_is_in_recovery() then pg_promote() else true end")
	h.cluster.primary.Store(standby)
	heal()
	h.letWorkHappen()
	lost.follow(standby)
}

// watchPostgresLog returns a function that says whether Postgres has logged some text from now on.
func (h havoc) watchPostgresLog() (logged func(text string) bool) {
	start := len(h.cluster.postgresLog.String())
	return func(text string) bool { return strings.Contains(h.cluster.postgresLog.String()[start:], text) }
}
