package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/backup"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/datadir"
	"github.com/replyslip-go/replyslip/cmd/replyslip/relay"
	"github.com/replyslip-go/replyslip/pkg/localpg"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// Backup writes a backup of the relay that serve would run with the source's settings, whether it runs or not.
func Backup(ctx context.Context, source backup.Source, out, console io.Writer) (_ backup.Summary, err error) {
	source.Settings = maps.Clone(source.Settings)
	own, dataDir, err := loadOwnSettings(source.Settings)
	if err != nil {
		return backup.Summary{}, err
	}
	err = supplyStoredSecrets(source.Settings, dataDir)
	// The data directory may be another user's, and has no part in a relay whose settings are all given.
	needsDataDir := isUnset(source.Settings, "DATABASE_URL") || isUnset(source.Settings, "ENCRYPTION_KEY")
	if err != nil && needsDataDir {
		return backup.Summary{}, fmt.Errorf("run this as the user who runs serve: %w", err)
	}
	if isUnset(source.Settings, "DATABASE_URL") {
		stopped := &Server{}
		defer func() { err = errors.Join(err, stopped.Stop()) }()
		if err := stopped.reachPostgres(ctx, dataDir, source.Settings, own, console); err != nil {
			return backup.Summary{}, err
		}
		fmt.Fprintf(console, "Backing up the database in %s.\n", postgresDir(dataDir))
	}
	return backup.Take(ctx, source, out)
}

// loadOwnSettings also returns the absolute path of the data directory.
func loadOwnSettings(settings map[string]string) (relay.Settings, string, error) {
	own, err := service.Load[relay.Settings](settings)
	if err != nil {
		return own, "", err
	}
	dataDir, err := datadir.Resolve(own.DataDir)
	return own, dataDir, err
}

// reachPostgres sets DATABASE_URL to the data directory's Postgres. If no serve is running that, s starts it.
func (s *Server) reachPostgres(
	ctx context.Context, dataDir string, settings map[string]string, own relay.Settings, console io.Writer,
) error {
	cluster, err := localpg.Find(ctx, postgresDir(dataDir))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no database in %s: pass the relay's --data-dir, or set its DATABASE_URL", dataDir)
	}
	if err != nil {
		return fmt.Errorf("run this as the user who runs serve: %w", err)
	}
	if cluster.URL != "" {
		settings["DATABASE_URL"] = cluster.URL
		return nil
	}
	if !cluster.Mine {
		return fmt.Errorf("%s belongs to another user: run this as the user who runs serve", dataDir)
	}

	s.Dir, err = datadir.Open(dataDir)
	if errors.Is(err, datadir.ErrInUse) {
		return fmt.Errorf("%s is in use, but its Postgres is not running: "+
			"if that serve has a DATABASE_URL, set the same here, and otherwise try again", dataDir)
	}
	if err != nil {
		return err
	}
	return s.startPostgres(ctx, settings, own, console)
}
