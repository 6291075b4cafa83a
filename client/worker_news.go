package client

import (
	"context"
	"sync"
)

// news shares one wait at the relay among the loop and all of its jobs.
type news struct {
	// wanted says that someone is listening. A loop that rests is not, so its pools offer their tasks to others first.
	wanted chan struct{}
	mutex  sync.Mutex
	coming chan struct{}
}

func newNews() *news {
	return &news{wanted: make(chan struct{}, 1), coming: make(chan struct{})}
}

// next returns a channel that closes when the agent may have news, and at the latest when a wait has timed out.
func (n *news) next() <-chan struct{} {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	select {
	case n.wanted <- struct{}{}:
	default:
	}
	return n.coming
}

func (n *news) announce() {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	close(n.coming)
	n.coming = make(chan struct{})
}

// watchNews announces the agent's news until ctx ends or the relay refuses.
func (r *run) watchNews(ctx context.Context) error {
	var marks []string
	for {
		select {
		case <-r.news.wanted:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		// A plain wait would return at once for a message that nobody reads, and would take the results of tasks
		// that the agent has sent.
		err := r.retryWhileAway(ctx, func() error {
			unread, err := r.Client.Peek(ctx, marks, longestWait)
			marks = unread.Marks
			return err
		})
		r.news.announce()
		if err != nil {
			return err
		}
	}
}
