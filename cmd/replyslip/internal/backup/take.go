package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks"
)

// Source is a relay to back up, which may be running.
type Source struct {
	// Settings are the relay's: DATABASE_URL, its secrets, and REPLYSLIP_FILES_URL if it has one.
	Settings map[string]string
	// WithoutBucket leaves out the bytes of the files that are in an object store.
	WithoutBucket bool
}

// Summary says what a backup or a restore has copied.
type Summary struct {
	Manifest
	Rows int64
	// Objects counts the files from an object store. The others are among the rows.
	Objects int
	// LostFiles are the ids of the files that the object store had lost before the backup.
	LostFiles []string
}

// snapshot is the database at one moment.
type snapshot struct {
	Summary
	tx pgx.Tx
}

// Take writes a backup that has all that was committed before the call.
func Take(ctx context.Context, source Source, out io.Writer) (Summary, error) {
	bucket, err := openBucket(source.Settings)
	if err != nil {
		return Summary{}, err
	}
	pool, err := postgres.Open(ctx, strings.TrimSpace(source.Settings["DATABASE_URL"]))
	if err != nil {
		return Summary{}, err
	}
	defer pool.Close()
	conn, err := connect(ctx, pool)
	if err != nil {
		return Summary{}, err
	}
	// This ends the transaction, and frees every lock.
	defer conn.Close(context.WithoutCancel(ctx))

	if source.WithoutBucket {
		bucket = nil
	}
	if bucket != nil {
		if err := stopSweeping(ctx, conn); err != nil {
			return Summary{}, err
		}
	}
	s, err := takeSnapshot(ctx, pool, conn)
	if err != nil {
		return Summary{}, err
	}
	if err := checkKeys(ctx, s.tx, s.Manifest, source.Settings); err != nil {
		return Summary{}, err
	}
	s.BucketsLeftOut, err = s.bucketsOtherThan(ctx, bucket)
	if err != nil {
		return Summary{}, err
	}
	if len(s.BucketsLeftOut) > 0 && !source.WithoutBucket {
		return Summary{}, fmt.Errorf("the relay has files in %s: set REPLYSLIP_FILES_URL as the relay has it, "+
			"or leave them out with --without-bucket", strings.Join(s.BucketsLeftOut, " and "))
	}
	err = s.write(ctx, newArchiveWriter(out, s.TakenAt), source.Settings, bucket)
	return s.Summary, err
}

// takeSnapshot waits for a migration that is running. Its locks then keep the next one from changing a table.
func takeSnapshot(ctx context.Context, pool *pgxpool.Pool, conn *pgx.Conn) (*snapshot, error) {
	if err := migrations.Check(ctx, pool, migrations.Auth, migrations.Tasks, migrations.Wakes); err != nil {
		return nil, err
	}
	s := &snapshot{}
	err := migrations.Between(ctx, pool, func(ctx context.Context) (err error) {
		s.tx, err = conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
		if err != nil {
			return fmt.Errorf("begin a transaction: %w", err)
		}
		s.Manifest, err = describe(ctx, s.tx)
		if err != nil {
			return err
		}
		for _, table := range s.Tables {
			if _, err := s.tx.Exec(ctx, "lock table "+table.quoted()+" in access share mode"); err != nil {
				return fmt.Errorf("lock %s: %w", table, err)
			}
		}
		return nil
	})
	if postgres.Forbidden(err) {
		return nil, fmt.Errorf("DATABASE_URL must name the database's owner, and not a service's role: %w", err)
	}
	return s, err
}

func describe(ctx context.Context, tx pgx.Tx) (Manifest, error) {
	manifest := Manifest{Format: format, Release: service.Version, TakenAt: time.Now().UTC().Truncate(time.Second)}
	var err error
	manifest.Migrations, err = migrations.Applied(ctx, tx)
	if err != nil {
		return Manifest{}, err
	}
	if len(manifest.Migrations) == 0 {
		return Manifest{}, errors.New("no relay has used this database, so there is nothing to back up")
	}
	manifest.Tables, err = queryAll(ctx, tx, pgx.RowToStructByPos[table], listTables, manifest.schemaNames())
	if err != nil {
		return Manifest{}, fmt.Errorf("list the tables: %w", err)
	}
	// A sequence is outside the snapshot, but it only rises. So it is past every number that the snapshot's rows have.
	manifest.Sequences, err = queryAll(ctx, tx, pgx.RowToStructByPos[sequence], listSequences, manifest.schemaNames())
	if err != nil {
		return Manifest{}, fmt.Errorf("list the sequences: %w", err)
	}
	return manifest, nil
}

// write makes the whole archive. bucket may be nil.
func (s *snapshot) write(
	ctx context.Context, archive *archiveWriter, settings map[string]string, bucket tasks.Bucket,
) error {
	manifest, err := json.MarshalIndent(s.Manifest, "", "  ")
	if err != nil {
		return fmt.Errorf("encode the manifest: %w", err)
	}
	if err := archive.addBytes(manifestEntry, manifest); err != nil {
		return err
	}
	if err := writeSecrets(archive, settings); err != nil {
		return err
	}
	for _, table := range s.Tables {
		if err := s.writeTable(ctx, archive, table); err != nil {
			return err
		}
	}
	if bucket != nil && s.hasTable(filesTable) {
		if err := s.writeObjects(ctx, archive, bucket); err != nil {
			return err
		}
	}
	return archive.finish()
}

func (s *snapshot) writeTable(ctx context.Context, archive *archiveWriter, table table) error {
	parts := &partWriter{archive: archive, folder: table.folder()}
	copied, err := s.tx.Conn().PgConn().CopyTo(ctx, parts, "copy "+table.copyTarget()+" to stdout")
	if err != nil {
		return fmt.Errorf("copy %s: %w", table, err)
	}
	s.Rows += copied.RowsAffected()
	return parts.flush()
}
