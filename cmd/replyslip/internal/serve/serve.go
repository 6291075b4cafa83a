// Package serve runs a relay that needs no configuration: it supplies the database and the secrets that are not set.
package serve

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"strings"
	"syscall"
	"time"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/datadir"
	"github.com/replyslip-go/replyslip/cmd/replyslip/relay"
	"github.com/replyslip-go/replyslip/pkg/localpg"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// DefaultListen keeps a relay private until its operator says otherwise.
const DefaultListen = "127.0.0.1:3000"

// Server is a running relay with its data directory, and its own Postgres unless DATABASE_URL is set.
type Server struct {
	*relay.Relay
	Dir      *datadir.Dir
	postgres *localpg.Server
}

type config struct {
	service.Process
	relay.Settings
}

// Start returns once the relay can serve. The log and sign-in codes go to console.
func Start(ctx context.Context, settings map[string]string, console io.Writer) (*Server, error) {
	config, err := service.Load[config](settings)
	if err != nil {
		return nil, err
	}
	// The port comes first, since a taken one is the likeliest mistake and the quickest to report.
	listener, err := service.Listen(ctx, cmp.Or(config.Listen, DefaultListen))
	if err != nil {
		return nil, err
	}
	host := service.Host{
		Listener: listener,
		Log:      config.NewLogger(console),
		Console:  console,
		Now:      time.Now,
	}
	server := &Server{}
	if err := server.start(ctx, maps.Clone(settings), config.Settings, host); err != nil {
		_ = listener.Close() // The gateway may have closed it already.
		return nil, errors.Join(err, server.Stop())
	}
	return server, nil
}

// start brings up the data directory, the database and the services. After an error, Stop ends what it began.
func (s *Server) start(ctx context.Context, settings map[string]string, own relay.Settings, host service.Host) error {
	var err error
	s.Dir, err = datadir.Open(own.DataDir)
	if err != nil {
		return err
	}
	// This comes before the secrets, since a restore refuses any but its own.
	if err := refuseUnfinishedRestore(s.Dir.Path, settings); err != nil {
		return err
	}
	if err := supplyDefaults(settings, s.Dir); err != nil {
		return err
	}
	if isUnset(settings, "DATABASE_URL") {
		err = s.startPostgres(ctx, settings, own, host.Console)
	} else {
		err = checkDatabase(ctx, strings.TrimSpace(settings["DATABASE_URL"]))
	}
	if err != nil {
		return err
	}
	safety := migrationBackups{dataDir: s.Dir.Path, kept: int(own.BackupsKept), console: host.Console}
	if err := safety.takeIfDue(ctx, settings); err != nil {
		return err
	}
	s.Relay, err = relay.Start(ctx, settings, host)
	if err != nil {
		return err
	}
	// Only now can the older ones go: a migration that keeps failing must not push out the last good backup.
	if err := safety.deleteOldest(); err != nil {
		host.Log.Warn("cannot delete an old backup", "error", err)
	}
	return s.announce(host.Log)
}

// announce tells replyslip admin where the services are. A full disk does not keep the relay from starting.
func (s *Server) announce(log *slog.Logger) error {
	announced := map[string]string{"REPLYSLIP_URL": s.PublicURL()}
	for name, value := range s.Settings {
		isAddress := strings.HasPrefix(name, "REPLYSLIP_") && strings.HasSuffix(name, "_ADDR")
		if isAddress || strings.HasPrefix(name, "REPLYSLIP_TLS_") {
			announced[name] = value
		}
	}
	err := s.Dir.Announce(announced)
	if errors.Is(err, syscall.ENOSPC) {
		log.Warn("the data directory's disk is full, so replyslip admin cannot find this relay; "+
			"free space on that disk, then start serve again", "dir", s.Dir.Path)
		return nil
	}
	return err
}

// PublicURL is where people and agents reach the relay.
func (s *Server) PublicURL() string {
	configured := strings.TrimRight(strings.TrimSpace(s.Settings["REPLYSLIP_URL"]), "/")
	return cmp.Or(configured, s.URL)
}

// Wait returns when ctx ends, or when a service or Postgres has failed.
func (s *Server) Wait(ctx context.Context) {
	var postgresExited <-chan struct{}
	if s.postgres != nil {
		postgresExited = s.postgres.Exited()
	}
	select {
	case <-ctx.Done():
	case <-s.Ended():
	case <-postgresExited:
	}
}

// Stop ends the services, then Postgres, and reports any failure of theirs.
func (s *Server) Stop() (err error) {
	if s.Relay != nil {
		err = s.Relay.Stop()
	}
	if s.postgres != nil {
		err = errors.Join(err, s.postgres.Stop())
	}
	if s.Dir != nil {
		err = errors.Join(err, s.Dir.Close())
	}
	return err
}
