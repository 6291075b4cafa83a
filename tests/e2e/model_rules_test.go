package e2e

import (
	"cmp"
	"slices"
	"strings"
)

// model says what one workspace's tasks should do. It uses none of the product's rules, and its time is in minutes.
type model struct {
	now   int
	tasks []*modelTask
}

type modelGroup struct {
	needed  int
	settled bool
	tasks   []*modelTask
}

type modelTask struct {
	id, status, failCode, result string
	// to is empty while a pool's task is unclaimed.
	from, to string
	answers  int
	// deadline is 0 for none.
	deadline int
	read     bool

	// remindAfter is 0 for no reminders.
	remindAfter int
	quietSince  int
	// nudges counts the reminders and the stall since quietSince.
	nudges int

	pooled bool
	// offers is how many members of the pool have been woken in this turn of offers.
	offers        int
	offeredAt     int
	formerHolders []string

	modelJob

	isSubtask bool
	subtasks  []*modelTask
	group     *modelGroup
	// wakes holds "agent reason" for each wake that is owed to an agent.
	wakes []string
	// raced says that one move of the clock could end the task through a relative, or reach a clock of its own. The
	// sweeper may have come to either first, so the model knows only the task's status.
	raced bool
}

// modelCall is one call of a tool on a task.
type modelCall struct {
	tool, actor, result string
	leaseID             string
	retryable           bool
	release             bool
	// delay is the minutes for which a release holds the task back.
	delay int
}

// ending says how a task closes, and for what reason each side is woken. An empty reason wakes nobody.
type ending struct {
	// failCode is empty for a task that is done.
	failCode      string
	wakeSender    string
	wakeRecipient string
}

const (
	modelLease     = 15
	modelMaxLapses = 3

	// person is the workspace's owner, who may do what a task's sender may.
	person = "person"
	// anyMember stands for the member of a pool that the relay picks.
	anyMember = "member"
)

var (
	modelPool = []string{"Coder", "Tester"}
	expiry    = ending{failCode: "expired", wakeSender: "failure", wakeRecipient: "cancelled"}
)

func (t *modelTask) unfinished() bool { return t.status == "open" || t.status == "needs_info" }

func (t *modelTask) wake(agent, reason string) {
	if agent != "" && agent != person && reason != "" {
		t.wakes = append(t.wakes, agent+" "+reason)
	}
}

func (m *model) add(t *modelTask) {
	t.status = "open"
	t.sentAt = m.now
	if t.maxAttempts > 0 {
		t.attempt = 1
	}
	if t.heldUntil == 0 {
		m.offer(t)
	}
	m.tasks = append(m.tasks, t)
}

// noteActivity starts the quiet time again, once the recipient has seen the task.
func (m *model) noteActivity(t *modelTask, actor string) {
	if actor == t.to {
		t.read = true
	}
	if t.read {
		t.quietSince = m.now
		t.nudges = 0
	}
}

// take gives a task to its recipient, or to a member of its pool.
func (m *model) take(t *modelTask, member string) {
	t.to = member
	if t.pooled {
		t.failedBy = ""
	}
	t.formerHolders = slices.DeleteFunc(t.formerHolders, func(name string) bool { return name == member })
}

func (m *model) close(t *modelTask, end ending) {
	t.failCode = end.failCode
	t.status = "failed"
	if end.failCode == "" {
		t.status = "done"
	}
	// The sender of a group hears only of the whole group.
	if t.group == nil {
		t.wake(t.from, end.wakeSender)
	}
	if !t.held() {
		t.wake(t.to, end.wakeRecipient)
	}

	if t.status == "failed" {
		m.cancelSubtasks(t)
	}
	if t.group != nil && !t.group.settled {
		m.settle(t.group)
	}
	// A task that someone has had does not stay hidden.
	if len(t.formerHolders) > 0 {
		t.heldUntil = 0
	}
}

func (m *model) cancelSubtasks(parent *modelTask) {
	for _, subtask := range parent.subtasks {
		// A sender that still holds the parent hears of that instead.
		if subtask.from == parent.to && !parent.held() {
			m.cancel(subtask, "")
		} else {
			m.cancel(subtask, "failure")
		}
	}
}

// cancel lets a deadline that has come go first.
func (m *model) cancel(t *modelTask, wakeSender string) {
	m.expireIfDue(t)
	if t.unfinished() {
		m.close(t, ending{failCode: "cancelled", wakeSender: wakeSender, wakeRecipient: "cancelled"})
	}
}

// settle ends a group that has enough results, or can no longer get them.
func (m *model) settle(group *modelGroup) {
	var done, possible int
	for _, t := range group.tasks {
		if t.status == "done" {
			done++
		}
		if t.status != "failed" {
			possible++
		}
	}
	if done < group.needed && possible >= group.needed {
		return
	}
	group.settled = true
	group.tasks[0].wake("Planner", "group")
	for _, t := range group.tasks {
		m.cancel(t, "")
	}
}

