// Package migrations holds the database's SQL, one folder and one Postgres schema per owner.
package migrations

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// Schema names a Postgres schema and the folder of its migrations.
type Schema string

const (
	Auth  Schema = "auth"
	Tasks Schema = "tasks"
	Wakes Schema = "wakes"
)

//go:embed */*.sql
var files embed.FS

// Apply brings the schemas up to date. Replicas that start together take turns.
// A role that may not change a schema only checks that someone else has.
func Apply(ctx context.Context, pool *pgxpool.Pool, schemas ...Schema) error {
	if err := Check(ctx, pool, schemas...); err != nil {
		return err
	}
	for _, schema := range schemas {
		if err := migrateOrRequireCurrent(ctx, pool, schema); err != nil {
			return err
		}
	}
	return nil
}

// mayCreate asks whether this role may create tables in a schema or, if there is none yet, the schema itself.
const mayCreate = `select coalesce(
	(select has_schema_privilege(oid, 'create') from pg_namespace where nspname = $1),
	has_database_privilege(current_database(), 'create'))`

func migrateOrRequireCurrent(ctx context.Context, pool *pgxpool.Pool, schema Schema) error {
	var mayMigrate bool
	if err := pool.QueryRow(ctx, mayCreate, string(schema)).Scan(&mayMigrate); err != nil {
		return fmt.Errorf("connect to the database: %w", err)
	}
	if !mayMigrate {
		return requireCurrent(ctx, pool, schema)
	}
	return inTurn(ctx, pool, func(ctx context.Context) error { return migrate(ctx, pool, schema, math.MaxInt64) })
}

// requireCurrent accepts a newer schema too, since old replicas restart during an upgrade.
func requireCurrent(ctx context.Context, pool *pgxpool.Pool, schema Schema) error {
	const advice = "run replyslip setup database, of this release, as the database's owner"
	needed, err := latestVersion(schema)
	if err != nil {
		return err
	}
	var version int64
	err = pool.QueryRow(ctx, "select max(version_id) from "+versionsTable(schema)).Scan(&version)
	if err != nil {
		return fmt.Errorf("this role can neither read nor create the schema %s: %s (%w)", schema, advice, err)
	}
	if version < needed {
		return fmt.Errorf("the schema %s is behind, at version %d of %d, and this role may not migrate it: %s",
			schema, version, needed, advice)
	}
	return nil
}

// latestVersion returns the number of the schema's last migration in this build.
func latestVersion(schema Schema) (int64, error) {
	names, err := fs.Glob(files, string(schema)+"/*.sql")
	if err != nil {
		return 0, fmt.Errorf("list the migrations of schema %s: %w", schema, err)
	}
	last := slices.Max(names)
	version, err := goose.NumericComponent(last)
	if err != nil {
		return 0, fmt.Errorf("read the number of migration %s: %w", last, err)
	}
	return version, nil
}

// versionsTable names the table in which goose records the migrations that it has run.
func versionsTable(schema Schema) string { return string(schema) + ".migrations" }

// migrate runs the migrations that the schema lacks, up to a version. The caller holds the migration lock.
func migrate(ctx context.Context, pool *pgxpool.Pool, schema Schema, version int64) error {
	if _, err := pool.Exec(ctx, "create schema if not exists "+string(schema)); err != nil {
		return fmt.Errorf("migrate schema %s: %w", schema, err)
	}
	folder, err := fs.Sub(files, string(schema))
	if err != nil {
		return fmt.Errorf("open the migrations of schema %s: %w", schema, err)
	}
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, folder, goose.WithTableName(versionsTable(schema)))
	if err != nil {
		return fmt.Errorf("read the migrations of schema %s: %w", schema, err)
	}
	if _, err := provider.UpTo(ctx, version); err != nil {
		return fmt.Errorf("migrate schema %s: %w", schema, err)
	}
	return nil
}
