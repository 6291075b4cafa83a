// Package fresh lets services reuse auth's answers for a moment, with no invalidation protocol:
// an answer is reused for at most Lifetime, and a change answers only once Lifetime has passed.
package fresh

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/pause"
)

// Lifetime is counted from when the question was asked, on the process's monotonic clock.
const Lifetime = 250 * time.Millisecond

const (
	// inDemandAfter tells a second call from the first. An answer that is reused after this long is in demand.
	inDemandAfter = Lifetime / 10
	// renewEvery leaves a renewal time to arrive before the answers that it replaces run out.
	renewEvery = Lifetime * 3 / 4
	// renewFor is how long an answer can live on renewals. Then it is asked for in the ordinary way, because auth
	// counts only that as a use.
	renewFor = 2 * time.Second
	// sweepEvery is how often the answers that have run out are dropped.
	sweepEvery = 4 * Lifetime
)

// Outlast returns when no replica can still be using an answer from before this call. Call it after the commit.
func Outlast(ctx context.Context) error { return pause.For(ctx, Lifetime) }

// Cache remembers positive answers. The zero value is ready to use.
type Cache[Key comparable, Answer any] struct {
	// Renew, if set, asks again for all the answers in demand at once, before they run out.
	// It returns those that still stand.
	Renew func([]Key) map[Key]Answer
	// Age, if set, says how old an answer of Get's was when it was asked for, because another cache had it.
	Age func(Answer) time.Duration

	mu      sync.Mutex
	entries map[Key]entry[Answer]
	// inDemand holds the keys for the next renewal, each with its entry's firstAskedAt.
	inDemand  map[Key]time.Time
	sweptAt   time.Time
	renewedAt time.Time
}

type entry[Answer any] struct {
	answer  Answer
	askedAt time.Time
	// firstAskedAt is when Get last asked. A renewal moves only askedAt.
	firstAskedAt time.Time
}

// Get returns a fresh answer for key, calling ask when it has none. Errors are never reused.
func (c *Cache[Key, Answer]) Get(key Key, ask func() (Answer, error)) (Answer, error) {
	if answer, ok := c.reuse(key); ok {
		return answer, nil
	}
	askedAt := time.Now()
	answer, err := ask()
	if err == nil {
		c.put(key, entry[Answer]{answer: answer, askedAt: askedAt.Add(-c.ageOf(answer)), firstAskedAt: askedAt})
	}
	return answer, err
}

func (c *Cache[Key, Answer]) ageOf(answer Answer) time.Duration {
	if c.Age == nil {
		return 0
	}
	return c.Age(answer)
}

// Put remembers an answer that was asked for at askedAt.
func (c *Cache[Key, Answer]) Put(key Key, answer Answer, askedAt time.Time) {
	c.put(key, entry[Answer]{answer: answer, askedAt: askedAt, firstAskedAt: askedAt})
}

// Peek returns a fresh answer with its age, if there is one. Whoever passes the answer on must pass on the age too.
func (c *Cache[Key, Answer]) Peek(key Key) (answer Answer, age time.Duration, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.entries[key]
	age = time.Since(known.askedAt)
	if age >= Lifetime {
		return answer, 0, false
	}
	return known.answer, age, true
}

// reuse returns the known answer, if it is still fresh.
func (c *Cache[Key, Answer]) reuse(key Key) (Answer, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	known := c.entries[key]
	if now.Sub(known.askedAt) >= Lifetime {
		var none Answer
		return none, false
	}
	age := now.Sub(known.firstAskedAt)
	if c.Renew != nil && age >= inDemandAfter && age <= renewFor {
		c.noteDemand(key, known, now)
	}
	return known.answer, true
}

// noteDemand adds a key to the next renewal, and starts that renewal if it is due. The caller holds the lock.
func (c *Cache[Key, Answer]) noteDemand(key Key, known entry[Answer], now time.Time) {
	if c.inDemand == nil {
		c.inDemand = map[Key]time.Time{}
	}
	c.inDemand[key] = known.firstAskedAt
	if now.Sub(c.renewedAt) >= renewEvery {
		go c.renew(c.inDemand)
		c.inDemand = nil
		c.renewedAt = now
	}
}

func (c *Cache[Key, Answer]) renew(firstAskedAt map[Key]time.Time) {
	askedAt := time.Now()
	answers := c.Renew(slices.Collect(maps.Keys(firstAskedAt)))
	for key, answer := range answers {
		c.put(key, entry[Answer]{answer: answer, askedAt: askedAt, firstAskedAt: firstAskedAt[key]})
	}
}

func (c *Cache[Key, Answer]) put(key Key, latest entry[Answer]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if now.Sub(c.sweptAt) > sweepEvery {
		c.sweep(now)
	}
	// A slow answer must not replace one that was asked for later.
	if !latest.askedAt.Before(c.entries[key].askedAt) {
		c.entries[key] = latest
	}
}

// sweep moves the fresh answers to a new map, since a map never shrinks. The first put makes the first map in this way.
func (c *Cache[Key, Answer]) sweep(now time.Time) {
	live := map[Key]entry[Answer]{}
	for key, known := range c.entries {
		if now.Sub(known.askedAt) < Lifetime {
			live[key] = known
		}
	}
	c.entries = live
	c.sweptAt = now
}
