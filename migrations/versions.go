package migrations

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// dropTimeout bounds the cleaning up after a failed Rebuild, which goes on after Ctrl-C.
const dropTimeout = 30 * time.Second

var allSchemas = []Schema{Auth, Tasks, Wakes}

// Versions has the number of each schema's last migration. It leaves out a schema that has had none.
type Versions map[Schema]int64

// Querier is a pool, a connection or a transaction.
type Querier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Latest returns the versions that Apply leads to.
func Latest() (Versions, error) {
	latest := Versions{}
	for _, schema := range allSchemas {
		version, err := latestVersion(schema)
		if err != nil {
			return nil, err
		}
		latest[schema] = version
	}
	return latest, nil
}

// Applied returns the versions of a database.
func Applied(ctx context.Context, db Querier) (Versions, error) {
	applied := Versions{}
	for _, schema := range allSchemas {
		var exists bool
		err := db.QueryRow(ctx, "select to_regclass($1) is not null", versionsTable(schema)).Scan(&exists)
		if err != nil {
			return nil, fmt.Errorf("look for the schema %s: %w", schema, err)
		}
		if !exists {
			continue
		}
		var version int64
		err = db.QueryRow(ctx, "select coalesce(max(version_id), 0) from "+versionsTable(schema)).Scan(&version)
		if err != nil {
			return nil, fmt.Errorf("read the version of schema %s: %w", schema, err)
		}
		if version > 0 {
			applied[schema] = version
		}
	}
	return applied, nil
}

// Lacks reports whether other has a migration that v has not.
func (v Versions) Lacks(other Versions) bool {
	for schema, version := range other {
		if v[schema] < version {
			return true
		}
	}
	return false
}

// Between runs work while no migration does.
func Between(ctx context.Context, pool *pgxpool.Pool, work func(context.Context) error) error {
	return inTurn(ctx, pool, work)
}

// Rebuild makes the schemas at these versions in a database that has none of them, and then calls fill.
// If either step fails, it drops them again. A service that starts meanwhile waits.
func Rebuild(ctx context.Context, pool *pgxpool.Pool, versions Versions, fill func(context.Context) error) error {
	if err := Check(ctx, pool, allSchemas...); err != nil {
		return err
	}
	return inTurn(ctx, pool, func(ctx context.Context) error {
		applied, err := Applied(ctx, pool)
		if err != nil {
			return err
		}
		if len(applied) > 0 {
			return errors.New("this database is not empty, since a relay has its tables there: " + newDatabaseAdvice)
		}
		err = migrateTo(ctx, pool, versions)
		if err == nil {
			err = fill(ctx)
		}
		if err != nil {
			return errors.Join(err, dropSchemas(ctx, pool))
		}
		return nil
	})
}

func migrateTo(ctx context.Context, pool *pgxpool.Pool, versions Versions) error {
	for _, schema := range slices.Sorted(maps.Keys(versions)) {
		if err := migrate(ctx, pool, schema, versions[schema]); err != nil {
			return err
		}
	}
	return nil
}

func dropSchemas(ctx context.Context, pool *pgxpool.Pool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dropTimeout)
	defer cancel()
	if _, err := pool.Exec(ctx, "drop schema if exists auth, tasks, wakes cascade"); err != nil {
		return fmt.Errorf("drop the unfinished schemas, so drop this database yourself: %w", err)
	}
	return nil
}
