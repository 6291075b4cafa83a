// Package postgres opens a service's database.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/fault"
)

const (
	defaultConnections    = 16
	defaultConnectTimeout = 10 * time.Second

	uniqueViolation       = "23505"
	insufficientPrivilege = "42501"
)

// Open connects and brings the schemas up to date, or, under a role that may not, checks that they are.
// It refuses a database or a pooler that the services could not work with.
func Open(ctx context.Context, url string, schemas ...migrations.Schema) (*pgxpool.Pool, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	if err := requireOwnSessions(ctx, &config.ConnConfig.Config); err != nil {
		return nil, err
	}
	pool, err := newPool(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := migrations.Apply(ctx, pool, schemas...); err != nil {
		pool.Close()
		return nil, err //nolint:wrapcheck // it names the schema, and says what to do
	}
	return pool, nil
}

// parseURL fills in the defaults for what the URL leaves out.
func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("DATABASE_URL is not of the form postgres://user:password@host:5432/database " +
			"(percent-encode special characters in the password)")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultConnections
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = defaultConnectTimeout
	}
	return config, nil
}

// newPool returns a pool at which workspaces take turns, and whose connections a watchdog watches.
func newPool(ctx context.Context, config *pgxpool.Config) (*pgxpool.Pool, error) {
	config.ConnConfig.Tracer = newTurns(config.MaxConns)
	watchdog := newWatchdog(config.ConnConfig)
	config.BeforeConnect = watchdog.beforeConnect
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		ctx, cancel := context.WithTimeout(ctx, defaultConnectTimeout)
		defer cancel()
		if err := setUpSession(ctx, conn); err != nil {
			return err
		}
		return watchdog.add(ctx, conn.PgConn())
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	watchdog.pool.Store(pool)
	return pool, nil
}

// NoRows reports whether a query for one row found none.
func NoRows(err error) bool { return errors.Is(err, pgx.ErrNoRows) }

// OrMissing turns "no rows" into the not_found refusal for thing.
func OrMissing(err error, thing string) error {
	if NoRows(err) {
		return fault.Missing(thing)
	}
	return err
}

// Violates reports whether err is a breach of the named unique index.
func Violates(err error, index string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == uniqueViolation && failure.ConstraintName == index
}

// Forbidden reports whether err says that the role lacks a right.
func Forbidden(err error) bool { return hasCode(err, insufficientPrivilege) }

func hasCode(err error, sqlState string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == sqlState
}
