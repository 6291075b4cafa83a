package task

import "time"

// Attempts is how the recipient's tries at a task have gone.
type Attempts struct {
	// Failed counts the attempts that have ended with the task still open.
	Failed int32
	// Earlier says why they have failed, oldest first. It is empty once a host has deleted its side of the task.
	Earlier []FailedAttempt
	// Retryable says that the failure which has closed the task was a retryable one.
	Retryable bool
}

// FailedAttempt is an attempt that was followed by another. Its JSON form is stored.
type FailedAttempt struct {
	Agent    string    `json:"agent"`
	Reason   string    `json:"reason"`
	FailedAt time.Time `json:"failed_at"`
}

// Attempt returns the number of the current or last attempt, from 1. It is 0 for a task that is not retried.
func (t *Task) Attempt() int32 {
	if t.Request.MaxAttempts == 0 {
		return 0
	}
	return t.Attempts.Failed + 1
}
