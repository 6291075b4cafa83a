package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/postgres"
)

// listObstacles returns a statement that removes each thing that is in the way of loading, and one that puts it back.
// Triggers would count the rows a second time. Foreign keys go round in circles. A check that is not valid may refuse
// old rows. An index is quicker to build at the end. Unlike session_replication_role, none of this needs a superuser.
const listObstacles = `
	with tables as (
		select c.oid, c.oid::regclass as name from pg_class c join pg_namespace n on n.oid = c.relnamespace
		where n.nspname = any($1) and c.relkind = 'r'
	)
	select remove, put_back from (
		select 1 as turn,
			format('alter table %s drop constraint %I', t.name, conname) as remove,
			format('alter table %s add constraint %I %s', t.name, conname, pg_get_constraintdef(k.oid)) as put_back
		from pg_constraint k join tables t on t.oid = conrelid where contype = 'f' or not convalidated
		union all
		select 2, format('drop index %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
		from pg_index join tables t on t.oid = indrelid
		where not exists (select from pg_constraint where conindid = indexrelid and contype <> 'f')
		union all
		select 3,
			format('alter table %s disable trigger %I', t.name, tgname),
			format('alter table %s enable trigger %I', t.name, tgname)
		from pg_trigger join tables t on t.oid = tgrelid where not tgisinternal and tgenabled = 'O'
	) obstacles order by turn, remove`

type obstacle struct{ Remove, PutBack string }

// restoration loads an archive in one transaction.
type restoration struct {
	Summary
	archive *Archive
	tx      pgx.Tx
	objects *objectLoader
}

// Restore fills the empty database at DATABASE_URL, and leaves its schemas at the backup's versions.
// Files from an object store go to REPLYSLIP_FILES_URL, or else into the database. A failure leaves both as they were.
// settings must also have the keys that the restored relay will use.
func (a *Archive) Restore(ctx context.Context, settings map[string]string) (Summary, error) {
	bucket, err := openBucket(settings)
	if err != nil {
		return Summary{}, err
	}
	pool, err := postgres.Open(ctx, strings.TrimSpace(settings["DATABASE_URL"]))
	if err != nil {
		return Summary{}, err
	}
	defer pool.Close()

	r := &restoration{Summary: Summary{Manifest: a.Manifest}, archive: a, objects: &objectLoader{bucket: bucket}}
	err = migrations.Rebuild(ctx, pool, a.Manifest.Migrations, func(ctx context.Context) error {
		conn, err := connect(ctx, pool)
		if err != nil {
			return err
		}
		defer conn.Close(context.WithoutCancel(ctx))
		return r.run(ctx, conn, settings)
	})
	if err != nil {
		return Summary{}, errors.Join(err, r.objects.deleteAll(ctx))
	}
	return r.Summary, nil
}

// run commits only what has come from a whole, unchanged archive.
func (r *restoration) run(ctx context.Context, conn *pgx.Conn, settings map[string]string) (err error) {
	r.tx, err = conn.Begin(ctx)
	if err != nil {
		return fmt.Errorf("begin a transaction: %w", err)
	}
	loadErr := r.load(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Damage comes first, since it is then the cause of whatever Postgres has refused.
	if err := r.archive.verify(); err != nil {
		return err
	}
	if loadErr != nil {
		return loadErr
	}
	if err := checkKeys(ctx, r.tx, r.Manifest, settings); err != nil {
		return err
	}
	if err := r.tx.Commit(ctx); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	return nil
}

func (r *restoration) load(ctx context.Context) error {
	obstacles, err := queryAll(ctx, r.tx, pgx.RowToStructByPos[obstacle], listObstacles, r.schemaNames())
	if err != nil {
		return fmt.Errorf("list the keys, indexes and triggers: %w", err)
	}
	for _, obstacle := range obstacles {
		if err := r.exec(ctx, obstacle.Remove); err != nil {
			return err
		}
	}
	if err := r.loadContent(ctx); err != nil {
		return err
	}
	for _, obstacle := range slices.Backward(obstacles) {
		if err := r.exec(ctx, obstacle.PutBack); err != nil {
			return err
		}
	}
	// The services plan their frequent statements once, so they must not start without statistics.
	for _, table := range r.Tables {
		if err := r.exec(ctx, "analyze "+table.quoted()); err != nil {
			return err
		}
	}
	return nil
}

func (r *restoration) loadContent(ctx context.Context) (err error) {
	for _, table := range r.Tables {
		if err := r.loadTable(ctx, table); err != nil {
			return err
		}
	}
	for _, sequence := range r.Sequences {
		name := pgx.Identifier{sequence.Schema, sequence.Name}.Sanitize()
		if err := r.exec(ctx, "select setval($1::text::regclass, $2)", name, sequence.LastValue); err != nil {
			return err
		}
	}
	if r.hasTable(filesTable) && len(r.BucketsLeftOut) == 0 {
		r.Objects, err = r.objects.load(ctx, r.tx, r.archive)
		if err != nil {
			return err
		}
		r.LostFiles, err = settleUnloaded(ctx, r.tx)
		if err != nil {
			return err
		}
	}
	if r.archive.entry.Name != checksumEntry {
		return r.archive.unexpectedEntry()
	}
	return nil
}

func (r *restoration) loadTable(ctx context.Context, table table) error {
	// A migration may have put rows there, which the backup has too.
	if err := r.exec(ctx, "truncate "+table.quoted()); err != nil {
		return err
	}
	// COPY may still be reading when it has failed. The pipe keeps it away from the archive, which is read on.
	rows, sink := io.Pipe()
	var reading errgroup.Group
	reading.Go(func() error {
		err := r.archive.copyFolder(sink, table.folder())
		sink.CloseWithError(err)
		return err
	})
	copied, err := r.tx.Conn().PgConn().CopyFrom(ctx, rows, "copy "+table.copyTarget()+" from stdin (freeze)")
	rows.Close()
	readErr := reading.Wait()
	if err != nil {
		return fmt.Errorf("load %s: %w", table, err)
	}
	r.Rows += copied.RowsAffected()
	return readErr
}

func (r *restoration) exec(ctx context.Context, sql string, args ...any) error {
	if _, err := r.tx.Exec(ctx, sql, args...); err != nil {
		return fmt.Errorf("%s: %w", sql, err)
	}
	return nil
}
