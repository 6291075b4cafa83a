package task

import "time"

// Draft is a task that has not been sent yet.
type Draft struct {
	ID        string
	Sender    Party
	Recipient Party
	Request   Request
	Files     []File
	Follows   string
	Family    Family
	Turn      Turn
	Guest     Guest
	// TimeAllowed is the time until the deadline, or 0 for no deadline.
	TimeAllowed time.Duration
	// NotBefore holds the task back, unless it has come.
	NotBefore time.Time
	// PoolName is set for a task to a pool.
	PoolName string
	// Members holds the ids of a pool's members, at least one and the best first, or of all who can answer for
	// AnyPerson.
	Members []string
}

// Create makes the draft a task. The change owes one wake: the recipient's, or that of a pool's best member.
// A task for AnyPerson owes one to each of its members, unless it is queued. A task that is held owes none.
func Create(draft Draft, actor Actor, now time.Time) *Change {
	created := Task{
		ID:        draft.ID,
		Sender:    draft.Sender,
		Recipient: draft.Recipient,
		ToAnyone:  draft.Recipient.Kind == KindAnyone,
		Request:   draft.Request,
		Files:     draft.Files,
		Follows:   draft.Follows,
		Status:    StepCreate.To,
		CreatedAt: now,
		UpdatedAt: now,
		Reminders: Reminders{QuietSince: now},
		Family:    draft.Family,
		Turn:      draft.Turn,
		Guest:     draft.Guest,
		Sizes:     Sizes{Input: int32(len(draft.Request.Input))},
	}
	if draft.PoolName != "" {
		created.Pool = Pool{Name: draft.PoolName, SenderPools: actor.AsSender().Pools}
	}
	if draft.TimeAllowed > 0 {
		created.DeadlineAt = now.Add(draft.TimeAllowed)
	}

	c := Begin(created, actor, now)
	c.Changed = true
	c.Steps = []TakenStep{{Step: StepCreate, Actor: actor}}
	c.holdUntil(draft.NotBefore)
	switch {
	case c.ToAnyone:
		c.offerToPeople(draft.Members)
	case c.Hold.Held:
		// The end of the hold wakes the recipient.
	case c.SentToPool():
		c.offerToNext(draft.Members, StepCreate.WakesRecipient)
	default:
		c.tell(Recipient, StepCreate.WakesRecipient)
	}
	return c
}
