package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/pause"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	resultSchema = `{"type":"object","required":["number"],"properties":{"number":{"type":"integer"}}}`
	// storyPatience is how long a story may go on without closing a task.
	storyPatience = 5 * time.Minute
)

// story is what clients have recorded of one use of the relay. It is kept until the check, so it is small.
type story struct {
	number int
	kind   *kind
	tasks  []*toldTask
	// verify makes the checks that are particular to the kind. It is nil if the story was abandoned.
	verify func(*verdict)
}

// toldTask is a task that the relay has acknowledged.
type toldTask struct {
	id string
	// closings has each closing that a reply confirmed.
	closings []closing
	// wasResent says that the send took several attempts. A late one of those can show the sender the closed task.
	wasResent bool
}

// closing is a final status, with its result or its reason.
type closing struct{ status, content string }

func titleOf(number int) string { return fmt.Sprint("Story ", number) }

func resultOf(number int) string { return fmt.Sprintf(`{"number":%d}`, number) }

// play is a story under way. Once it has been abandoned, its calls do nothing.
type play struct {
	*story
	pair
	load   *load
	ctx    context.Context
	cancel context.CancelFunc
	random *rand.Rand
	// patience abandons the story when it runs out.
	patience *time.Timer
	// mu is for the calls that a story makes together.
	mu sync.Mutex
}

// perform plays a story. Its pair and its choices follow from the seed and its number.
func (l *load) perform(ctx context.Context, of *kind, number int) {
	p := &play{
		story:  &story{number: number, kind: of},
		pair:   l.pairs[number%len(l.pairs)],
		load:   l,
		random: rand.New(rand.NewPCG(l.seed, uint64(number))),
	}
	p.ctx, p.cancel = context.WithCancel(ctx)
	defer p.cancel()
	p.patience = time.AfterFunc(storyPatience, func() { p.abandon("it did not end") })
	defer p.patience.Stop()

	of.play(p)
	if !p.goesOn() {
		p.verify = nil
	}
	l.closed.Add(int64(len(p.tasks)))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stories = append(l.stories, p.story)
}

func (p *play) goesOn() bool { return p.ctx.Err() == nil }

func (p *play) rest(duration time.Duration) { _ = pause.For(p.ctx, duration) }

// complain reports what the clients can tell is wrong without Postgres.
func (p *play) complain(format string, args ...any) {
	p.load.complain(problem{story: p.story, what: fmt.Sprintf(format, args...)})
}

// abandon complains, and ends the story.
func (p *play) abandon(format string, args ...any) {
	if p.goesOn() {
		p.complain(format, args...)
		p.cancel()
	}
}

// request returns the members that every task of the story has. to is JSON.
func (p *play) request(to string) string {
	const members = `"to":%s,"title":%q,"description":"Say your number.","result_schema":%s,"remind_after_seconds":0`
	return fmt.Sprintf(members, to, titleOf(p.number), resultSchema)
}

// sendArguments returns the arguments of a send that can be repeated. more is further members, each after a comma.
func (p *play) sendArguments(to, more string) string {
	return fmt.Sprintf(`{%s,"idempotency_key":"story-%d-%d"%s}`, p.request(to), p.number, len(p.tasks), more)
}

// send creates a task, and records it.
func (p *play) send(from rt.Agent, to, more string) *toldTask {
	sent := p.tool(from, "create_task", p.sendArguments(`"`+to+`"`, more))
	return p.record(sent.Get("task.id").Str, sent)
}

// record notes a task that a reply has acknowledged.
func (p *play) record(id string, in reply) *toldTask {
	// A part of the reply would keep all of it in memory.
	task := &toldTask{id: strings.Clone(id), wasResent: in.attempts > 1}
	if in.ok() {
		p.tasks = append(p.tasks, task)
	}
	return task
}

// recordClosing notes a closing, if the reply confirms it.
func (p *play) recordClosing(task *toldTask, claimed closing, in reply) {
	if in.ok() {
		p.mu.Lock()
		defer p.mu.Unlock()
		task.closings = append(task.closings, claimed)
	}
}

// complete answers a task with a number. more is further arguments, each after a comma.
func (p *play) complete(by rt.Agent, task *toldTask, number int, more string, refusals ...string) {
	result := resultOf(number)
	answered := p.tool(by, "complete_task", fmt.Sprintf(`{"id":%q,"result":%s%s}`, task.id, result, more), refusals...)
	p.recordClosing(task, closing{"done", result}, answered)
}

// giveUp ends a task with fail_task or cancel_task, unless it is closed already.
func (p *play) giveUp(by rt.Agent, tool string, task *toldTask) {
	reason := "gave up with " + tool
	ended := p.tool(by, tool, fmt.Sprintf(`{"id":%q,"reason":%q}`, task.id, reason), "task_closed")
	p.recordClosing(task, closing{"failed", reason}, ended)
}

// together runs the steps at once, and returns when all have ended.
func together(steps ...func()) {
	var running sync.WaitGroup
	for _, step := range steps {
		running.Go(step)
	}
	running.Wait()
}
