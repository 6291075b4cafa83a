package view

import (
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// FailedAttempt is an attempt at a task that was followed by another.
type FailedAttempt struct {
	Attempt  int32  `json:"attempt"`
	Agent    string `json:"agent"`
	Reason   string `json:"reason"`
	FailedAt Time   `json:"failed_at" null:"never"`
}

func failedAttemptOf(attempt *tasksv1.FailedAttempt) FailedAttempt {
	return FailedAttempt{
		Attempt:  attempt.GetAttempt(),
		Agent:    attempt.GetAgent(),
		Reason:   attempt.GetReason(),
		FailedAt: timeOf(attempt.GetFailedAt()),
	}
}

// Report is a recipient's latest report of progress, as the list of a workspace's tasks shows it.
type Report struct {
	Note    string `json:"note"`
	Percent *int32 `json:"percent,omitempty"`
}

// showJob fills in the members that a plain task does not have.
func showJob(shown *Task, task *tasksv1.Task) {
	shown.Priority = task.GetPriority()
	shown.NotBefore = timeOf(task.GetNotBefore())
	shown.Follows = task.GetFollows()
	shown.Retryable = task.GetRetryable()
	if report := task.GetReport(); report != nil {
		shown.Report = &Report{Note: report.GetNote(), Percent: report.Percent}
	}
	if task.GetMaxAttempts() == 0 {
		return
	}
	shown.Attempt = task.GetAttempt()
	shown.MaxAttempts = task.GetMaxAttempts()
	shown.RetryDelaySeconds = new(task.GetRetryDelaySeconds())
	shown.EarlierAttempts = rpc.Map(task.GetEarlierAttempts(), failedAttemptOf)
}
