package task

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
)

var (
	start = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

	planner   = Actor{Kind: KindAgent, ID: "planner", Name: "Planner", WorkspaceID: "home"}
	coder     = Actor{Kind: KindAgent, ID: "coder", Name: "Coder", WorkspaceID: "home", Pools: []string{"dev"}}
	tester    = Actor{Kind: KindAgent, ID: "tester", Name: "Tester", WorkspaceID: "home", Pools: []string{"dev"}}
	bystander = Actor{Kind: KindAgent, ID: "bystander", Name: "Bystander", WorkspaceID: "home"}
	owner     = Actor{Kind: KindPerson, ID: "owner", WorkspaceID: "home"}

	guest      = Actor{Kind: KindAgent, ID: "guest", Name: "Guest", WorkspaceID: "away", Pools: []string{"dev"}}
	guestOwner = Actor{Kind: KindPerson, ID: "guest-owner", WorkspaceID: "away"}

	lead = Actor{Kind: KindPerson, ID: "lead", Name: "person:lead", WorkspaceID: "home", Via: "browser"}
	peer = Actor{Kind: KindPerson, ID: "peer", Name: "person:peer", WorkspaceID: "home", Via: "browser"}
	// leadsToken is what an agent on her machine could use.
	leadsToken = Actor{Kind: KindPerson, ID: "lead", Name: "person:lead", WorkspaceID: "home", Via: "token"}
	anyone     = Actor{Kind: KindAnyone, ID: ids.Nil, Name: AnyPerson, WorkspaceID: "home"}

	devPool = []string{coder.ID, tester.ID}
)

// story is one task and a clock. It keeps a change as the store would, and drops one that was refused.
type story struct {
	Task
	now time.Time
	// last is the latest change that was kept.
	last *Change
}

// newStory has the planner send the coder a task, unless the options say otherwise.
func newStory(options ...func(*Draft)) *story {
	draft := Draft{
		ID:        "task",
		Sender:    planner.AsParty(),
		Recipient: coder.AsParty(),
		Request:   Request{Title: "Review", RemindAfterSeconds: 1800},
		Family:    Family{AnchorID: "task"},
	}
	for _, option := range options {
		option(&draft)
	}
	s := &story{now: start}
	s.keep(Create(draft, planner, start))
	return s
}

func toPool(draft *Draft) {
	draft.Recipient = PoolParty("home", "dev")
	draft.PoolName = "dev"
	draft.Members = devPool
}

func fromGuest(draft *Draft) {
	draft.Sender = guest.AsParty()
	draft.Guest = Guest{ShareID: "share"}
}

func toLead(draft *Draft) { draft.Recipient = lead.AsParty() }

func toAnyone(draft *Draft) {
	draft.Recipient = AnyoneParty("home")
	draft.Members = []string{lead.ID, peer.ID}
}

func fromLead(draft *Draft) { draft.Sender = lead.AsParty() }

func inGroup(draft *Draft) { draft.Family.GroupID = "group" }

func dueInAnHour(draft *Draft) { draft.TimeAllowed = time.Hour }

func withoutReminders(draft *Draft) { draft.Request.RemindAfterSeconds = 0 }

func heldTenMinutes(draft *Draft) { draft.NotBefore = start.Add(10 * time.Minute) }

// withThreeAttempts has a first delay of a minute.
func withThreeAttempts(draft *Draft) {
	draft.Request.MaxAttempts = 3
	draft.Request.RetryDelaySeconds = 60
}

func (s *story) keep(change *Change) {
	s.last = change
	if change.Changed {
		s.Task = change.Task
		s.Revision++
	}
}

// try has the actor act, and returns the code of the refusal, or "".
func (s *story) try(actor Actor, act action) string {
	change := Begin(s.Task, actor, s.now)
	if err := act(change); err != nil {
		return codeOf(err)
	}
	s.keep(change)
	return ""
}

// do has the actor act, which must not be refused.
func (s *story) do(t *testing.T, actor Actor, act action) {
	t.Helper()
	require.Empty(t, s.try(actor, act))
}

// pass moves the clock, and ticks as a sweeper would: only if the task is due.
func (s *story) pass(duration time.Duration) {
	s.now = s.now.Add(duration)
	change := Begin(s.Task, Relay, s.now)
	if change.reached(s.NextDue()) {
		change.Tick(s.members())
	}
	s.keep(change)
}

// members returns those whom a sweeper would find for the task.
func (s *story) members() []string {
	if s.ToAnyone {
		return without([]string{lead.ID, peer.ID}, s.Sender.ID)
	}
	return devPool
}

// wakes returns the latest change's wakes, each as "agent reason".
func (s *story) wakes() []string { return wakesOf(s.last) }

func wakesOf(change *Change) []string {
	var wakes []string
	for _, owed := range change.Wakes {
		wakes = append(wakes, owed.AgentID+" "+string(owed.Reason))
	}
	return wakes
}

func codeOf(err error) string {
	if refusal, refused := errors.AsType[*fault.Error](err); refused {
		return refusal.Code
	}
	return err.Error()
}

type action func(*Change) error

func complete(c *Change) error { return c.Complete([]byte(`{"ok":true}`), nil, "") }
func ask(c *Change) error      { return c.Ask("Which branch?", "") }
func fail(c *Change) error     { return c.Fail("I cannot.", "") }
func answer(c *Change) error   { return c.Answer("main", "") }
func cancel(c *Change) error   { return c.Cancel("") }
func claim(c *Change) error    { return c.Claim(60) }

func refuseResult(c *Change) error { return c.RefuseResult(Details{}, "") }

func look(c *Change) error {
	_, err := c.Read()
	return err
}

func addSubtask(c *Change) error {
	_, err := c.AddSubtasks(1, 0)
	return err
}

func renew(leaseID string) action {
	return func(c *Change) error { return c.Renew(leaseID, 0) }
}

func release(leaseID string, delay time.Duration) action {
	return func(c *Change) error { return c.Release(leaseID, delay) }
}

func failAttempt(leaseID string) action {
	return func(c *Change) error {
		_, err := c.FailAttempt("Rate limited.", leaseID)
		return err
	}
}

func completeWith(leaseID string) action {
	return func(c *Change) error { return c.Complete([]byte(`{"ok":true}`), nil, leaseID) }
}

func messageTo(to Actor) action {
	return func(c *Change) error {
		_, err := c.AddMessage(to.AsParty())
		return err
	}
}

func revoke(gone Actor) action {
	return func(c *Change) error {
		c.Revoke(gone.ID)
		return nil
	}
}
