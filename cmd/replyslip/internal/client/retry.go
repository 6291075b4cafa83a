package client

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/replyslip-go/replyslip/pkg/pause"
)

// The rest between two tries doubles from firstRest to longestRest.
const (
	firstRest   = 250 * time.Millisecond
	longestRest = 30 * time.Second
)

// IsTemporary reports whether the same call may succeed later: the relay was away, overloaded or broken.
func IsTemporary(err error) bool {
	status := StatusOf(err)
	return errors.Is(err, errUnreachable) ||
		status >= http.StatusInternalServerError ||
		status == http.StatusTooManyRequests ||
		Refused(err, "unavailable", "overloaded", "internal_error", "transfer_stalled")
}

// RetryWhileAway repeats call through temporary failures, until ctx ends. Each failure goes to onFailure first.
func RetryWhileAway(ctx context.Context, onFailure func(error), call func() error) error {
	rest := firstRest
	for {
		err := call()
		if !IsTemporary(err) || ctx.Err() != nil {
			return err
		}
		onFailure(err)
		if err := pause.For(ctx, rest); err != nil {
			return err
		}
		rest = min(2*rest, longestRest)
	}
}
