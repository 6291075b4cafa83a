// Package hint tells those who wait for rows that these have changed.
// A hint may be lost or repeated, so whoever waits for one also polls, or has Recheck do that for all.
package hint

import (
	"crypto/rand"
	"sync"
	"time"
)

// Topic says what changed. It has no spaces and at most 64 bytes.
type Topic string

// Board passes hints within one process. Package notify carries them between boards.
type Board struct {
	// ID lets a process pass over its own hints when Postgres brings them back.
	ID string
	// WholeRelay says that all the services run in this process, so that usually no other one listens.
	WholeRelay bool

	mu          sync.Mutex
	subscribers map[Topic]map[chan struct{}]struct{}
	recent      recent
}

func NewBoard(wholeRelay bool) *Board {
	return &Board{ID: rand.Text(), WholeRelay: wholeRelay, subscribers: map[Topic]map[chan struct{}]struct{}{}}
}

// Subscribe returns a channel that is signalled when topic may have changed. Subscribe first, then read the rows.
func (b *Board) Subscribe(topic Topic) (changed <-chan struct{}, cancel func()) {
	signal := make(chan struct{}, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.subscribers[topic] == nil {
		b.subscribers[topic] = map[chan struct{}]struct{}{}
	}
	b.subscribers[topic][signal] = struct{}{}
	return signal, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.subscribers[topic], signal)
		if len(b.subscribers[topic]) == 0 {
			delete(b.subscribers, topic)
		}
	}
}

// Signal tells this process's subscribers that the topics may have changed.
func (b *Board) Signal(topics ...Topic) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	for _, topic := range topics {
		b.recent.note(topic, now)
		for signal := range b.subscribers[topic] {
			Poke(signal)
		}
	}
}

// SignalEveryone signals every topic, for when hints may have been missed.
func (b *Board) SignalEveryone() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.recent.everyTopicAt = time.Now()
	for _, signals := range b.subscribers {
		for signal := range signals {
			Poke(signal)
		}
	}
}

// Poke signals a channel of capacity one, unless a signal is already waiting.
func Poke(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
