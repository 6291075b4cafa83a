// Package rollup counts tasks and messages in the background, for the overview and the statistics.
//
// The counters hold what was sent before one time, counted_until, and can no longer change. Their readers add the rest
// from the rows, so an answer does not depend on how far the roll-up has come. Each step is one transaction under one
// lock, so every replica runs it, and a crash loses nothing.
package rollup

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

const (
	interval = time.Minute
	// delay is how far counted_until stays behind every clock. A send reads the time before it writes its row.
	delay = 3 * time.Minute
	// minDelay is what is left of delay for a clock that is a minute slow, which NoteClock lets pass.
	minDelay = delay - time.Minute

	// batchSize keeps each step short, since deletions wait for it.
	batchSize = 5000
	batchRest = 5 * time.Millisecond
)

// Why the counters were emptied, as the metric's label.
const (
	causeClock    = "clock"
	causeMismatch = "mismatch"
)

// Counter is one replica's part in the roll-up.
type Counter struct {
	host      service.Host
	db        *store.Store
	replicaID string
	caughtUp  prometheus.Gauge
	recounts  *prometheus.CounterVec
}

// New registers the roll-up's metrics.
func New(host service.Host, db *store.Store, metrics prometheus.Registerer) *Counter {
	counter := &Counter{
		host:      host,
		db:        db,
		replicaID: ids.New(),
		caughtUp: promauto.With(metrics).NewGauge(prometheus.GaugeOpts{
			Name: "replyslip_rollup_last_success_timestamp_seconds",
			Help: "When the counters of the overview and the statistics last caught up.",
		}),
		recounts: promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "replyslip_rollup_recounts_total",
			Help: "Times that those counters were emptied, to be filled again.",
		}, []string{"cause"}),
	}
	// An alert on a rise needs the series from zero.
	counter.recounts.WithLabelValues(causeClock)
	counter.recounts.WithLabelValues(causeMismatch)
	return counter
}

// Run catches up now and every minute, until ctx ends.
func (c *Counter) Run(ctx context.Context) {
	for ctx.Err() == nil {
		err := c.CatchUp(ctx)
		if err != nil && ctx.Err() == nil {
			c.host.Log.Warn("cannot roll up the counters", "error", err)
		}
		_ = pause.For(ctx, interval) // The loop sees that ctx has ended.
	}
}

// CatchUp counts all that can be counted by now.
func (c *Counter) CatchUp(ctx context.Context) error {
	if err := c.checkDaily(ctx); err != nil {
		return err
	}
	if err := repeat(ctx, c.db, c.advance); err != nil {
		return err
	}
	if err := Settle(ctx, c.db); err != nil {
		return err
	}
	c.caughtUp.Set(float64(c.host.Now().Unix()))
	return nil
}

// Settle counts the tasks that have closed since they were passed. It leaves no row about what has been deleted.
func Settle(ctx context.Context, db *store.Store) error {
	return repeat(ctx, db, func(ctx context.Context, tx *store.Queries) (bool, error) {
		ended, err := tx.CountClosedTasks(ctx, batchSize)
		if err != nil {
			return false, fmt.Errorf("count the tasks that have closed: %w", err)
		}
		return ended >= batchSize, nil
	})
}

// advance moves counted_until past the next batch of sends, and reports whether there was one.
func (c *Counter) advance(ctx context.Context, tx *store.Queries) (bool, error) {
	now := c.host.Now()
	if err := tx.NoteClock(ctx, store.NoteClockParams{ReplicaID: c.replicaID, Reading: now}); err != nil {
		return false, fmt.Errorf("note this replica's clock: %w", err)
	}
	countedUntil, err := tx.GetCountedUntil(ctx)
	if err != nil {
		return false, fmt.Errorf("read how far the counters reach: %w", err)
	}
	// With a clock that has been set back, this replica would date its sends in a time that is counted already.
	if now.Sub(countedUntil) < minDelay {
		return true, c.empty(ctx, tx, causeClock)
	}

	earliest, err := tx.GetEarliestClock(ctx)
	if err != nil {
		return false, fmt.Errorf("read the clocks: %w", err)
	}
	if now.Before(earliest) {
		earliest = now
	}
	lastSend, err := tx.FindEndOfBatch(ctx, store.FindEndOfBatchParams{
		FirstID: ids.FirstAt(countedUntil.Add(-time.Second)),
		Since:   countedUntil,
		Before:  earliest.Add(-delay),
		MaxRows: batchSize,
	})
	if postgres.NoRows(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("find the next batch: %w", err)
	}
	// Postgres keeps times to the microsecond.
	if err := tx.CountRecentActivity(ctx, lastSend.Add(time.Microsecond)); err != nil {
		return false, fmt.Errorf("count a batch: %w", err)
	}
	return true, nil
}

// checkDaily has one replica a day compare the counters with the rows. That finds what no clock here could foresee:
// rows that were added by hand, or by a replica of release 0.1.0 whose clock is minutes slow.
func (c *Counter) checkDaily(ctx context.Context) error {
	claimed, err := c.db.ClaimRollupCheck(ctx)
	if err != nil {
		return fmt.Errorf("claim the daily check: %w", err)
	}
	if claimed == 0 {
		return nil
	}
	missed, err := c.db.ByIndex.CountMissedSends(ctx)
	if err != nil {
		return fmt.Errorf("compare the counters with the rows: %w", err)
	}
	if missed[0] == 0 {
		return nil
	}
	return repeat(ctx, c.db, func(ctx context.Context, tx *store.Queries) (bool, error) {
		return false, c.empty(ctx, tx, causeMismatch)
	})
}

// empty has the readers go by the rows again, until the counters have been filled anew.
func (c *Counter) empty(ctx context.Context, tx *store.Queries, cause string) error {
	if err := tx.EmptyRollup(ctx); err != nil {
		return fmt.Errorf("empty the counters: %w", err)
	}
	c.host.Log.Warn("counting all tasks and messages again", "cause", cause)
	c.recounts.WithLabelValues(cause).Inc()
	return nil
}
