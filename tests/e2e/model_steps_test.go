package e2e

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// These choose the model test's random steps, and take each on the relay and on the model.

func (r *modelRun) takeSteps() {
	for range r.random.IntN(35) {
		r.steps++
		roll := r.random.IntN(100)
		switch {
		case len(r.tasks) == 0 || roll < 16:
			r.sendSomething()
		case roll < 24:
			r.claimNext()
		default:
			r.callSomething()
		}
	}
}

func (r *modelRun) sendSomething() {
	task := modelTask{from: "Planner", to: "Coder", remindAfter: oneOf(r.random, 0, 10, 30)}
	if minutes := oneOf(r.random, 0, 20, 40); minutes > 0 {
		task.deadline = r.now + minutes
	}
	task.maxAttempts = oneOf(r.random, 0, 0, 0, 1, 2, 3)
	task.retryDelay = oneOf(r.random, modelRetryDelays...)
	task.priority = oneOf(r.random, modelPriorities...)
	if minutes := oneOf(r.random, 0, 0, 0, 0, 3, 15); minutes > 0 {
		task.hold(r.now, time.Duration(minutes)*time.Minute, 0)
	}
	kind := oneOf(r.random, "follower", "plain", "plain", "pool", "pool", "group", "subtask", "subtask")
	switch {
	case kind == "group":
		r.sendGroup(task)
	case kind == "pool":
		task.to = ""
		task.pooled = true
		r.send(&task, r.argumentsFor(task))
	case kind == "follower" && len(r.tasks) > 0:
		r.sendFollower(task, r.recentTask())
	case kind == "subtask" && len(r.tasks) > 0:
		r.sendSubtask(task, r.recentTask())
	default:
		r.send(&task, r.argumentsFor(task))
	}
}

func (r *modelRun) argumentsFor(task modelTask) JSON {
	arguments := with(JSON{"to": cmp.Or(task.to, "pool:dev"), "remind_after_seconds": 60 * task.remindAfter})
	if task.deadline > 0 {
		arguments["deadline_seconds"] = 60 * (task.deadline - r.now)
	}
	if task.maxAttempts > 0 {
		arguments["max_attempts"] = task.maxAttempts
		arguments["retry_delay_seconds"] = int(task.retryDelay.Seconds())
	}
	if task.held() {
		arguments["not_before"] = r.timeOf(task.heldUntil).Format(time.RFC3339Nano)
	}
	arguments["priority"] = task.priority
	return arguments
}

func (r *modelRun) send(task *modelTask, arguments JSON) {
	task.id = r.agents[task.from].Call("create_task", arguments).OK().At("task.id")
	r.add(task)
}

func (r *modelRun) sendGroup(pattern modelTask) {
	group := &modelGroup{needed: oneOf(r.random, 1, 2)}
	arguments := r.argumentsFor(pattern)
	arguments["to"] = []string{"Coder", "Tester"}
	arguments["quorum"] = group.needed
	for _, sent := range r.agents["Planner"].Call("create_task_group", arguments).OK().Get("tasks").Array() {
		task := pattern
		task.id = sent.Get("id").Str
		task.to = sent.Get("to").Str
		task.group = group
		group.tasks = append(group.tasks, &task)
		r.add(&task)
	}
}

// sendSubtask has the parent's recipient pass a part of it to the other worker.
func (r *modelRun) sendSubtask(task modelTask, parent *modelTask) {
	if !parent.unfinished() || parent.to == "" || parent.held() {
		return
	}
	task.isSubtask = true
	task.from = parent.to
	task.to = "Coder"
	if task.from == "Coder" {
		task.to = "Tester"
	}
	// A reminder that falls due with the parent's deadline may or may not be sent, so a subtask has none.
	task.remindAfter = 0
	arguments := r.argumentsFor(task)
	arguments["parent_id"] = parent.id

	r.send(&task, arguments)
	parent.subtasks = append(parent.subtasks, &task)
	r.noteActivity(parent, task.from)
}

// sendFollower has Planner try to follow a task, whether it was a party to that or not.
func (r *modelRun) sendFollower(task modelTask, earlier *modelTask) {
	task.to = oneOf(r.random, "Tester", "Tester", "Coder")
	arguments := r.argumentsFor(task)
	arguments["follows"] = earlier.id
	if earlier.from != task.from {
		r.agents[task.from].Call("create_task", arguments).Refused("not_found")
		return
	}
	r.send(&task, arguments)
	earlier.followers = append(earlier.followers, &task)
}

