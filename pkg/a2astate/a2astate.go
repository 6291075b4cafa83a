// Package a2astate names a task's state as the A2A protocol does, so that a push and a reading agree.
package a2astate

// The states that a task of the relay can be in.
const (
	Submitted     = "TASK_STATE_SUBMITTED"
	Working       = "TASK_STATE_WORKING"
	InputRequired = "TASK_STATE_INPUT_REQUIRED"
	Completed     = "TASK_STATE_COMPLETED"
	Canceled      = "TASK_STATE_CANCELED"
	Failed        = "TASK_STATE_FAILED"
)

// Of returns the state of a task with this status and fail code. read says that its recipient has read it.
func Of(status, failCode string, read bool) string {
	switch {
	case status == "done":
		return Completed
	case status == "needs_info":
		return InputRequired
	case status == "open" && read:
		return Working
	case status == "open":
		return Submitted
	case failCode == "cancelled":
		return Canceled
	default:
		return Failed
	}
}
