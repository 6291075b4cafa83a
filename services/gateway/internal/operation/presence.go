package operation

import (
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
)

// presenceDelay spares auth the waits that return at once.
const presenceDelay = 100 * time.Millisecond

// waitCounts counts the waits that each agent holds at this gateway.
type waitCounts struct {
	mu      sync.Mutex
	byAgent map[string]int
}

// add changes an agent's count, and returns the new one.
func (w *waitCounts) add(agentID string, change int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byAgent == nil {
		w.byAgent = map[string]int{}
	}
	w.byAgent[agentID] += change
	count := w.byAgent[agentID]
	if count == 0 {
		delete(w.byAgent, agentID)
	}
	return count
}

// showAsWaiting has the calling agent show as waiting for so many seconds. Call the function that it returns when the
// wait is over. Presence is only advice, so nothing waits for auth, and a failure changes nothing.
func (c *Call) showAsWaiting(ctx context.Context, seconds int32) (over func(ranItsTime bool)) {
	agentID := principal.From(ctx).GetAgentId()
	c.waits.add(agentID, 1)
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
		wasLast := c.waits.add(agentID, -1) == 0
		if wasShown && wasLast && !ranItsTime {
			go takeBack()
		}
	}
}
