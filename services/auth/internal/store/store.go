// Package store is auth's access to its schema. sqlc generates the queries from the queries folder.
package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/pkg/postgres"
)

// Store runs queries alone or in a transaction.
type Store struct {
	*Queries
	// ByIndex is for the lookups that every call makes.
	ByIndex *Queries
	// Presence sends the statements of concurrent waits together. Their commit does not wait for the disk, so no
	// other write may share it.
	Presence *Queries
	pool     *pgxpool.Pool
}

// Open returns a store on pool, which the caller closes.
func Open(pool *pgxpool.Pool) *Store {
	return &Store{
		Queries:  New(pool),
		ByIndex:  New(postgres.ByIndex{Pool: pool}),
		Presence: New(postgres.Share(pool)),
		pool:     pool,
	}
}

// InTx commits what work did, unless work returns an error. Use cases go through package change instead.
func (s *Store) InTx(ctx context.Context, work func(*Queries) error) error {
	tx, err := s.pool.Begin(ctx)
	if err != nil {
		return fmt.Errorf("begin a transaction: %w", err)
	}
	// After a commit this does nothing. If it fails, the pool closes the connection.
	defer func() { _ = tx.Rollback(ctx) }()

	if err := work(s.WithTx(tx)); err != nil {
		return err
	}
	if err := tx.Commit(ctx); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	return nil
}
