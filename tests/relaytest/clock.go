package relaytest

import (
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
)

// clock is shared by a relay's replicas.
type clock struct {
	// offset is the sum of all advances, in nanoseconds.
	offset atomic.Int64
	// stoppedAt is nil while the real time runs beneath the offset.
	stoppedAt atomic.Pointer[time.Time]
}

// Now is the relay's time.
func (r *Relay) Now() time.Time {
	offset := time.Duration(r.clock.offset.Load())
	if stoppedAt := r.clock.stoppedAt.Load(); stoppedAt != nil {
		return stoppedAt.Add(offset)
	}
	return time.Now().Add(offset)
}

// Advance moves the relay's clock ahead. It never goes back, since a sweep that had read the later time would delete
// what is made at the earlier one. To begin in the past, use StartAgo.
func (r *Relay) Advance(by time.Duration) {
	r.t.Helper()
	require.GreaterOrEqual(r.t, by, time.Duration(0), "the clock cannot go back")
	r.clock.offset.Add(int64(by))
}

// StopClock leaves Advance as the only way for the relay's time to pass.
func (r *Relay) StopClock() {
	now := time.Now().Truncate(time.Millisecond)
	r.clock.stoppedAt.Store(&now)
}

// Pass advances a stopped clock and waits until all tasks that fell due have been swept. No task may be due within
// the next 10 s, which is how far a sweeper moves one that it is working on.
func (r *Relay) Pass(by time.Duration) {
	r.t.Helper()
	r.Advance(by)
	soon := r.Now().Add(10 * time.Second)
	Eventually(r.t, "the due tasks are swept", func() bool {
		return Query[bool](r, "select not exists (select from tasks.tasks where due_at <= $1)", soon)
	})
}
