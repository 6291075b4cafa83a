package operation

import (
	"context"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/directory"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// progressOf says why a task is not done. known is what the tasks service can tell by itself.
func (c *Call) progressOf(ctx context.Context, task *tasksv1.Task, known *tasksv1.Progress) view.Progress {
	if !dependsOnWakes(known) {
		return view.ProgressOf(known)
	}
	return c.progressByWakes(ctx, task, known, c.wakesOf(ctx, task))
}

// dependsOnWakes is true of a task that has not been read. A guest may learn nothing of how its host is woken.
func dependsOnWakes(known *tasksv1.Progress) bool {
	return known.GetState() == "pending" && !known.GetGuest()
}

// wakesOf returns nil when the dispatcher does not answer.
func (c *Call) wakesOf(ctx context.Context, task *tasksv1.Task) *wakesv1.ListTaskWakesResponse {
	ctx, cancel := context.WithTimeout(ctx, sideCallTimeout)
	defer cancel()
	wakes, err := c.Wakes.ListTaskWakes(ctx, &wakesv1.ListTaskWakesRequest{TaskId: task.GetId()})
	if err != nil {
		return nil
	}
	return wakes
}

// progressByWakes explains an unread task by its wakes.
func (c *Call) progressByWakes(
	ctx context.Context,
	task *tasksv1.Task,
	known *tasksv1.Progress,
	wakes *wakesv1.ListTaskWakesResponse,
) view.Progress {
	var progress *tasksv1.Progress
	if directory.IsPerson(task.GetTo()) {
		progress = progressOfPerson(task, wakes)
	} else {
		progress = c.progressOfAgent(ctx, task, wakes)
	}
	if progress.GetState() != "woken" {
		progress.Since = known.GetSince()
	}
	if known.GetDetail() != "" {
		// A sentence that ends in a wake's error has no full stop.
		progress.Detail = strings.TrimSuffix(progress.GetDetail(), ".") + ". " + known.GetDetail()
	}
	// A task that has news for its recipient can still have a report.
	progress.Note = known.GetNote()
	progress.Percent = known.Percent
	progress.ReportedAt = known.GetReportedAt()
	return view.ProgressOf(progress)
}

// progressOfAgent also goes by the recipient's presence.
func (c *Call) progressOfAgent(
	ctx context.Context, task *tasksv1.Task, wakes *wakesv1.ListTaskWakesResponse,
) *tasksv1.Progress {
	ctx, cancel := context.WithTimeout(ctx, sideCallTimeout)
	defer cancel()
	recipient, _ := c.Directory.AgentWithPresence(ctx, task.GetToAgentId()) // without it, the wakes say what they can

	unread := unreadTask{
		name:       task.GetTo(),
		recipient:  recipient,
		wake:       latestWake(wakes.GetWakes(), task.GetToAgentId()),
		wakesKnown: wakes != nil,
	}
	state, detail := unread.explain()
	return &tasksv1.Progress{State: state, Detail: detail, Since: unread.wake.GetDeliveredAt()}
}

// latestWake returns the agent's newest wake that was not cancelled, or nil. The wakes are oldest first.
func latestWake(wakes []*wakesv1.Wake, agentID string) *wakesv1.Wake {
	for _, wake := range slices.Backward(wakes) {
		if wake.GetAgentId() == agentID && wake.GetStatus() != "cancelled" {
			return wake
		}
	}
	return nil
}

// unreadTask is what is known of why a recipient has not read a task.
type unreadTask struct {
	// name is the recipient's.
	name string
	// recipient is nil when auth did not answer.
	recipient *directory.Agent
	// wake is the recipient's latest for this task, or nil.
	wake *wakesv1.Wake
	// wakesKnown is false when the dispatcher did not answer.
	wakesKnown bool
}

// explain returns a state of progress, and a sentence for its detail.
func (u unreadTask) explain() (state, detail string) {
	switch {
	case u.wake.GetStatus() == "delivered":
		return "woken", u.name + " was woken and has not read the task yet."
	case u.wake.GetStatus() == "failed":
		return "wake_failed", u.name + " could not be woken: " + u.wake.GetLastError()
	case u.getsNoWake():
		return "awaiting_poll", u.name + " " + howItWillLook(u.recipient.GetReachability())
	case u.recipient.GetPaused():
		return "wake_deferred", u.name + " is paused, so its wakes are held."
	case u.recipient.GetWatcherKeyRevoked():
		return "watcher_offline", u.name + " is tied to a watcher key that has been revoked. " +
			"Its owner must choose another watcher in its delivery."
	case u.recipient.GetDeliveryMode() == directory.ModeLocal && u.recipient.GetReachability() == directory.Offline:
		return "watcher_offline", "No watcher is running for " + u.name + ". Start one with replyslip watch."
	case !u.wakesKnown:
		return "waking", "The wake is stored, but the dispatcher is not answering."
	case u.wake.GetDeferredReason() != "":
		return "wake_deferred", "The watcher is holding " + u.name + "'s wake back: " + u.wake.GetDeferredReason()
	case u.wake.GetLastError() != "":
		return "waking", u.name + "'s wake will be tried again. The last attempt failed: " + u.wake.GetLastError()
	}
	return "waking", u.name + " is being woken."
}

// getsNoWake reports whether the recipient has no channel, or had none when the task was sent.
func (u unreadTask) getsNoWake() bool {
	if u.recipient == nil {
		return false
	}
	return u.recipient.GetDeliveryMode() == directory.ModeNone || u.wakesKnown && u.wake == nil
}

// howItWillLook ends a sentence that starts with the name of an agent that gets no wake.
func howItWillLook(reachability string) string {
	switch reachability {
	case directory.Waiting:
		return "is waiting for tasks and has not read this one yet."
	case directory.Polling:
		return "checks for tasks by itself, and will see this one at its next check."
	case directory.Overdue:
		return "checks for tasks by itself, but is overdue."
	}
	return "got no wake, and will see the task only when it looks."
}