func (m *model) expireIfDue(t *modelTask) {
	if t.unfinished() && t.deadline > 0 && t.deadline <= m.now {
		m.close(t, expiry)
	}
}

// call makes a call on the model, and returns the error code that the relay should give.
func (m *model) call(t *modelTask, c modelCall) string {
	if t.repeatsFailure(c) {
		return ""
	}
	if refusal := t.refusal(c); refusal != "" {
		return refusal
	}
	switch {
	case c.tool == "get_task":
		if c.actor == t.to && !t.read && !t.held() {
			m.noteActivity(t, c.actor)
		}
		return ""
	case c.tool == "answer_task" && t.status != "needs_info":
		return "task_not_waiting"
	case c.tool == "complete_task" && t.status == "done" && c.result == t.result:
		return ""
	case c.tool == "report_progress" && !t.unfinished():
		return ""
	case !t.unfinished():
		return "task_closed"
	case c.tool == "complete_task" && !strings.HasPrefix(c.result, "{"):
		m.noteActivity(t, c.actor)
		return "result_schema_mismatch"
	default:
		m.change(t, c)
		return ""
	}
}

// change applies a call that the relay accepts.
func (m *model) change(t *modelTask, c modelCall) {
	wasUnclaimed := t.to == ""
	if !t.isSender(c.actor) {
		m.take(t, c.actor)
	}
	// Neither a release nor a report holds off the reminders of a sender who owes an answer.
	isSendersTurn := t.status == "needs_info" && (c.release || c.tool == "report_progress")
	if !isSendersTurn || wasUnclaimed {
		m.noteActivity(t, c.actor)
	}
	switch c.tool {
	case "claim_task":
		m.claim(t, c)
	case "report_progress":
		t.leaseEnd = m.now + modelLease
		t.reported = true
	case "answer_task":
		m.answer(t)
	case "ask":
		t.status = "needs_info"
		t.wake(t.from, "question")
	case "cancel_task":
		if c.actor == person {
			m.cancel(t, "failure")
		} else {
			m.cancel(t, "")
		}
	case "fail_task":
		m.fail(t, c)
	case "complete_task":
		t.result = c.result
		m.close(t, ending{wakeSender: "result"})
	}
}

func (m *model) answer(t *modelTask) {
	t.status = "open"
	t.answers++
	t.leaseEnd = m.now + modelLease
	switch {
	case t.held():
	case t.to == "":
		m.offer(t)
	default:
		t.wake(t.to, "answer")
	}
}

// pass moves the clock, and does what falls due.
func (m *model) pass(minutes int) {
	m.now += minutes
	var withClocks []*modelTask
	for _, t := range m.tasks {
		if t.unfinished() && (t.held() || t.leaseRuns() || t.remindAfter > 0) {
			withClocks = append(withClocks, t)
		}
	}
	for _, t := range m.tasks {
		m.expireIfDue(t)
		m.lapseIfDue(t)
		switch {
		case !t.unfinished():
		case t.held():
			m.endHoldIfDue(t)
		default:
			m.nudge(t)
		}
	}
	for _, t := range withClocks {
		mayHaveBeenCancelled := t.status == "failed" && t.leased && (t.group != nil || t.isSubtask)
		if t.failCode == "cancelled" || mayHaveBeenCancelled {
			t.markRaced()
		}
	}
}

func (t *modelTask) markRaced() {
	t.raced = true
	for _, subtask := range t.subtasks {
		subtask.markRaced()
	}
}

// nudge wakes whoever a quiet task waits for. However many reminders fell due at once, there is one wake.
func (m *model) nudge(t *modelTask) {
	reminderDue, stallDue := m.takeDueNudges(t)
	if stallDue {
		t.wake(t.from, "stalled")
	}
	switch {
	case reminderDue && t.status == "needs_info":
		t.wake(t.from, "reminder")
	case reminderDue:
		t.wake(cmp.Or(t.to, anyMember), "reminder")
		t.offers = t.offers%len(modelPool) + 1
	case t.to == "" && t.status == "open" && t.offeredAt < m.now && t.offers < len(modelPool):
		t.wake(anyMember, "task")
		t.offers++
	}
}

// takeDueNudges counts off the nudges whose time has come. The last of a task's nudges is its stall.
func (m *model) takeDueNudges(t *modelTask) (reminderDue, stallDue bool) {
	if t.remindAfter == 0 {
		return false, false
	}
	quietMinutes := []int{5, 10, 20, 30}
	if t.read {
		quietMinutes = []int{t.remindAfter, 2 * t.remindAfter}
	}
	for t.nudges < len(quietMinutes) && t.quietSince+quietMinutes[t.nudges] <= m.now {
		t.nudges++
		if t.nudges == len(quietMinutes) {
			stallDue = true
		} else {
			reminderDue = true
		}
	}
	return reminderDue, stallDue
}
