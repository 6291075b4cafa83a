package watcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/driver"
	"github.com/replyslip-go/replyslip/pkg/wake"
)

const (
	// stopGrace lets a notice that is half typed be finished when the watcher is told to stop.
	stopGrace = 5 * time.Second
	// failureMemory is how long a logged failure is remembered. It outlasts all of a wake's attempts.
	failureMemory = 15 * time.Minute
)

// nudger calls the drivers, and logs each outcome that it has not logged before.
type nudger struct {
	drivers map[string]driver.Driver
	logf    func(format string, args ...any)

	mu sync.Mutex
	// working holds the drivers whose last check passed.
	working map[string]bool
	// deferredFor holds the reason last logged for a place.
	deferredFor map[place]string
	// failedFor and warnedOf hold the failure and the warning last logged for a place, while they last.
	failedFor, warnedOf map[place]string
	// failedAt holds when each logged failure last happened.
	failedAt map[failure]time.Time
}

// failure is a wake that a driver could not deliver.
type failure struct{ wakeID, driver string }

// newNudger checks every driver. One that fails is checked again when a wake needs it.
func newNudger(ctx context.Context, drivers map[string]driver.Driver, logf func(string, ...any)) *nudger {
	n := &nudger{
		drivers:     drivers,
		logf:        logf,
		working:     map[string]bool{},
		deferredFor: map[place]string{},
		failedFor:   map[place]string{},
		warnedOf:    map[place]string{},
		failedAt:    map[failure]time.Time{},
	}
	for _, name := range slices.Sorted(maps.Keys(drivers)) {
		if err := n.checkDriver(ctx, name); err != nil {
			logf("driver %s is not available: %v", name, err)
		} else {
			logf("driver %s is ready", name)
		}
	}
	return n
}

// checkDriver returns why the named driver cannot work. A driver that has passed once is not asked again.
func (n *nudger) checkDriver(ctx context.Context, name string) error {
	if n.drivers[name] == nil {
		return fmt.Errorf("this CLI has no driver named %q", name)
	}
	n.mu.Lock()
	working := n.working[name]
	n.mu.Unlock()
	if working {
		return nil
	}
	err := n.drivers[name].Check(ctx)
	if _, works := errors.AsType[*driver.CaveatError](err); works {
		n.logf("warning: %v", err)
		err = nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.working[name] = err == nil
	return err
}

// nudge types one notice for all the wakes of a place, and logs the outcome.
func (n *nudger) nudge(ctx context.Context, at place, wakes []api.LocalWake) error {
	if ctx.Err() != nil {
		return driver.Defer("the watcher is stopping")
	}
	// The typing outlives ctx by stopGrace.
	typing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stopWaiting := context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })
	defer stopWaiting()

	var warning string
	err := n.checkDriver(typing, at.driver)
	if err == nil {
		warning, err = n.drivers[at.driver].Nudge(typing, at.target, noticeFor(wakes))
	}
	n.logOutcome(at, wakes, err)
	if err == nil {
		n.logWarning(at, warning)
	}
	return err
}

// logWarning logs the warning that came with a delivery, unless it came with the one before too.
func (n *nudger) logWarning(at place, warning string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if warning != "" && warning != n.warnedOf[at] {
		n.logf("warning: %s", warning)
	}
	n.warnedOf[at] = warning
}

// noticeFor chooses one of the two fixed notices. The relay's own text is never typed.
func noticeFor(wakes []api.LocalWake) string {
	for _, fetched := range wakes {
		if fetched.Notice == wake.GuestNotice {
			return wake.GuestNotice
		}
	}
	return wake.Notice
}

// logOutcome logs every delivery, and a deferral or a wake's first failure if its reason has changed.
func (n *nudger) logOutcome(at place, wakes []api.LocalWake, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	agent := cmp.Or(wakes[0].AgentName, at.target)
	if deferral, ok := errors.AsType[*driver.DeferredError](err); ok {
		if n.deferredFor[at] != deferral.Reason {
			n.logf("deferred %s: %s", agent, deferral.Reason)
		}
		n.deferredFor[at] = deferral.Reason
		return
	}
	delete(n.deferredFor, at)
	if err == nil {
		delete(n.failedFor, at)
		n.logf("woke %s", agent)
		return
	}
	anyNew := n.rememberFailures(at.driver, wakes)
	if anyNew && n.failedFor[at] != err.Error() {
		n.logf("could not wake %s: %v", agent, err)
		n.failedFor[at] = err.Error()
	}
}

// rememberFailures reports whether any of the wakes has failed for the first time. The caller holds mu.
func (n *nudger) rememberFailures(driverName string, wakes []api.LocalWake) bool {
	maps.DeleteFunc(n.failedAt, func(_ failure, when time.Time) bool { return time.Since(when) > failureMemory })
	known := len(n.failedAt)
	for _, failed := range wakes {
		n.failedAt[failure{wakeID: failed.ID, driver: driverName}] = time.Now()
	}
	return len(n.failedAt) > known
}
