package task

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestAnyHistoryKeepsTheRules lets random actors do random things to a task while time passes.
func TestAnyHistoryKeepsTheRules(t *testing.T) {
	t.Parallel()
	const seeds, movesPerSeed = 1500, 40
	taken := map[string]bool{}
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := randomStory(random)
		for move := range movesPerSeed {
			s.now = s.now.Add(pick(random, 0, time.Second, 40*time.Second, 2*time.Minute, 7*time.Minute))
			before := deepCopy(s.Task)
			actor, act := randomMove(random, s)
			change := Begin(s.Task, actor, s.now)
			refused := act(change) != nil

			where := fmt.Sprintf("seed %d, move %d", seed, move)
			require.True(t, reflect.DeepEqual(before, s.Task), "%s: the change reached its original", where)
			if refused {
				continue
			}
			require.Empty(t, brokenRules(&before, change), where)
			for _, step := range change.Steps {
				taken[step.Step.Name] = true
			}
			s.keep(change)
		}
	}

	// Creating comes before the moves, and the steps that relatives cause have tests of their own.
	require.Len(t, taken, len(Lifecycle)-4, "the histories must reach every other step")
}

func pick[Item any](random *rand.Rand, items ...Item) Item { return items[random.IntN(len(items))] }

func randomStory(random *rand.Rand) *story {
	plain := func(*Draft) {}
	return newStory(
		pick(random, plain, toPool, toPool, toPool, fromGuest, toLead, toAnyone, fromLead),
		pick(random, plain, dueInAnHour),
		pick(random, plain, plain, inGroup),
		pick(random, plain, plain, withoutReminders),
		pick(random, plain, plain, plain, heldTenMinutes),
		pick(random, plain, plain, withThreeAttempts),
	)
}

// randomMove seldom picks a move that closes the task, so that histories grow long.
func randomMove(random *rand.Rand, s *story) (Actor, action) {
	someone := pick(random, planner, coder, coder, tester, bystander, guest)
	if s.HasPerson() {
		someone = pick(random, planner, coder, lead, lead, leadsToken, peer)
	}
	tick := func(c *Change) error {
		c.Tick(s.members())
		return nil
	}
	undoRead := func(c *Change) error {
		c.UndoRead()
		return nil
	}
	switch random.IntN(20) {
	case 0:
		return someone, pick[action](random, complete, fail, cancel)
	case 1:
		return pick(random, owner, guestOwner), pick[action](random, answer, answer, cancel)
	case 2:
		return Relay, revoke(someone)
	case 3, 4, 5, 6:
		return Relay, tick
	case 7, 8:
		lease := s.Lease.ID
		return someone, pick(random,
			failAttempt(lease), failAttempt(""), release(lease, 0), release(lease, time.Minute))
	default:
		return someone, pick[action](random, look, undoRead, ask, answer, claim, claim, renew(s.Lease.ID),
			addSubtask, refuseResult, messageTo(planner), messageTo(coder), messageTo(lead), messageTo(anyone))
	}
}

func deepCopy(t Task) Task {
	t.Answers = slices.Clone(t.Answers)
	t.Pool.OfferedTo = slices.Clone(t.Pool.OfferedTo)
	t.Pool.UnreadBy = slices.Clone(t.Pool.UnreadBy)
	t.Pool.FormerHolders = slices.Clone(t.Pool.FormerHolders)
	t.Attempts.Earlier = slices.Clone(t.Attempts.Earlier)
	return t
}

// brokenRules names what a change that was not refused has got wrong.
func brokenRules(before *Task, c *Change) []string {
	var broken []string
	rule := func(name string, holds bool) {
		if !holds {
			broken = append(broken, name)
		}
	}

	status := before.Status
	for _, taken := range c.Steps {
		rule("a step is allowed from its status", taken.Step.Allows(status))
		rule("a party's step has the change's actor", taken.Step.By == "" || taken.Actor.ID == c.Actor.ID)
		status = taken.Step.To
	}
	rule("only steps move the status", c.Status == status)
	rule("a task is closed when it is done or failed", c.Closed() == (c.Status == Done || c.Status == Failed))
	rule("only a task that is done has a result", (c.Result != nil) == (c.Status == Done))
	rule("only a failed task has a fail code", (c.FailCode != "") == (c.Status == Failed))
	rule("no result comes at or after the deadline", !c.Took(StepComplete) || !c.reached(c.DeadlineAt))
	rule("a closed task wakes nobody and keeps its end", !before.Closed() ||
		(len(c.Wakes) == 0 && c.ClosedAt.Equal(before.ClosedAt) && c.Recipient == before.Recipient))

	rule("whatever differs is saved", c.Changed || reflect.DeepEqual(*before, c.Task))
	rule("whatever is owed is saved", c.Changed || len(c.Wakes)+len(c.Events) == 0)
	for i, event := range c.Events {
		rule("events are numbered from 0, without gaps", int(event.Position) == int(before.EventCount)+i)
	}
	rule("events are counted", int(c.EventCount-before.EventCount) == len(c.Events))

	rule("a pool's task is unclaimed when it has no lease", c.Unclaimed() == (c.SentToPool() && c.Lease.ID == ""))
	rule("a lease runs only on an open task that is held",
		c.Lease.Until.IsZero() || (c.Status == Open && c.Lease.ID != ""))
	hasNoHolder := c.Unclaimed() || c.OpenToAnyone()
	rule("only an unfinished, unheld task is on offer", len(c.Pool.OfferedTo) == 0 || hasNoHolder && !c.Closed())
	if c.Recipient.IsHuman() && (c.Status == Done || c.FailCode == StepFail.FailCode) {
		closer := c.ClosedBy(planner)
		rule("a person's task is answered by her, in a browser", closer.ID == c.Recipient.ID && closer.Via == "browser")
	}
	onlyTicked := c.Actor.Kind == KindRelay && c.Changed && len(c.Steps) == 0
	rule("a tick leaves nothing due", !onlyTicked || !c.reached(c.NextDue()))

	rule("no task has more attempts than it may", c.Attempt() <= c.Request.MaxAttempts)
	rule("each earlier attempt has its reason", len(c.Attempts.Earlier) == int(c.Attempts.Failed))
	if c.Hold.Held {
		hasNews := c.Marks.RecipientUnread > 0 || len(c.Pool.UnreadBy) > 0
		rule("a held task has no lease, and no news for its recipient", c.Lease.ID == "" && !hasNews)
		rule("a held task falls due in time", c.Closed() || !c.NextDue().After(c.Hold.NotBefore))
	}

	for _, owed := range c.Wakes {
		isExpected := owed.AgentID == c.Sender.ID || owed.AgentID == c.Actor.ID
		rule("a task that stays held wakes only its sender", !c.Hold.Held || isExpected)
		rule("an agent that is woken has a hint", owed.ToPerson || slices.Contains(c.NewsFor, owed.AgentID))
		// A reader can find a deadline passed, which wakes it, and read that news in the same change.
		rule("whoever is woken has news", c.UnreadRevision(owed.AgentID) > 0 || owed.AgentID == c.Actor.ID)
	}
	sender := c.Sender.ID
	closedByOther := c.JustClosed() && c.Actor.ID != sender && !c.Took(StepSenderRevoked) && !c.Took(StepSenderLeaves)
	if closedByOther && c.Family.GroupID == "" {
		isSenders := func(owed Wake) bool { return owed.AgentID == sender }
		rule("the sender hears of the end", slices.ContainsFunc(c.Wakes, isSenders))
	}
	return broken
}
