package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/backup"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/datadir"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/safefile"
	"github.com/replyslip-go/replyslip/cmd/replyslip/relay"
	"github.com/replyslip-go/replyslip/pkg/localpg"
)

// restoringFolder has the cluster of a restore until that is whole.
const restoringFolder = "postgres-restoring"

// setAside matches the folders that are in a data directory while its database is being replaced: restoringFolder,
// and the names that the guide and moveAdvice give to the old database.
var setAside = regexp.MustCompile(`^postgres-(restoring|migrated|\d+)$`)

// Restored says what a restore has done.
type Restored struct {
	backup.Summary
	// DataDir is empty if the restore has had no use for one.
	DataDir string
}

// restoration is a restore that uses a data directory.
type restoration struct {
	archive  *backup.Archive
	settings map[string]string
	own      relay.Settings
	dataDir  string
	console  io.Writer
	// made lists the files and folders that were not there before, in the order of their making.
	made []string
}

// Restore brings a backup to where serve would look for it with these settings. A failure leaves nothing there.
func Restore(
	ctx context.Context, archive *backup.Archive, settings map[string]string, console io.Writer,
) (Restored, error) {
	// The separate services are given their secrets, and have no data directory.
	if !isUnset(settings, "DATABASE_URL") && !isUnset(settings, "ENCRYPTION_KEY") {
		summary, err := archive.Restore(ctx, settings)
		return Restored{Summary: summary}, err
	}
	own, dataDir, err := loadOwnSettings(settings)
	if err != nil {
		return Restored{}, err
	}
	r := &restoration{archive: archive, settings: maps.Clone(settings), own: own, dataDir: dataDir, console: console}
	r.noteIfNew(dataDir)
	r.noteIfNew(filepath.Join(dataDir, datadir.LockFile))
	dir, err := datadir.Open(dataDir)
	if err != nil && !isUnset(settings, "DATABASE_URL") {
		return Restored{}, fmt.Errorf("%w\nWith ENCRYPTION_KEY set to the backup's, no data directory is needed: "+
			"see docs/guides/backup.md", err)
	}
	if err != nil {
		return Restored{}, err
	}
	defer dir.Close()

	summary, err := r.run(ctx)
	if err != nil {
		for _, path := range slices.Backward(r.made) {
			_ = os.Remove(path) // What cannot be removed does not hinder another try.
		}
		return Restored{}, err
	}
	return Restored{Summary: summary, DataDir: dataDir}, nil
}

func (r *restoration) noteIfNew(path string) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		r.made = append(r.made, path)
	}
}

// run stores the secrets first, so that no crash leaves a database without its key.
func (r *restoration) run(ctx context.Context) (backup.Summary, error) {
	ownPostgres := isUnset(r.settings, "DATABASE_URL")
	if ownPostgres && hasPostgres(r.dataDir) {
		return backup.Summary{}, fmt.Errorf("%s has a database already, and a restore replaces nothing: "+
			"pass another --data-dir, or move %s away", r.dataDir, postgresDir(r.dataDir))
	}
	if err := r.storeSecrets(); err != nil {
		return backup.Summary{}, err
	}
	if ownPostgres {
		return r.restoreCluster(ctx)
	}
	if hasPostgres(r.dataDir) {
		fmt.Fprintf(r.console, "Move %s away: without DATABASE_URL, serve and backup would use that old database.\n",
			postgresDir(r.dataDir))
	}
	return r.archive.Restore(ctx, r.settings)
}

// storeSecrets saves those of the backup's secrets that the settings do not give, and adds them to the settings.
func (r *restoration) storeSecrets() error {
	for _, name := range backup.SecretNames {
		secret := r.archive.Secrets[name]
		if secret == "" || !isUnset(r.settings, name) {
			continue
		}
		path := datadir.SecretPath(r.dataDir, name)
		r.noteIfNew(filepath.Dir(path))
		r.noteIfNew(path)
		stored, err := safefile.EnsureSecret(path, secret)
		if err != nil {
			return err
		}
		if stored != secret {
			return fmt.Errorf("%s is not the backup's, and a restore replaces nothing: "+
				"pass another --data-dir, or move %s away", path, filepath.Dir(path))
		}
		r.settings[name] = secret
	}
	backup.SyncFolder(filepath.Join(r.dataDir, "secrets"))
	return nil
}

// restoreCluster fills a new cluster beside its final place, so that serve never finds half of one.
func (r *restoration) restoreCluster(ctx context.Context) (backup.Summary, error) {
	staging := filepath.Join(r.dataDir, restoringFolder)
	if err := os.RemoveAll(staging); err != nil {
		return backup.Summary{}, fmt.Errorf("remove what an earlier restore has left: %w", err)
	}
	defer os.RemoveAll(staging)
	server, err := localpg.Start(ctx, postgresConfig(staging, r.own, r.console))
	if err != nil {
		return backup.Summary{}, err
	}
	r.settings["DATABASE_URL"] = server.URL("postgres")
	summary, err := r.archive.Restore(ctx, r.settings)
	stopErr := server.Stop()
	if err := errors.Join(err, stopErr); err != nil {
		return backup.Summary{}, err
	}
	if err := os.Rename(staging, postgresDir(r.dataDir)); err != nil {
		return backup.Summary{}, err
	}
	backup.SyncFolder(r.dataDir)
	return summary, nil
}

// refuseUnfinishedRestore keeps serve from making an empty database in the place that a restore has yet to fill.
func refuseUnfinishedRestore(dataDir string, settings map[string]string) error {
	if !isUnset(settings, "DATABASE_URL") || hasPostgres(dataDir) {
		return nil
	}
	entries, err := os.ReadDir(dataDir)
	if err != nil {
		return fmt.Errorf("read the data directory: %w", err)
	}
	for _, entry := range entries {
		if setAside.MatchString(entry.Name()) {
			return fmt.Errorf("%s has no database, but it has %s, so a restore has not finished: "+
				"run replyslip restore, or move that folder elsewhere to start an empty relay", dataDir, entry.Name())
		}
	}
	return nil
}
