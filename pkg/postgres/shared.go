package postgres

import (
	"context"
	"errors"
	"math"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/pkg/budget"
	"github.com/replyslip-go/replyslip/pkg/gather"
	"github.com/replyslip-go/replyslip/pkg/principal"
)

const (
	// maxSharedBytes keeps a large value from delaying the statements of others.
	maxSharedBytes = 32 << 10
	// maxSharedStatements may be under way at a time. One workspace gets half of them, which is one full batch.
	maxSharedStatements = 128
)

// preamble gives up on a lock quickly, since a batch that waits holds the locks of its other statements.
const preamble = planOnce + `, set_config('lock_timeout', '50ms', true)`

// Shared is a ByIndex whose QueryRow sends concurrent statements together, in one round trip and one commit.
// None returns before that commit. If one fails, each runs again alone, so no caller gets another's error.
type Shared struct {
	ByIndex
	statements gather.Gatherer[*statement]
	places     *budget.Budget
}

// Share returns a Shared that sends its batches through pool.
func Share(pool *pgxpool.Pool) *Shared {
	shared := &Shared{
		ByIndex: ByIndex{pool},
		places:  budget.New(budget.Limits{Size: maxSharedStatements, MaxQueued: math.MaxInt64}),
	}
	shared.statements.Run = shared.send
	return shared
}

// QueryRow does nothing until its row is scanned.
func (s *Shared) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	for _, arg := range args {
		if value, ok := arg.([]byte); ok && len(value) > maxSharedBytes {
			return s.Pool.QueryRow(ctx, sql, args...)
		}
	}
	return &statement{shared: s, ctx: ctx, sql: sql, args: args}
}

// statement is a call of QueryRow. Its batch fills in the outcome.
type statement struct {
	shared *Shared
	ctx    context.Context
	sql    string
	args   []any
	into   []any

	err error
	// rolledBack says that the batch certainly changed nothing, so that the statement can run again.
	rolledBack bool
}

// Scan adds the statement to a batch, and returns when that has committed.
//
//nolint:wrapcheck // it stands in for pgx's Row, whose callers name the step
func (s *statement) Scan(into ...any) error {
	s.into = into
	leave, err := s.shared.places.Take(s.ctx, budget.HolderOf(s.ctx), 1)
	if err != nil {
		return err
	}
	<-s.shared.statements.Add(s.ctx, s)
	leave()

	if s.rolledBack {
		return s.shared.Pool.QueryRow(s.ctx, s.sql, s.args...).Scan(into...)
	}
	if s.err != nil && s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	return s.err
}

// send runs one batch, and leaves each statement its outcome.
func (s *Shared) send(ctx context.Context, statements []*statement) {
	var batch pgx.Batch
	batch.Queue(preamble)
	for _, merged := range merge(statements) {
		merged.queue(&batch)
	}
	// The batch serves many workspaces, so it must not wait for the turn of the first.
	err := s.SendBatch(principal.AsService(ctx), &batch).Close()
	if err == nil {
		return
	}
	// Only Postgres's own ERROR proves a rollback. After a lost connection, the commit may or may not have happened.
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	rolledBack := refused && refusal.SeverityUnlocalized == "ERROR"
	for _, failed := range statements {
		failed.err = err
		failed.rolledBack = rolledBack
	}
}

// readRow keeps "no rows" to its own statement. Any other error fails the batch.
func (s *statement) readRow(row pgx.Row) error {
	s.err = row.Scan(s.into...)
	if NoRows(s.err) {
		return nil
	}
	return s.err
}
