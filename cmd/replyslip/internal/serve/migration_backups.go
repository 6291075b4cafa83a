package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/backup"
	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/postgres"
)

// A backup is named after the versions of its schemas. So names sort by age, and a start that fails again and again
// takes the room of only one.
const (
	migrationBackupName    = "before-migration-%03d-%03d-%03d.tar.gz"
	migrationBackupPattern = "before-migration-*.tar.gz"
)

// migrationBackups are the backups that serve takes before it migrates, since migrations only go forward.
type migrationBackups struct {
	dataDir string
	// kept is how many stay. With 0, none is taken or deleted.
	kept    int
	console io.Writer
}

func (m migrationBackups) folder() string { return filepath.Join(m.dataDir, "backups") }

// takeIfDue backs up a database that a relay has used, and that the services are about to migrate.
func (m migrationBackups) takeIfDue(ctx context.Context, settings map[string]string) error {
	if m.kept == 0 {
		return nil
	}
	applied, err := appliedVersions(ctx, settings)
	if err != nil {
		return err
	}
	latest, err := migrations.Latest()
	if err != nil {
		return err
	}
	if len(applied) == 0 || !applied.Lacks(latest) {
		return nil
	}

	name := fmt.Sprintf(migrationBackupName,
		applied[migrations.Auth], applied[migrations.Tasks], applied[migrations.Wakes])
	path := filepath.Join(m.folder(), name)
	fmt.Fprintln(m.console, "This release migrates the database, so it is backed up first.")
	size, err := m.take(ctx, settings, path)
	if err != nil {
		return fmt.Errorf("back up before migrating: %w\nNothing was migrated, so the earlier release still works. "+
			"To migrate without this backup, set REPLYSLIP_MIGRATION_BACKUPS=0", err)
	}
	fmt.Fprintf(m.console, "Saved %s (%s). To go back, see docs/guides/upgrade.md.\n", path, attachment.Size(size))
	return nil
}

func appliedVersions(ctx context.Context, settings map[string]string) (migrations.Versions, error) {
	pool, err := postgres.Open(ctx, strings.TrimSpace(settings["DATABASE_URL"]))
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	return migrations.Applied(ctx, pool)
}

// take replaces an earlier backup at path, once the new one is whole.
func (m migrationBackups) take(ctx context.Context, settings map[string]string, path string) (int64, error) {
	if err := os.MkdirAll(m.folder(), 0o700); err != nil {
		return 0, err
	}
	// A start that was killed may have left either of these.
	fresh := path + ".new"
	if err := m.remove(m.find(backup.DraftPattern, migrationBackupPattern+".new")); err != nil {
		return 0, err
	}
	// A migration changes no object, and a bucket can be far larger than this disk.
	source := backup.Source{Settings: settings, WithoutBucket: true}
	size, err := backup.SaveAs(fresh, func(out io.Writer) error {
		_, err := backup.Take(ctx, source, out)
		return err
	})
	if err != nil {
		return 0, err
	}
	if err := os.Rename(fresh, path); err != nil {
		return 0, err
	}
	backup.SyncFolder(m.folder())
	return size, nil
}

// deleteOldest leaves as many backups as are to be kept.
func (m migrationBackups) deleteOldest() error {
	names := m.find(migrationBackupPattern)
	if m.kept == 0 || len(names) <= m.kept {
		return nil
	}
	return m.remove(names[:len(names)-m.kept])
}

// find returns the sorted names of the folder's files that match a pattern.
func (m migrationBackups) find(patterns ...string) []string {
	var names []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(m.folder()), pattern) // Only a malformed pattern fails.
		names = append(names, matches...)
	}
	slices.Sort(names)
	return names
}

func (m migrationBackups) remove(names []string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(m.folder(), name)))
	}
	return err
}
