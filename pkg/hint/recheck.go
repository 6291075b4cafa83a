package hint

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/pause"
)

const (
	recheckInterval = time.Second
	// recheckBatch bounds what a second's check costs. More topics than this take turns.
	recheckBatch   = 2500
	recheckTimeout = 10 * time.Second
)

// Versions reads the rows behind some topics, which it is given without their prefix. For each that has something to
// be found, it returns a number that changes when there is more.
type Versions func(ctx context.Context, ids []string) (map[string]int64, error)

// Recheck covers for lost hints until ctx ends, so that no subscriber has to poll. Each second it reads the versions of
// the topics that have this prefix and a subscriber, and signals those whose version is new to it.
func (b *Board) Recheck(ctx context.Context, log *slog.Logger, prefix Topic, read Versions) {
	check := recheck{board: b, prefix: prefix, read: read}
	wasFailing := false
	for pause.For(ctx, recheckInterval) == nil {
		err := check.nextBatch(ctx)
		if err != nil && !wasFailing && ctx.Err() == nil {
			log.Warn("cannot check for lost hints; trying on", "topics", prefix, "error", err)
		}
		wasFailing = err != nil
	}
}

// recheck goes through the subscribed topics in rounds.
type recheck struct {
	board  *Board
	prefix Topic
	read   Versions

	// left has the ids that this round has yet to read.
	left                 []string
	lastRound, thisRound map[string]int64
}

func (r *recheck) nextBatch(ctx context.Context) error {
	if len(r.left) == 0 {
		r.left = r.board.subscribedIDs(r.prefix)
		r.lastRound = r.thisRound
		r.thisRound = map[string]int64{}
	}
	batch := r.left[:min(len(r.left), recheckBatch)]
	r.left = r.left[len(batch):]
	if len(batch) == 0 {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, recheckTimeout)
	defer cancel()
	versions, err := r.read(ctx, batch)
	if err != nil {
		return err
	}
	for id, version := range versions {
		r.thisRound[id] = version
		last, isKnown := r.lastRound[id]
		if !isKnown || version != last {
			r.board.Signal(r.prefix + Topic(id))
		}
	}
	return nil
}

// subscribedIDs returns what follows the prefix in each topic that has a subscriber.
func (b *Board) subscribedIDs(prefix Topic) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	var ids []string
	for topic := range b.subscribers {
		id, hasPrefix := strings.CutPrefix(string(topic), string(prefix))
		if hasPrefix {
			ids = append(ids, id)
		}
	}
	return ids
}
