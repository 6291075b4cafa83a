package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	// The rest between two tries doubles from firstRest to longestRest.
	firstRest   = 250 * time.Millisecond
	longestRest = 30 * time.Second
	// longestRetryAfter is the span of a daily cap, which is the longest wait that a relay asks for.
	longestRetryAfter = 24 * time.Hour
)

// IsTemporary reports whether the same call may succeed later: the relay was away, overloaded or broken.
// The call may have taken effect all the same.
func IsTemporary(err error) bool {
	_, isUnreachable := errors.AsType[*UnreachableError](err)
	status := StatusOf(err)
	return isUnreachable ||
		status >= http.StatusInternalServerError ||
		status == http.StatusTooManyRequests ||
		HasCode(err, "unavailable", "overloaded", "internal_error", "transfer_stalled")
}

// didNothing reports whether err is temporary, and of a call that has surely had no effect.
func didNothing(err error) bool {
	failure, isNetwork := errors.AsType[*net.OpError](err)
	neverSent := isNetwork && failure.Op == "dial"
	return IsTemporary(err) && (neverSent || StatusOf(err) == http.StatusTooManyRequests || HasCode(err, "overloaded"))
}

// Retry repeats call for as long as its error is temporary, until ctx ends. So call must be safe to repeat.
// The rests double from 250 ms to 30 s, and none is shorter than the relay's Retry-After.
// onFailure hears of each failure before its rest, and may be nil.
func Retry(ctx context.Context, onFailure func(error), call func() error) error {
	return retrying{mayRepeat: IsTemporary, onFailure: onFailure}.run(ctx, call)
}

func (c *Client) retries() bool { return c.config.RetryFor > 0 }

// retry repeats call within the client's limit, and ctx's.
func (c *Client) retry(ctx context.Context, mayRepeat func(error) bool, call func() error) error {
	if !c.retries() {
		return call()
	}
	until := time.Now().Add(c.config.RetryFor)
	deadline, hasDeadline := ctx.Deadline()
	if hasDeadline && deadline.Before(until) {
		until = deadline
	}
	return retrying{mayRepeat: mayRepeat, onFailure: c.config.OnRetry, until: until}.run(ctx, call)
}

// retrying is a rule for trying again.
type retrying struct {
	mayRepeat func(error) bool
	onFailure func(error)
	// until is the latest start of a try, or zero for no limit. A rest that would end after it is not begun.
	until time.Time
}

func (r retrying) run(ctx context.Context, call func() error) error {
	backoff := firstRest
	for {
		began := time.Now()
		err := call()
		if !r.mayRepeat(err) || ctx.Err() != nil {
			return err
		}
		// A call that went well for so long has met a new outage, and not the last one.
		if time.Since(began) > longestRest {
			backoff = firstRest
		}
		rest := max(backoff, retryAfterOf(err))
		if !r.until.IsZero() && rest > time.Until(r.until) {
			return err
		}
		if r.onFailure != nil {
			r.onFailure(err)
		}
		stopped := pause(ctx, rest)
		if stopped != nil {
			return fmt.Errorf("%w, after: %s", stopped, err.Error())
		}
		backoff = min(2*backoff, longestRest)
	}
}

// retryAfterOf returns the wait that the relay, or a proxy before it, has asked for.
func retryAfterOf(err error) time.Duration {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.RetryAfter
	}
	if foreign, ok := errors.AsType[*NotRelayError](err); ok {
		return foreign.retryAfter
	}
	return 0
}

// parseRetryAfter reads a number of seconds, or a date as a proxy may send.
func parseRetryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	seconds, err := strconv.ParseUint(text, 10, 32)
	if err == nil {
		return min(time.Duration(seconds)*time.Second, longestRetryAfter)
	}
	date, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	return min(max(time.Until(date), 0), longestRetryAfter)
}

// pause waits, and returns ctx's error if that has ended.
func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err()
}
