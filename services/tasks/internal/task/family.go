package task

import "github.com/replyslip-go/replyslip/pkg/fault"

const (
	maxDepth     = 8
	maxUnderRoot = 500
)

// ErrUnknownParent refuses a parent that does not exist, or that the sender cannot see.
var ErrUnknownParent = fault.NotFound.New("not_found",
	"parent_id must be a task that you received. Call list_tasks to see your tasks.")

// stepAddSubtasks moves no task. It says who may add subtasks and when, and names that in refusals.
var stepAddSubtasks = Step{Name: "create_task with it as the parent", By: Recipient, From: Unfinished}

// Family is a task's ties to other tasks.
type Family struct {
	ParentID       string
	ParentSenderID string
	// RootID is the topmost ancestor of a subtask, and Depth counts the parents up to there.
	RootID       string
	Depth        int32
	SubtaskCount int32
	GroupID      string
	// AnchorID is the task that any change to several relatives locks first: the root, or the first task of the
	// root's group. A task without relatives is its own anchor.
	AnchorID string
}

// TreeID returns the id of the task at the top of this task's tree, which may be this task.
func (t *Task) TreeID() string {
	if t.Family.RootID == "" {
		return t.ID
	}
	return t.Family.RootID
}

// ShowsParentTo reports whether the viewer may learn of the task's parent. A subtask's recipient may not.
func (t *Task) ShowsParentTo(viewer Actor) bool {
	if t.Family.ParentID == "" {
		return false
	}
	return viewer.SpeaksFor(t.Sender) || viewer.ID == t.Family.ParentSenderID
}

// AddSubtasks counts new subtasks that the task's recipient sends, and returns the ties that each of them gets.
// underRoot is how many subtasks the task's whole tree has so far.
func (c *Change) AddSubtasks(count, underRoot int) (Family, error) {
	err := c.Check(stepAddSubtasks, "")
	if fault.Is(err, "not_found") {
		return Family{}, ErrUnknownParent
	}
	if err != nil {
		return Family{}, err
	}
	if c.Family.Depth >= maxDepth {
		return Family{}, fault.Conflict.New("chain_limit",
			"Subtasks go %d deep, and this task is at the bottom. Do the work yourself, or call fail_task.", maxDepth)
	}
	if underRoot+count > maxUnderRoot {
		return Family{}, fault.Conflict.New("chain_limit",
			"A task can have %d subtasks under it, and the root of this one has %d. Send fewer, larger ones.",
			maxUnderRoot, underRoot)
	}

	c.claimByActing()
	c.Changed = true
	c.Family.SubtaskCount += int32(count)
	// A token can send subtasks for a person, but that does not show that she has seen her task.
	if !c.Actor.mayBeAgent() {
		c.recordUnseenAction(c.Actor.ID)
	}
	return Family{
		ParentID:       c.ID,
		ParentSenderID: c.Sender.ID,
		RootID:         c.TreeID(),
		Depth:          c.Family.Depth + 1,
		AnchorID:       c.Family.AnchorID,
	}, nil
}

// EndsSubtasks reports whether the change has failed a task that has subtasks. Each must then get EndWithParent.
func (c *Change) EndsSubtasks() bool {
	return c.JustClosed() && c.Status == Failed && c.Family.SubtaskCount > 0
}

// EndWithParent cancels a subtask whose parent has failed.
func (c *Change) EndWithParent(parent *Change) {
	// A pool's former holder does not hear of the parent's end. Nor does a host whose guest has been shut out.
	senderHears := c.Sender.ID == parent.Recipient.ID && parent.FailCode != StepAccessRevoked.FailCode
	// Nor is a person told that her task was cancelled or has expired.
	if c.Sender.IsHuman() && parent.FailCode != StepFail.FailCode {
		senderHears = false
	}
	if parent.closedWhileHeld {
		senderHears = false
	}
	step := StepParentFailsUnheard
	if senderHears {
		step = StepParentFails
	}
	c.cancelForRelative(step, reasonParentFailed)
}

// cancelForRelative fails a task that is no longer needed. One that is overdue expires instead.
func (c *Change) cancelForRelative(step Step, reason string) {
	if c.Closed() {
		return
	}
	if c.reached(c.DeadlineAt) {
		c.catchUp()
		return
	}
	c.fail(step, Relay, reason)
}
