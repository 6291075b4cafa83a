package task

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The states of a task's progress.
const (
	progressScheduled      = "scheduled"
	progressRetrying       = "retrying"
	progressUnclaimed      = "unclaimed"
	progressPending        = "pending"
	progressRead           = "read"
	progressAwaitingAnswer = "awaiting_answer"
	progressClosed         = "closed"
)

// Progress says how far a task has come, and why it is not done.
type Progress struct {
	State string
	Since time.Time
	// Detail is in sentences for the viewer. It does not say why a pending task is unread, since only its wakes can.
	Detail string
	// ForGuest says that the viewer is outside the recipient's workspace, and so is told no detail.
	ForGuest bool
	// Report is empty once the task has closed. A guest sees it too, as it does the recipient's questions.
	Report Report
}

// ProgressFor returns as much of the task's progress as the viewer may know. stored holds the task's events, or at
// least the latest that is about a refused result.
func (t *Task) ProgressFor(viewer Actor, stored []Event) Progress {
	refusal := t.describeLastRefusal(stored)
	progress := t.progress(refusal != "")
	if !t.Closed() {
		progress.Report = t.Report
	}
	if !t.isGuest(viewer) {
		sentences := []string{progress.Detail, t.describeReturn(), refusal}
		progress.Detail = strings.Join(without(sentences, ""), " ")
		return progress
	}
	progress.ForGuest = true
	progress.Detail = ""
	if progress.State == progressRead {
		// QuietSince would give away the host's refused results and subtasks.
		progress.Since = t.Marks.FirstReadAt
	}
	return progress
}

func (t *Task) progress(hadRefusal bool) Progress {
	recipient := t.Recipient.Name
	quietSince := t.Reminders.QuietSince
	reminded := t.Reminders.Nudges > 0
	hasFreshNews := t.Marks.RecipientUnread > 0 && !reminded && !t.hasReportedSinceNews()
	hasReported := !t.Report.At.IsZero()

	switch {
	case t.Status == Done:
		detail := recipient + " sent a result that matches the schema."
		return Progress{State: progressClosed, Since: t.ClosedAt, Detail: detail}
	case t.Status == Failed:
		detail := "The task failed: " + strings.ReplaceAll(t.FailCode, "_", " ") + "."
		return Progress{State: progressClosed, Since: t.ClosedAt, Detail: detail}
	case t.Status == NeedsInfo:
		detail := t.Asker() + " has asked a question, and waits for " + t.Sender.Name + " to answer it."
		return Progress{State: progressAwaitingAnswer, Since: t.UpdatedAt, Detail: detail}
	case t.Hold.Held:
		return t.progressOfHeld()
	case t.Unclaimed():
		offers := len(t.Pool.OfferedTo)
		detail := fmt.Sprintf("No member of %s has claimed the task; it has been offered to %d.", recipient, offers)
		return Progress{State: progressUnclaimed, Since: quietSince, Detail: detail}
	case t.Marks.FirstReadAt.IsZero() && t.ToAnyone && t.Family.GroupID != "":
		detail := "The group's tasks for person:* share one notification and one place in each inbox."
		return Progress{State: progressPending, Since: quietSince, Detail: detail}
	case t.Marks.FirstReadAt.IsZero() || hasFreshNews:
		return Progress{State: progressPending, Since: quietSince}
	case t.Recipient.IsHuman():
		return t.progressOfPerson()
	case reminded && (hadRefusal || hasReported):
		detail := recipient + " has gone quiet, and has been reminded."
		return Progress{State: progressRead, Since: quietSince, Detail: detail}
	case hasReported:
		detail := recipient + " has reported its progress, and still owes a result."
		return Progress{State: progressRead, Since: quietSince, Detail: detail}
	case hadRefusal:
		detail := recipient + " has read the task, and still owes a result."
		return Progress{State: progressRead, Since: quietSince, Detail: detail}
	case reminded:
		detail := recipient + " read the task, has shown no activity since, and has been reminded."
		return Progress{State: progressRead, Since: quietSince, Detail: detail}
	case !t.SentToPool() && t.Lease.ID != "":
		detail := recipient + " has claimed the task and has not answered yet."
		return Progress{State: progressRead, Since: quietSince, Detail: detail}
	default:
		detail := recipient + " has read the task and has not answered yet."
		return Progress{State: progressRead, Since: quietSince, Detail: detail}
	}
}

// hasReportedSinceNews reports whether the recipient has shown that it is at work since the last step and message.
func (t *Task) hasReportedSinceNews() bool {
	return !t.Report.At.Before(t.UpdatedAt) && !t.Report.At.Before(t.LastMessageAt)
}

// describeReturn returns a sentence for an open task that is on a later try, which its state alone would hide.
func (t *Task) describeReturn() string {
	switch {
	case t.Status != Open || t.Hold.Held:
		return ""
	case t.Attempts.Failed > 0:
		return fmt.Sprintf("This is attempt %d of %d.", t.Attempt(), t.Request.MaxAttempts)
	case !t.SentToPool() && t.hasHadLease() && t.Lease.ID == "":
		return "An earlier claim has ended, and the task has not been claimed again."
	default:
		return ""
	}
}

// progressOfHeld is for an open task that waits for its time.
func (t *Task) progressOfHeld() Progress {
	until := t.Hold.NotBefore.UTC().Format(time.RFC3339)
	switch {
	case t.awaitsRetry():
		detail := fmt.Sprintf("Attempt %d of %d has failed. The next can begin at %s.",
			t.Attempts.Failed, t.Request.MaxAttempts, until)
		return Progress{State: progressRetrying, Since: t.UpdatedAt, Detail: detail}
	case t.Hold.Returns > 0:
		detail := "The task has been given back, and is held until " + until + "."
		return Progress{State: progressScheduled, Since: t.UpdatedAt, Detail: detail}
	default:
		detail := "The task is held until " + until + ", when " + t.Recipient.Name + " will get it."
		return Progress{State: progressScheduled, Since: t.CreatedAt, Detail: detail}
	}
}

// progressOfPerson is for a task that a person has opened. Her reminders may have come before that, or after.
func (t *Task) progressOfPerson() Progress {
	since := t.Reminders.QuietSince
	if t.Marks.FirstReadAt.After(since) {
		since = t.Marks.FirstReadAt
	}
	detail := t.Recipient.Name + " has opened the task and has not answered yet."
	if t.OpenToAnyone() {
		detail = "A member has opened the task, and nobody has answered yet."
	}
	return Progress{State: progressRead, Since: since, Detail: detail}
}

// MayHaveRefusal reports whether the task's progress can depend on its events.
func (t *Task) MayHaveRefusal() bool { return t.EventCount > 0 && t.Status != Done }

// describeLastRefusal returns a sentence about the latest refused result, unless a later one was accepted.
func (t *Task) describeLastRefusal(stored []Event) string {
	if !t.MayHaveRefusal() {
		return ""
	}
	for _, event := range slices.Backward(stored) {
		if event.Kind != eventRefused {
			continue
		}
		var refusal struct{ Agent, Error string }
		_ = json.Unmarshal(event.Details, &refusal) // The relay wrote them.
		why := strings.ReplaceAll(refusal.Error, "_", " ")
		if refusal.Error == "result_schema_mismatch" {
			why = "it did not match the schema"
		}
		return fmt.Sprintf("The last result that %s sent was refused: %s.", refusal.Agent, why)
	}
	return ""
}
