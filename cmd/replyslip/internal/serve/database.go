package serve

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/replyslip-go/replyslip/cmd/replyslip/relay"
	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/diskspace"
	"github.com/replyslip-go/replyslip/pkg/localpg"
	"github.com/replyslip-go/replyslip/pkg/postgres"
)

// checkDatabase runs before the services start, so that none makes its schema in a database that another refuses.
func checkDatabase(ctx context.Context, databaseURL string) error {
	pool, err := postgres.Open(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	return migrations.Check(ctx, pool, migrations.Auth, migrations.Tasks, migrations.Wakes)
}

// startPostgres starts a Postgres in the data directory, and adds the settings that lead to it.
func (s *Server) startPostgres(
	ctx context.Context, settings map[string]string, own relay.Settings, console io.Writer,
) error {
	dir := postgresDir(s.Dir.Path)
	started, err := localpg.Start(ctx, postgresConfig(dir, own, console))
	if err != nil {
		return withMoveAdvice(err, s.Dir.Path, settings)
	}
	s.postgres = started
	settings["DATABASE_URL"] = started.URL("postgres")

	// The tasks service would refuse to start with a folder whose disk it cannot measure.
	dataDir := filepath.Join(dir, "data")
	_, unmeasurable := diskspace.Of(dataDir)
	if unmeasurable == nil && isUnset(settings, "REPLYSLIP_DATABASE_DIR") {
		settings["REPLYSLIP_DATABASE_DIR"] = dataDir
	}
	return nil
}

func postgresDir(dataDir string) string { return filepath.Join(dataDir, "postgres") }

func hasPostgres(dataDir string) bool {
	_, err := os.Lstat(postgresDir(dataDir))
	return err == nil
}

func postgresConfig(dir string, own relay.Settings, console io.Writer) localpg.Config {
	return localpg.Config{
		Dir:             dir,
		BinDir:          own.PostgresBin,
		Archive:         localpg.Archive{URL: own.PostgresMirror, SHA256: own.PostgresSHA256},
		IgnoreInstalled: own.PostgresMirror != "",
		ManageDisk:      true,
		Progress:        console,
	}
}
