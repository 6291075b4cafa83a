package operation

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
)

// presenceDelay spares auth the waits that return at once.
const presenceDelay = 100 * time.Millisecond

// showAsWaiting has the calling agent show as waiting for so many seconds. Call the function that it returns when the
// wait is over. Presence is only advice, so nothing waits for auth, and a failure changes nothing.
func (c *Call) showAsWaiting(ctx context.Context, seconds int32) (over func(ranItsTime bool)) {
	ctx = context.WithoutCancel(ctx)
	recorded := make(chan *timestamppb.Timestamp, 1)
	delayed := time.AfterFunc(presenceDelay, func() {
		res, _ := c.Agents.SetWaiting(ctx, &authv1.SetWaitingRequest{Seconds: seconds})
		recorded <- res.GetEndsAt()
	})
	takeBack := func() {
		endsAt := <-recorded
		// Auth of release 0.1.0 names no time, and would also end the agent's next wait.
		if endsAt != nil {
			_, _ = c.Agents.SetWaiting(ctx, &authv1.SetWaitingRequest{OnlyIfEndsAt: endsAt})
		}
	}
	return func(ranItsTime bool) {
		wasShown := !delayed.Stop()
		if wasShown && !ranItsTime {
			go takeBack()
		}
	}
}
