// Package store is the tasks service's access to its schema and to the outbox. sqlc generates the queries from the
// queries folder, and the files written by hand turn their rows into the types of package task.
package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/pkg/postgres"
)

// Store runs queries alone or in a transaction.
type Store struct {
	*Queries
	// Shared sends the reads of concurrent calls together. It is for the frequent ones, which find a few rows by index.
	Shared *Queries
	// SharedWrites does the same for writes. They go apart, so that no read waits for another call's commit.
	SharedWrites *Queries
	// ByIndex is for lists whose bounds come from other rows, so that Postgres cannot tell how little they read.
	ByIndex *Queries
	// Looks is a Shared for waits. They look in bursts, and no send should queue behind one of those.
	Looks *Queries
	pool  *pgxpool.Pool
}

func Open(pool *pgxpool.Pool) *Store {
	return &Store{
		Queries:      New(pool),
		Shared:       New(postgres.Share(pool)),
		SharedWrites: New(postgres.Share(pool)),
		ByIndex:      New(postgres.ByIndex{Pool: pool}),
		Looks:        New(postgres.Share(pool)),
		pool:         pool,
	}
}

// InTx commits what work did, unless it returns an error.
func (s *Store) InTx(ctx context.Context, work func(*Queries) error) error {
	//nolint:wrapcheck // The error is usually that of work, which has named its step.
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return work(s.WithTx(tx)) })
}

// KeyNamesNothing reports whether a commit failed because its idempotency key names a task or a message that was not
// stored. That happens only when the month fills up between the writing of the key and the counting of the send.
func KeyNamesNothing(err error) bool {
	const foreignKeyViolation = "23503"
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == foreignKeyViolation && failure.TableName == "idempotency_keys"
}
