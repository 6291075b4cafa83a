package task

import (
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
)

// Report is the latest that the recipient has said of its progress.
type Report struct {
	Note string
	// Percent is nil if the report has none.
	Percent *int32
	At      time.Time
}

// stepReport moves no task. It says who may report and when, and names that in refusals.
var stepReport = Step{Name: "report_progress", By: Recipient, From: Unfinished}

// ReportProgress replaces the task's report, and renews its lease. It owes no wake and no event.
// A closed task takes no report, but that is no refusal: the recipient reports in order to hear of it.
func (c *Change) ReportProgress(note string, percent *int32, leaseID string) error {
	err := c.actAsRecipient(stepReport, leaseID)
	if fault.Is(err, errClosed.Code) {
		return nil
	}
	if err != nil {
		return err
	}
	c.Changed = true
	c.Report = Report{Note: note, Percent: percent, At: c.Now}
	if c.Status == NeedsInfo {
		// The reminders are now the sender's, and the lease does not run.
		return nil
	}
	c.recordUnseenAction(c.Actor.ID)
	c.extendLease()
	return nil
}
