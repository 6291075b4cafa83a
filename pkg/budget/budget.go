// Package budget shares a scarce thing, such as memory or database connections, among workspaces.
//
// One rule decides: a workspace may hold no more than it leaves free. Alone it gets half, and ten busy ones get a
// little under a tenth each. The last quarter is kept for workspaces that hold next to nothing. Of those that wait,
// the one that holds least goes first.
package budget

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
)

// Relay is the holder for the relay's own work, which may take whatever is free.
const Relay = ""

// Limits describe a budget.
type Limits struct {
	// Size is the whole amount.
	Size int64
	// MaxQueued is how many calls may wait. Workspaces share the queue by the same rule.
	MaxQueued int64
	// MaxWait ends a wait with the overloaded refusal. With 0, a call waits for as long as its context lasts.
	MaxWait time.Duration
}

// Budget is safe for concurrent use.
type Budget struct {
	limits Limits

	mu      sync.Mutex
	used    int64
	queued  int64
	holders map[string]*holder
	// rotation lists the holders that have calls waiting. The one that was served longest ago is first.
	rotation list.List
}

type holder struct {
	name string
	held int64
	// waiting lists its requests, oldest first.
	waiting list.List
	// turn is its element of the rotation, or nil.
	turn *list.Element
}

type request struct {
	amount  int64
	granted chan struct{}
}

func New(limits Limits) *Budget {
	return &Budget{limits: limits, holders: map[string]*holder{}}
}

// Used returns the amount that is taken now.
func (b *Budget) Used() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// Take waits until the named holder may have amount, and returns the function that gives it back. That function may
// be called again, to no effect. An amount past half of the budget counts as half, so that every call can have a turn.
func (b *Budget) Take(ctx context.Context, name string, amount int64) (giveBack func(), err error) {
	amount = max(1, min(amount, b.limits.Size/2))
	taker, queued, err := b.takeOrQueue(name, amount)
	if err != nil {
		return nil, err
	}
	if queued != nil {
		if err := b.await(ctx, taker, queued); err != nil {
			return nil, err
		}
	}
	var once sync.Once
	return func() { once.Do(func() { b.giveBack(taker, amount) }) }, nil
}

// takeOrQueue returns no element when the amount was granted at once.
func (b *Budget) takeOrQueue(name string, amount int64) (*holder, *list.Element, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	taker := b.holders[name]
	if taker == nil {
		taker = &holder{name: name}
		b.holders[name] = taker
	}
	if b.maySkipQueue(taker, amount) && b.hasRoom(taker, amount) {
		taker.held += amount
		b.used += amount
		return taker, nil, nil
	}

	wouldQueue := int64(taker.waiting.Len()) + 1
	placesLeft := b.limits.MaxQueued - b.queued - 1
	if !isFair(name, wouldQueue, placesLeft, b.limits.MaxQueued) {
		b.tidy(taker)
		return nil, nil, fault.Overloaded()
	}
	b.queued++
	if taker.turn == nil {
		taker.turn = b.rotation.PushBack(taker)
	}
	queued := taker.waiting.PushBack(&request{amount: amount, granted: make(chan struct{})})
	b.serve()
	return taker, queued, nil
}

// maySkipQueue reports whether nobody waits, or the holder is exempt and has no earlier request waiting.
func (b *Budget) maySkipQueue(taker *holder, amount int64) bool {
	if b.rotation.Len() == 0 {
		return true
	}
	return taker.turn == nil && isExempt(taker.name, taker.held+amount, b.limits.Size)
}

func (b *Budget) hasRoom(taker *holder, amount int64) bool {
	wouldHold := taker.held + amount
	wouldLeave := b.limits.Size - b.used - amount
	return isFair(taker.name, wouldHold, wouldLeave, b.limits.Size)
}

// isFair reports whether a holder may come to hold so much of size, and leave so much free.
func isFair(name string, holds, leaves, size int64) bool {
	if isExempt(name, holds, size) {
		return leaves >= 0
	}
	return leaves >= holds && leaves >= size/4
}

// isExempt reports whether a holder may take whatever is free: it is the relay, or would hold next to nothing.
func isExempt(name string, holds, size int64) bool {
	return name == Relay || holds <= max(1, size/256)
}

// await returns nil once the queued request is granted. If the wait ends first, it takes the request out of the queue.
func (b *Budget) await(ctx context.Context, taker *holder, queued *list.Element) (err error) {
	var tooLate <-chan time.Time
	if b.limits.MaxWait > 0 {
		tooLate = time.After(b.limits.MaxWait)
	}
	granted := queued.Value.(*request).granted
	select {
	case <-granted:
		return nil
	case <-tooLate:
		err = fault.Overloaded()
	case <-ctx.Done():
		err = ctx.Err()
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case <-granted:
		// The grant came first after all.
		return nil
	default:
	}
	taker.waiting.Remove(queued)
	b.queued--
	b.tidy(taker)
	// A smaller request may have been waiting behind this one.
	b.serve()
	return err
}

// giveBack frees an amount, and sends its holder to the end of the rotation.
func (b *Budget) giveBack(taker *holder, amount int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	taker.held -= amount
	b.used -= amount
	if taker.turn != nil {
		b.rotation.MoveToBack(taker.turn)
	}
	b.tidy(taker)
	b.serve()
}

// serve grants waiting requests until the next one has no room.
func (b *Budget) serve() {
	for taker := b.next(); taker != nil; taker = b.next() {
		oldest := taker.waiting.Remove(taker.waiting.Front()).(*request)
		b.queued--
		taker.held += oldest.amount
		b.used += oldest.amount
		close(oldest.granted)

		b.rotation.MoveToBack(taker.turn)
		b.tidy(taker)
	}
}

// next returns the holder to serve, or nil. While the one that holds least has no room the others wait too, or their
// small requests would keep a large one out for ever.
func (b *Budget) next() *holder {
	if b.used == b.limits.Size {
		return nil
	}
	var least *holder
	for turn := b.rotation.Front(); turn != nil; turn = turn.Next() {
		taker := turn.Value.(*holder)
		if isExempt(taker.name, taker.held+taker.wants(), b.limits.Size) && b.hasRoom(taker, taker.wants()) {
			return taker
		}
		if least == nil || taker.held < least.held {
			least = taker
		}
	}
	if least == nil || !b.hasRoom(least, least.wants()) {
		return nil
	}
	return least
}

// wants returns the amount of the holder's oldest request.
func (h *holder) wants() int64 { return h.waiting.Front().Value.(*request).amount }

// tidy takes a holder out of the rotation when it has nothing waiting, and forgets it when it also holds nothing.
func (b *Budget) tidy(taker *holder) {
	if taker.waiting.Len() > 0 {
		return
	}
	if taker.turn != nil {
		b.rotation.Remove(taker.turn)
		taker.turn = nil
	}
	if taker.held == 0 {
		delete(b.holders, taker.name)
	}
}

// IsInTheWay reports whether the named holder keeps one that holds less waiting.
func (b *Budget) IsInTheWay(name string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	own := b.holders[name]
	if own == nil {
		return false
	}
	for turn := b.rotation.Front(); turn != nil; turn = turn.Next() {
		if turn.Value.(*holder).held < own.held {
			return true
		}
	}
	return false
}
