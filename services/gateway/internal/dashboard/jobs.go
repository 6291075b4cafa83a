package dashboard

import (
	"net/url"
	"slices"
	"time"
	_ "time/tzdata" // A container may have no zones of its own.

	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// These read and show what makes a task a job: its priority, its hold, its attempts and the task that it follows.

// typedTimeLayout is what a browser's field for a date and time sends.
const typedTimeLayout = "2006-01-02T15:04"

// IsHeld reports whether a task is still kept from its recipient.
func (v *visit) IsHeld(task view.Task) bool {
	return task.CompletedAt == nil && task.NotBefore != nil && parseTime(task.NotBefore).After(v.desk.Relay.Now())
}

// FollowUpPath leads to New task for a task that follows this one. It is empty unless the visitor was a party to it.
func (v *visit) FollowUpPath(task view.Task) string {
	query := url.Values{"follows": {task.ID}}
	switch {
	case v.IsMine(task.FromAgentID):
		query.Set("to", addressOf(task))
	case v.IsMine(plain(task.ToAgentID)):
		query.Set("to", task.From)
	default:
		return ""
	}
	return newTaskPath + "?" + query.Encode()
}

// addJob adds only what the form has set, so that a plain task needs nothing new of the tasks service.
func (given arguments) addJob(f form) {
	for _, name := range []string{"max_attempts", "retry_delay_seconds", "remind_after_seconds"} {
		if f.text(name) != "" {
			given[name] = f.number(name)
		}
	}
	if f.hasPriority() {
		given["priority"] = f.text("priority")
	}
	if f.text("follows") != "" {
		given["follows"] = f.text("follows")
	}
}

func (f form) hasPriority() bool { return !slices.Contains([]string{"", "normal"}, f.text("priority")) }

// notBefore reads the time by the clocks of the form's zone. A blank zone is UTC.
func (f form) notBefore() (string, error) {
	zone, err := time.LoadLocation(f.text("timezone"))
	// The name Local would be the relay's own zone.
	if err != nil || f.text("timezone") == "Local" {
		return "", input.Refuse("timezone", "must be a zone's exact name, such as Europe/Berlin or UTC")
	}
	at, err := time.ParseInLocation(typedTimeLayout, f.text("not_before"), zone)
	if err != nil {
		return "", input.Refuse("not_before", "must be a date and a time, such as 2030-01-31T09:00")
	}
	return at.UTC().Format(time.RFC3339), nil
}
