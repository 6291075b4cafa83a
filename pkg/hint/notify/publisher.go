// Package notify carries hints between processes, through Postgres NOTIFY. A payload is the sender's id and its topics.
package notify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/pkg/service"
)

const (
	channel = "replyslip"
	// gatherTime is the rest after each send. So a busy service sends few notifications, and an idle one sends at once.
	gatherTime = 4 * time.Millisecond
	// wholeRelayGatherTime is the same for serve. It can be longer, since only another replica of serve would listen.
	wholeRelayGatherTime = 50 * time.Millisecond
	// wholeRelayHeadStart lets serve act on a hint itself, before a NOTIFY and its listeners compete for the cores.
	wholeRelayHeadStart = 2 * time.Millisecond
	sendTimeout         = 5 * time.Second
	resendDelay         = time.Second
	// topicsPerPayload keeps a payload within Postgres's 8000 bytes.
	topicsPerPayload = 120
)

// Publisher sends hints after commit. NOTIFY inside a transaction would make all commits queue for one lock.
type Publisher struct {
	pool    *pgxpool.Pool
	host    service.Host
	pending chan struct{}

	mu     sync.Mutex
	topics map[hint.Topic]struct{}
}

func NewPublisher(pool *pgxpool.Pool, host service.Host) *Publisher {
	return &Publisher{pool: pool, host: host, pending: make(chan struct{}, 1), topics: map[hint.Topic]struct{}{}}
}

// Publish signals this process at once and queues hints for the others. It never blocks, and ignores an empty topic.
func (p *Publisher) Publish(topics ...hint.Topic) {
	p.host.Board.Signal(topics...)
	p.queue(topics)
}

func (p *Publisher) queue(topics []hint.Topic) {
	p.mu.Lock()
	for _, topic := range topics {
		if topic != "" {
			p.topics[topic] = struct{}{}
		}
	}
	p.mu.Unlock()
	hint.Poke(p.pending)
}

// Start sends queued hints until stop, which sends the last of them. Call that once nothing publishes any more.
func (p *Publisher) Start() (stop func()) {
	var sender sync.WaitGroup
	running, cancel := context.WithCancel(context.Background())
	sender.Go(func() { p.sendUntilDone(running) })
	return func() {
		cancel()
		sender.Wait()
	}
}

// sendUntilDone sends whenever hints are queued, and once more after ctx has ended.
func (p *Publisher) sendUntilDone(ctx context.Context) {
	rest := gatherTime
	var headStart time.Duration
	if p.host.Board.WholeRelay {
		headStart = wholeRelayHeadStart
		rest = wholeRelayGatherTime - headStart
	}
	failing := false
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-p.pending:
			time.Sleep(headStart)
			err := p.send()
			if err != nil && !failing {
				p.host.Log.Warn("could not send a hint; trying on", "error", err)
			}
			failing = err != nil
			if failing {
				_ = pause.For(ctx, resendDelay) // the loop sees that ctx has ended
			} else {
				time.Sleep(rest)
			}
		}
	}
	if err := p.send(); err != nil {
		p.host.Log.Warn("could not send a hint; polling covers for it", "error", err)
	}
}

// send notifies the other processes of the queued topics. If it fails it queues them again, or a wait on another
// replica would hear nothing until its timeout.
func (p *Publisher) send() error {
	topics := p.takeQueued()
	if len(topics) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), sendTimeout)
	defer cancel()
	const notifyAll = "select pg_notify($1, payload) from unnest($2::text[]) as payload"
	if _, err := p.pool.Exec(ctx, notifyAll, channel, payloads(p.host.Board.ID, topics)); err != nil {
		p.queue(topics)
		return fmt.Errorf("notify: %w", err)
	}
	return nil
}

func (p *Publisher) takeQueued() []hint.Topic {
	p.mu.Lock()
	defer p.mu.Unlock()
	topics := slices.Collect(maps.Keys(p.topics))
	clear(p.topics)
	return topics
}

// payloads spreads the topics over as many notifications as they need.
func payloads(boardID string, topics []hint.Topic) []string {
	var all []string
	for chunk := range slices.Chunk(topics, topicsPerPayload) {
		words := []string{boardID}
		for _, topic := range chunk {
			words = append(words, string(topic))
		}
		all = append(all, strings.Join(words, " "))
	}
	return all
}