// claimNext has a worker claim without an id, and requires one of the tasks that are first in line.
func (r *modelRun) claimNext() {
	actor := oneOf(r.random, modelPool...)
	byNameToo := r.random.IntN(3) > 0
	reply := r.agents[actor].Via(r.replica(r.steps)).Call("claim_task", JSON{"any": byNameToo}).OK()

	first := r.firstInLine(actor, byNameToo)
	if len(first) == 0 && reply.At("task.id") == "" {
		return
	}
	got := slices.IndexFunc(first, func(task *modelTask) bool { return task.id == reply.At("task.id") })
	require.GreaterOrEqual(r.t, got, 0, "%s has claimed %+v at minute %d, and %d others were first in line",
		actor, r.byID(reply.At("task.id")), r.now, len(first))
	r.change(first[got], modelCall{tool: "claim_task", actor: actor})
	first[got].leaseID = reply.At("lease_id")
}

func (r *modelRun) byID(id string) *modelTask {
	for _, task := range r.tasks {
		if task.id == id {
			return task
		}
	}
	return nil
}

// callSomething has anyone try anything on a recent task, and requires the outcome that the model expects.
func (r *modelRun) callSomething() {
	task := r.recentTask()
	if task.raced {
		return
	}
	call := r.randomCall(task)
	reply := r.makeCall(task, call)

	before := *task
	want := r.call(task, call)
	require.Equal(r.t, want, reply.Code(), "%+v at minute %d on %+v", call, r.now, before)
	r.met[reply.Code()] = true
	if want != "" {
		return
	}
	backInPool := task.to == "" && (call.release || call.tool == "answer_task")
	if backInPool {
		// It is the sweeper that wakes a member.
		r.replica(0).Pass(0)
	}
	if call.tool == "claim_task" {
		task.leaseID = reply.At("lease_id")
	}
	if call.tool == "report_progress" {
		require.Equal(r.t, task.status == "failed", reply.Get("cancelled").Bool(), "cancelled of %+v", task)
	}
	// What these calls change could be undone before anything else shows it.
	if call.retryable || call.release || call.tool == "report_progress" {
		r.requireSameTask(task)
	}
}

func (r *modelRun) randomCall(task *modelTask) modelCall {
	// Of a task that a schedule has sent, the person takes only the sender's steps.
	sender := strings.Replace(task.from, person, "Planner", 1)
	worker := cmp.Or(task.to, oneOf(r.random, modelPool...))
	call := modelCall{
		tool: oneOf(r.random, "ask", "ask", "answer_task", "answer_task", "answer_task", "complete_task",
			"complete_task", "fail_task", "fail_task", "cancel_task", "get_task", "get_task", "claim_task",
			"claim_task", "claim_task", "claim_task", "report_progress", "report_progress"),
		actor:  oneOf(r.random, "Coder", "Tester", "Planner", worker, worker, sender),
		result: oneOf(r.random, `{"n":1}`, `{"n":2}`, "7"),
	}
	if call.isSenders() && r.random.IntN(3) == 0 {
		call.actor = person
	}
	if !call.isSenders() && call.tool != "get_task" {
		call.leaseID = oneOf(r.random, "", task.leaseID, task.leaseID, task.leaseID, task.formerLeaseID)
	}
	call.retryable = call.tool == "fail_task" && r.random.IntN(4) > 0
	if call.tool == "claim_task" && call.leaseID != "" && r.random.IntN(3) > 0 {
		call.release = true
		call.delay = oneOf(r.random, 0, 0, 3, 15)
	}
	return call
}

func (r *modelRun) makeCall(task *modelTask, call modelCall) rt.Reply {
	arguments := JSON{"id": task.id}
	switch call.tool {
	case "ask":
		arguments["question"] = "Q"
	case "answer_task":
		arguments["answer"] = "A"
	case "complete_task":
		arguments["result"] = Raw(call.result)
	case "cancel_task":
		arguments["reason"] = "R"
	case "fail_task":
		arguments["reason"] = "R"
		arguments["retryable"] = call.retryable
	case "report_progress":
		arguments["note"] = "N"
	case "claim_task":
		arguments["release"] = call.release
		arguments["delay_seconds"] = 60 * call.delay
	}
	if call.leaseID != "" {
		arguments["lease_id"] = call.leaseID
	}

	replica := r.replica(r.steps)
	if call.actor == person {
		route := "POST /tasks/" + task.id + "/" + strings.TrimSuffix(call.tool, "_task")
		return r.owner.Via(replica).Lenient().API(route, arguments)
	}
	return r.agents[call.actor].Via(replica).Call(call.tool, arguments)
}
