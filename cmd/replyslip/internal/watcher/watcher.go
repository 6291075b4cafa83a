// Package watcher fetches a workspace's local wakes from the relay and hands them to drivers.
package watcher

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"time"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/driver"
	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/pkg/wake"
)

const (
	// maxBacklogFetch bounds the fetching of a backlog, so that its first wakes are typed well within their lease.
	maxBacklogFetch = 15 * time.Second
	maxBackoff      = time.Minute
	// lastReportTimeout bounds the report that a stopping watcher sends.
	lastReportTimeout = 3 * time.Second
)

// localPort matches the part of a network error that differs for each connection.
var localPort = regexp.MustCompile(`:\d+->`)

// Watcher is one run of replyslip watch.
type Watcher struct {
	Relay   *client.Client
	Drivers map[string]driver.Driver
	// Interval is the first rest after a failure, and the least time between polls that find nothing.
	Interval time.Duration
	// Once does a single round and gives up at the first failure.
	Once bool
	// LockWorkspace is called when the workspace is known, before any nudge. Its error ends the run.
	LockWorkspace func(workspaceID string) error
	Logf          func(format string, args ...any)

	// relayHasAnswered means that a poll has succeeded, so the URL is right.
	relayHasAnswered bool
	tracker          *tracker
	queues           *queues
}

// Run delivers wakes until ctx ends, and then returns nil. It returns an error for a failure that waiting cannot mend.
func (w *Watcher) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w.tracker = newTracker(w.Relay)
	w.queues = &queues{
		nudger:     newNudger(ctx, w.Drivers, w.Logf),
		tracker:    w.tracker,
		reportEach: !w.Once,
		waiting:    map[place][]api.LocalWake{},
	}
	err := w.watch(ctx)
	if ctx.Err() != nil {
		err = nil // Being stopped is no failure.
	}
	if err != nil {
		stop()
	}
	w.queues.awaitEmpty()
	if w.Once && ctx.Err() == nil {
		return w.tracker.report(ctx)
	}
	lastReport, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastReportTimeout)
	defer cancel()
	_ = w.tracker.report(lastReport) // A wake that is not reported falls due again.
	return err
}

// watch learns the workspace, locks it, and then runs one round after another.
func (w *Watcher) watch(ctx context.Context) error {
	// A peek leases nothing, so a watcher that then finds the lock taken has delayed no wake.
	var first api.PolledReply
	err := w.retryWhileAway(ctx, func() (err error) {
		first, err = w.poll(ctx, api.PollWakesInput{Peek: new(true)})
		return err
	})
	if err != nil {
		return err
	}
	if err := w.LockWorkspace(first.WorkspaceID); err != nil {
		return err
	}
	w.Logf("watching workspace %s at %s", first.WorkspaceID, w.Relay.Origin)
	w.queues.add(ctx, first.Wakes) // A relay that knows no peek has leased these.
	if w.Once {
		_, err := w.fetchAndQueue(ctx, api.PollWakesInput{})
		return err
	}
	for {
		if err := w.retryWhileAway(ctx, func() error { return w.round(ctx) }); err != nil {
			return err
		}
	}
}

// round reports the outcomes so far, waits at the relay for wakes, and queues them.
func (w *Watcher) round(ctx context.Context) error {
	if err := w.tracker.report(ctx); err != nil {
		return err
	}
	began := time.Now()
	fetched, err := w.fetchAndQueue(ctx, api.PollWakesInput{WaitSeconds: new(wake.MaxPollSeconds)})
	if err != nil {
		return err
	}
	if fetched > 0 {
		return nil
	}
	// This paces the rounds when the relay does not hold the poll.
	return pause.For(ctx, w.Interval-time.Since(began))
}

// fetchAndQueue polls, and goes on while the replies are full, so that a backlog costs each agent one notice.
// It returns how many wakes came. They are queued even if a later poll fails.
func (w *Watcher) fetchAndQueue(ctx context.Context, firstPoll api.PollWakesInput) (int, error) {
	reply, err := w.poll(ctx, firstPoll)
	if err != nil {
		return 0, err
	}
	wakes := reply.Wakes
	deadline := time.Now().Add(maxBacklogFetch)
	for err == nil && len(reply.Wakes) >= wake.MaxPerPoll && time.Now().Before(deadline) {
		reply, err = w.poll(ctx, api.PollWakesInput{})
		wakes = append(wakes, reply.Wakes...)
	}
	w.queues.add(ctx, wakes)
	return len(wakes), err
}

// poll asks the relay once for the wakes that are due.
func (w *Watcher) poll(ctx context.Context, request api.PollWakesInput) (api.PolledReply, error) {
	reply, err := client.Call(ctx, w.Relay, api.PollWakesOp, request)
	if err != nil {
		return api.PolledReply{}, err
	}
	if reply.WorkspaceID == "" {
		return api.PolledReply{}, &client.NotRelayError{URL: w.Relay.Origin, Status: http.StatusOK}
	}
	w.relayHasAnswered = true
	return reply, nil
}

// retryWhileAway repeats step, ever more slowly, until it succeeds or cannot. It logs a failure whose cause is new.
func (w *Watcher) retryWhileAway(ctx context.Context, step func() error) error {
	rest := w.Interval
	longestRest := max(maxBackoff, w.Interval)
	loggedCause := ""
	for failures := 0; ; failures++ {
		err := step()
		if err == nil {
			if failures > 0 {
				w.Logf("the relay answers again")
			}
			return nil
		}
		if ctx.Err() != nil || w.Once || w.isFatal(err) {
			return err
		}
		cause := localPort.ReplaceAllString(err.Error(), "")
		if cause != loggedCause {
			w.Logf("%v; trying again in %v, and until it answers", err, rest)
		}
		loggedCause = cause
		if err := pause.For(ctx, rest); err != nil {
			return err
		}
		rest = min(2*rest, longestRest)
	}
}

// isFatal reports whether err means a refused key or a wrong URL, which waiting cannot mend.
// A proxy's 5xx page is neither, and a URL at which the relay has answered is not wrong.
func (w *Watcher) isFatal(err error) bool {
	status := client.StatusOf(err)
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		return true
	}
	if w.relayHasAnswered {
		return false
	}
	_, notRelay := errors.AsType[*client.NotRelayError](err)
	return status == http.StatusNotFound || (notRelay && !client.IsTemporary(err))
}
