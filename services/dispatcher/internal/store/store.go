// Package store is the dispatcher's access to the outbox and its history.
// sqlc generates the queries from the queries folder.
package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/pkg/export"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/outbox"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/retention"
)

// Wake is a pending wake: a row of the outbox.
type Wake = WakesOutbox

// The statuses of a wake.
const (
	Pending   = "pending"
	Delivered = "delivered"
	Failed    = "failed"
	Cancelled = "cancelled"
)

// The routes of a wake, which are the values of its channel column.
// Every channel that the relay pushes shares one route, so a new one needs no migration.
const (
	Pushed  = outbox.Webhook
	Fetched = outbox.Local
	// ToPerson is pushed too, by the way that the wake names.
	ToPerson = outbox.Person
	// ToA2A is pushed to the target that the row itself holds.
	ToA2A = outbox.A2A
)

// HasAgent reports whether the row is an agent's wake, and neither a person's nor an A2A push.
func (w Wake) HasAgent() bool { return w.Channel != ToPerson && w.Channel != ToA2A }

// Store runs the dispatcher's queries.
type Store struct {
	*Queries
	// ByIndex is for claims and fetches, which every wake waits for.
	ByIndex *Queries

	pool *pgxpool.Pool
}

// Open returns a store on the pool, which stays the caller's to close.
func Open(pool *pgxpool.Pool) *Store {
	return &Store{Queries: New(pool), ByIndex: New(postgres.ByIndex{Pool: pool}), pool: pool}
}

// InTx runs work in a transaction, and commits unless work fails.
func (s *Store) InTx(ctx context.Context, work func(tx *Queries) error) error {
	//nolint:wrapcheck // The caller names the step.
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return work(s.WithTx(tx)) })
}

// Add appends one wake to those that the statement finishes.
func (p *FinishWakesParams) Add(id, status string, attemptsMade int32, lastError string) {
	p.Ids = append(p.Ids, id)
	p.Statuses = append(p.Statuses, status)
	p.AttemptsMade = append(p.AttemptsMade, attemptsMade)
	p.Errors = append(p.Errors, lastError)
}

// Add appends one wake to those that the statement hands back.
func (p *HandBackWakesParams) Add(id, reason string) {
	p.Ids = append(p.Ids, id)
	p.Reasons = append(p.Reasons, reason)
}

// Add appends one wake to those whose attempt the statement fails.
func (p *FailFetchedWakesParams) Add(id, reason string) {
	p.Ids = append(p.Ids, id)
	p.Reasons = append(p.Reasons, reason)
}

// VacuumOutbox clears dead rows, which slow every claim long before autovacuum comes round.
func (q *Queries) VacuumOutbox(ctx context.Context) error {
	if _, err := q.db.Exec(ctx, "vacuum (truncate false, skip_locked true) wakes.outbox"); err != nil {
		return fmt.Errorf("vacuum the outbox: %w", err)
	}
	return nil
}

// RetentionRules says which of the dispatcher's rows are deleted for their age.
func (q *Queries) RetentionRules(keepWakes retention.Period) []retention.Rule {
	deleteOldWakes := func(ctx context.Context, cutoff time.Time) (int64, error) {
		return q.DeleteOldWakes(ctx, DeleteOldWakesParams{BeforeID: ids.FirstAt(cutoff), Cutoff: cutoff})
	}
	return []retention.Rule{
		{Rows: "test_wake_limits", Keep: retention.Day, Delete: retention.UntilNone(q.DeleteOldTestWakeLimits)},
		// A failure goes first, because it would count again once the delivery that followed it had gone.
		{Rows: "wake_failures", Keep: keepWakes, Delete: retention.UntilNone(q.DeleteOldFailures)},
		{Rows: "wakes", Keep: keepWakes, Delete: retention.UntilNone(deleteOldWakes)},
	}
}

// Exported is the dispatcher's part of a workspace's export.
var Exported = []export.Section{
	{Name: "wakes", Select: `
		select id, agent_id, way, reason, task_id, status, attempts, last_error, attempt_log, created_at, finished_at,
			guest
		from wakes.history where workspace_id = $1
		union all
		select id, agent_id, way, reason, task_id, 'pending', attempts, last_error, attempt_log, created_at, null,
			guest
		from wakes.outbox where workspace_id = $1`},
	AuditTable.ExportSection(),
	{Name: "wake_failures", Select: `
		select agent_id as id, failed_at, error from wakes.last_failures where workspace_id = $1`},
}
