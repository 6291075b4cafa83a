package task

import (
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/pkg/accept"
	"github.com/replyslip-go/replyslip/pkg/wake"
)

// offerTime is how long a member has before the next one is woken too.
const offerTime = 30 * time.Second

// Pool is how a task that was sent to a pool has fared there. A task for AnyPerson uses only the offers.
type Pool struct {
	Name string
	// SenderPools holds the addresses of the pools that the sender was in when it sent the task.
	SenderPools []string
	// OfferedTo holds the members that have been woken in this round, and UnreadBy those that have not looked since.
	OfferedTo   []string
	UnreadBy    []string
	NextOfferAt time.Time
	// Lapses counts the leases that have run out, also on a task that was sent by name.
	Lapses int32
	// FormerHolders holds the members that have lost the task or given it back, the latest last.
	FormerHolders []string
}

// SentToPool reports whether the task was sent to a pool, whether or not a member holds it now.
func (t *Task) SentToPool() bool { return t.Pool.Name != "" }

// PoolSender returns the sender of a pool's task as the members' lists judge it.
func (t *Task) PoolSender() accept.Sender {
	return accept.Sender{ID: t.Sender.ID, Pools: t.Pool.SenderPools}
}

// Unclaimed reports whether the task is a pool's and no member holds it.
func (t *Task) Unclaimed() bool { return t.Recipient.Kind == KindPool }

// takeFromPool makes the actor the recipient of an unclaimed task.
func (c *Change) takeFromPool() {
	c.withdrawOffers()
	c.ClaimedBy = c.Actor.ID
	c.Recipient = c.Actor.AsParty()
	c.Pool.FormerHolders = without(c.Pool.FormerHolders, c.Actor.ID)
}

// rememberHolder has a pool try the member that is losing the task after all the others.
func (c *Change) rememberHolder() {
	if c.SentToPool() {
		c.Pool.FormerHolders = with(c.Pool.FormerHolders, c.Recipient.ID)
	}
}

// wasHeldBy reports whether the actor has lost a pool's task, and has not claimed it again.
func (t *Task) wasHeldBy(actor Actor) bool { return slices.Contains(t.Pool.FormerHolders, actor.ID) }

// offerToNext wakes the best member that has not been tried, if there is one, and plans the offer after that.
func (c *Change) offerToNext(members []string, reason wake.Reason) {
	c.Pool.NextOfferAt = time.Time{}
	member := c.nextMember(members)
	if member == "" {
		return
	}
	c.Pool.OfferedTo = with(c.Pool.OfferedTo, member)
	c.Pool.UnreadBy = append(without(c.Pool.UnreadBy, member), member)
	c.Wakes = append(c.Wakes, Wake{WorkspaceID: c.Recipient.WorkspaceID, AgentID: member, Reason: reason})
	c.NewsFor = append(c.NewsFor, member)
	if c.nextMember(members) != "" {
		c.Pool.NextOfferAt = c.Now.Add(offerTime)
	}
}

// nextMember returns the first member that has not been offered the task, or "". Former holders come last, and the
// latest of them last of all.
func (t *Task) nextMember(members []string) string {
	for _, member := range members {
		if !slices.Contains(t.Pool.OfferedTo, member) && !slices.Contains(t.Pool.FormerHolders, member) {
			return member
		}
	}
	for _, holder := range t.Pool.FormerHolders {
		if !slices.Contains(t.Pool.OfferedTo, holder) && slices.Contains(members, holder) {
			return holder
		}
	}
	return ""
}

// withdrawOffers ends the round of offers. Members that have not looked yet need no longer be woken.
func (c *Change) withdrawOffers() {
	c.NoLongerDue = append(c.NoLongerDue, c.Pool.UnreadBy...)
	c.Pool.OfferedTo = nil
	c.Pool.UnreadBy = nil
	c.Pool.NextOfferAt = time.Time{}
}
