//go:build unix

package localpg

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	superuser    = "replyslip"
	pollInterval = 10 * time.Millisecond
)

// Server is a running Postgres.
type Server struct {
	cluster    *cluster
	binDir     string
	socket     socket
	postmaster *process
	stop       func() error
	// background ends when Postgres has exited.
	background sync.WaitGroup
}

// Start creates the cluster if needed and returns once it accepts connections.
// ctx bounds only the start-up; the server runs until Stop.
func Start(ctx context.Context, cfg Config) (*Server, error) {
	var (
		s   *Server
		err error
	)
	if cfg.ManageDisk {
		s, err = startWithReserve(ctx, cfg)
	} else {
		s, err = start(ctx, cfg)
	}
	if err != nil {
		return nil, fmt.Errorf("start Postgres: %w", withDiskAdvice(err, dataDirIn(cfg.Dir)))
	}
	return s, nil
}

// startWithReserve is start for a server that may use the disk's reserve to start, and keeps the reserve afterwards.
func startWithReserve(ctx context.Context, cfg Config) (*Server, error) {
	spare := reserve{dataDir: dataDirIn(cfg.Dir), notices: cfg.Progress}
	if spare.notices == nil {
		spare.notices = io.Discard
	}
	spare.makeRoomToStart()
	s, err := start(ctx, cfg)
	// Recovery from a crash can need more room than an ordinary start.
	if err != nil && ctx.Err() == nil && isForLackOfSpace(err, spare.dataDir) {
		madeRoom := spare.giveUpAll()
		if madeRoom {
			s, err = start(ctx, cfg)
		}
	}
	if err != nil {
		return nil, err
	}

	keeping, stopKeeping := context.WithCancel(context.Background())
	s.background.Go(func() { spare.keep(keeping) })
	s.background.Go(func() {
		<-s.Exited()
		stopKeeping()
	})
	return s, nil
}

// start finds a Postgres, creates or adopts the cluster, and launches the server.
func start(ctx context.Context, cfg Config) (*Server, error) {
	c, err := openCluster(ctx, cfg.Dir)
	if err != nil {
		return nil, err
	}
	defer c.close()

	major, err := c.majorVersion()
	if err != nil {
		return nil, err
	}
	binDir, err := chooseBinaries(ctx, cfg, c.owner, major)
	if err != nil {
		return nil, err
	}
	if major == anyMajor {
		err = c.create(ctx, binDir, cfg.Settings["fsync"] != "off")
	} else {
		err = c.owner.adopt(c.dataDir())
	}
	if err != nil {
		return nil, err
	}
	return launch(ctx, c, binDir, cfg)
}

// launch runs the server on a cluster that exists, and returns once it accepts connections.
func launch(ctx context.Context, c *cluster, binDir string, cfg Config) (*Server, error) {
	sock, err := placeSocket(c)
	if err != nil {
		return nil, err
	}
	s := &Server{cluster: c, binDir: binDir, socket: sock}
	s.stop = sync.OnceValue(s.shutDown)

	settings := map[string]string{}
	if cfg.ManageDisk {
		maps.Copy(settings, walSettings(c.dataDir()))
	}
	maps.Copy(settings, cfg.Settings)
	s.postmaster, err = c.run(binDir, "postgres", c.dataDir(), serverArgs(settings, s.socket))
	if err != nil {
		s.socket.remove()
		return nil, err
	}

	err = c.lock.record(s.postmaster.pid())
	if err == nil {
		err = s.awaitReady(ctx)
	}
	if err != nil {
		_ = s.Stop() // err is the cause; a failed stop would only repeat it
		return nil, c.withLog(err)
	}
	return s, nil
}

// awaitReady reads the status that Postgres publishes instead of logging in,
// which would depend on the caller's PG* variables and fill the log with refusals.
func (s *Server) awaitReady(ctx context.Context) error {
	for {
		status := readPIDFile(s.cluster.dataDir())
		saysReady := status.pid == s.postmaster.pid() && status.ready
		if saysReady && s.socket.answers(ctx) {
			return nil
		}
		select {
		case <-s.postmaster.exited:
			return fmt.Errorf("postgres exited during start-up (%s)", s.postmaster.cmd.ProcessState)
		case <-ctx.Done():
			return fmt.Errorf("wait for postgres to accept connections: %w", ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

// URL returns the superuser's connection URL for a database. The database
// "postgres" exists from the start.
func (s *Server) URL(database string) string { return s.socket.url(database) }

func (s socket) url(database string) string {
	// libpq does not read "+" as a space.
	host := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(s.dir))
	return fmt.Sprintf("postgres://%s@/%s?host=%s&port=%s&sslmode=disable",
		superuser, url.PathEscape(database), host, port)
}

// BinDir returns the folder of the Postgres programs in use.
func (s *Server) BinDir() string { return s.binDir }

// Exited is closed when Postgres has exited, for whatever reason.
func (s *Server) Exited() <-chan struct{} { return s.postmaster.exited }

// Stop disconnects clients, shuts Postgres down and waits for it. If Postgres
// had crashed, the error has the end of its log. Later calls return the same result.
func (s *Server) Stop() error { return s.stop() }

func (s *Server) shutDown() error {
	defer s.socket.remove()
	err := s.postmaster.stop()
	s.background.Wait()
	if err != nil {
		err = s.cluster.withLog(fmt.Errorf("postgres did not shut down cleanly: %w", err))
		return withDiskAdvice(err, s.cluster.dataDir())
	}
	return nil
}
