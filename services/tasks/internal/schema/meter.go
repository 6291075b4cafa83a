package schema

import (
	"context"
	"time"
)

const (
	stepsPerClockRead = 64

	// turnLength is how long a check works before it offers its core to others.
	turnLength = 200 * time.Microsecond

	// An attempt that ran out of time within this many steps was cheap enough to repeat.
	stallSteps = 10_000

	// An error of the library's takes errorBytes plus a copy of its instance path.
	errorBytes     = 256
	pathTokenBytes = 16
)

// meter ends an attempt that passes its limits. It does so by panicking with
// a *stopError, as the library's hooks have no other way to stop it.
type meter struct {
	ctx      context.Context
	limits   limits
	began    time.Time
	steps    int
	maxSteps int
	// nextClockRead is the step at which the clock is next read.
	nextClockRead int
	// heldBytes estimates the memory of the errors that are alive.
	heldBytes int
	// depth is that of the value in the instance that was last looked at.
	depth int
	// key is scratch space for appendKey.
	key []byte

	// inPatterns is the time spent matching, by the limits' patternClock.
	inPatterns time.Duration

	// turnBegan is when the check last got its core back, and yielded is how long it has been without it in all.
	turnBegan time.Time
	yielded   time.Duration
}

// stopError says which limit has ended an attempt.
type stopError struct {
	cause error
	// maybeStalled says that time ran out after little work, so the process may only have been paused.
	maybeStalled bool
}

func (e *stopError) Error() string { return e.cause.Error() }
func (e *stopError) Unwrap() error { return e.cause }

// start resets the meter for work that may take maxSteps.
func (m *meter) start(ctx context.Context, lim limits, maxSteps int) {
	now := time.Now()
	*m = meter{ctx: ctx, limits: lim, began: now, turnBegan: now, maxSteps: maxSteps, nextClockRead: stepsPerClockRead}
}

// spend counts steps. It ends the attempt when they run out, and now and then checks the clock.
func (m *meter) spend(steps int) {
	m.steps += steps
	if m.steps > m.maxSteps {
		panic(&stopError{cause: errSteps})
	}
	if m.steps >= m.nextClockRead {
		m.checkClock()
	}
}

// hold counts memory that stays in use until the caller winds heldBytes back. Too much ends the attempt.
func (m *meter) hold(bytes int) {
	m.heldBytes += bytes
	if m.heldBytes > m.limits.heldBytes {
		panic(&stopError{cause: errMemory})
	}
}

// holdErrors counts the memory of n errors at the current depth.
func (m *meter) holdErrors(n int) {
	m.hold(n * (errorBytes + pathTokenBytes*m.depth))
}

// checkClock ends the attempt if its caller has gone or its time is up.
func (m *meter) checkClock() {
	m.nextClockRead = m.steps + stepsPerClockRead
	if err := m.ctx.Err(); err != nil {
		panic(&stopError{cause: err})
	}
	if m.wallTimeLeft() <= 0 {
		m.timeOut(errBusy)
	}
	m.giveWay()
}

// giveWay offers the core to others once a turn is over. The kernel would let a long check keep it for milliseconds,
// and another tenant's call would wait that long each of the dozens of times that it wakes.
func (m *meter) giveWay() {
	now := time.Now()
	if now.Sub(m.turnBegan) < turnLength || m.yielded >= m.limits.yieldTime {
		return
	}
	yieldCore()
	m.turnBegan = time.Now()
	m.yielded += m.turnBegan.Sub(now)
}

func (m *meter) wallTimeLeft() time.Duration { return m.limits.wallTime - time.Since(m.began) }

// timeOut ends the attempt for lack of time.
func (m *meter) timeOut(cause error) {
	panic(&stopError{cause: cause, maybeStalled: m.steps < stallSteps})
}
