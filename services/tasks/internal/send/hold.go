package send

import (
	"time"

	"github.com/replyslip-go/replyslip/pkg/input"
)

const maxHoldDays = 30

// checkNotBefore refuses a time that is too far ahead, or that the task would not live to see.
func checkNotBefore(call TaskCall, now time.Time) error {
	hold := call.NotBefore.Sub(now)
	seconds := call.TimeAllowed.Seconds()
	switch {
	case hold > maxHoldDays*24*time.Hour:
		return input.Refuse("not_before", "must be at most %d days ahead", maxHoldDays)
	case call.TimeAllowed == 0 || hold < call.TimeAllowed:
		return nil
	case call.TimeIsDefault:
		return input.Refuse("not_before",
			"must be before the workspace's default deadline, %.0f seconds from now; set a longer deadline", seconds)
	default:
		return input.Refuse("not_before", "must be before the deadline, which is %.0f seconds from now", seconds)
	}
}
