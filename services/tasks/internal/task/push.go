package task

import (
	"github.com/replyslip-go/replyslip/pkg/a2astate"
	"github.com/replyslip-go/replyslip/pkg/fault"
)

// MaxPushSettings counts deleted settings too. Each new one can cause a push, so this also bounds the requests that a
// sender can have the relay make for one task.
const MaxPushSettings = 10

var errTooManyPushSettings = fault.Invalid.New("too_many_push_settings",
	"This task has had %d push settings, and can have no more. Replace one, by giving its id.", MaxPushSettings)

// PushState returns the task's state as a push names it.
func (t *Task) PushState() string {
	return a2astate.Of(t.Status, t.FailCode, !t.Marks.FirstReadAt.IsZero())
}

// OwesPush reports whether the change has moved a task with push settings to another state.
func (c *Change) OwesPush() bool { return c.PushCount > 0 && c.PushState() != c.pushStateBefore }

// CheckPusher lets only the sender at the task's push settings. To anyone else there is no such task.
func (t *Task) CheckPusher(actor Actor) error {
	if !actor.Is(t.Sender) {
		return NotFoundFor(actor)
	}
	return nil
}

// AddPushSetting counts a new setting. Saving that makes a racing change try again, and so find the setting.
func (c *Change) AddPushSetting() error {
	if c.PushCount >= MaxPushSettings {
		return errTooManyPushSettings
	}
	c.PushCount++
	c.Changed = true
	return nil
}
