package faults

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/diskspace"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	// nobody is the id of the user and the group that run Postgres, which refuses to run as root.
	nobody = "65534"
	// diskSize is only a limit. A disk takes the memory of what is stored on it.
	diskSize = "16g"

	postgresLogins   = "host all all 10.0.0.0/8 trust\nhost replication all 10.0.0.0/8 trust\n"
	postgresSettings = `
		listen_addresses = '*'
		unix_socket_directories = ''
		max_connections = 300
		shared_buffers = 256MB
		# This kind goes with the tests' namespaces, even after a crash.
		dynamic_shared_memory_type = sysv
		# These keep a recovery short, and have the standby follow again at once.
		max_wal_size = 256MB
		wal_keep_size = 512MB
		wal_retrieve_retry_interval = 100ms
		log_min_error_statement = panic
		log_checkpoints = off
	`
)

// postgres is a server on a host and a disk of its own.
type postgres struct {
	t       *testing.T
	host    host
	disk    string
	log     *proc.Transcript
	process atomic.Pointer[proc.Process]
}

// newPostgres prepares the host and the disk, which is a tmpfs.
func newPostgres(t *testing.T, log *proc.Transcript) *postgres {
	t.Helper()
	// t.TempDir would shut out the user that Postgres runs as.
	disk, err := os.MkdirTemp("", "disk-") //nolint:usetesting // as above
	require.NoError(t, err)
	require.NoError(t, system("mount", "-t", "tmpfs", "-o", "uid="+nobody+",mode=700,size="+diskSize, "tmpfs", disk))
	p := &postgres{t: t, host: newHost(t), disk: disk, log: log}
	t.Cleanup(p.crash)
	return p
}

func (p *postgres) dataDir() string { return filepath.Join(p.disk, "data") }

func (p *postgres) url() string {
	return "postgres://replyslip@" + p.host.address + "/postgres?sslmode=disable"
}

// command runs one of Postgres's programs on this server's data.
func (p *postgres) command(name string, args ...string) *exec.Cmd {
	// Postgres's user may have no way to the link.
	path, err := filepath.EvalSymlinks(program(postgresLink))
	require.NoError(p.t, err)
	asNobody := []string{"setpriv", "--reuid", nobody, "--regid", nobody, "--clear-groups"}
	program := []string{filepath.Join(path, name), "-D", p.dataDir()}
	return p.host.command(p.disk, nil, slices.Concat(asNobody, program, args)...)
}

func (p *postgres) run(name string, args ...string) {
	output, err := p.command(name, args...).CombinedOutput()
	require.NoError(p.t, err, string(output))
}

// create starts the server with an empty database.
func (p *postgres) create() {
	p.run("initdb", "--username", "replyslip", "--encoding", "UTF8", "--locale", "C")
	for name, text := range map[string]string{"pg_hba.conf": postgresLogins, "postgresql.conf": postgresSettings} {
		require.NoError(p.t, os.WriteFile(filepath.Join(p.dataDir(), name), []byte(text), 0o600))
	}
	p.awaitUp()
}

// follow replaces the server's data by a copy of the primary's, and returns once it is a synchronous standby.
func (p *postgres) follow(primary *postgres) {
	require.NoError(p.t, os.RemoveAll(p.dataDir()))
	// The copy has no synchronous_standby_names, so once promoted it commits alone, until it has a standby itself.
	p.run("pg_basebackup", "--dbname", primary.url(), "--write-recovery-conf", "--checkpoint=fast", "--no-manifest")
	p.awaitUp()
	primary.await("the standby streams", "select exists (select from pg_stat_replication where state = 'streaming')")
	primary.exec("alter system set synchronous_standby_names = '*'")
	primary.exec("select pg_reload_conf()")
	primary.awaitStandby()
	// Commits wait for a standby only once the checkpointer has read the setting.
	primary.exec("checkpoint")
}

// awaitStandby returns once a synchronous standby has all that this server has committed.
func (p *postgres) awaitStandby() {
	written, err := query[string](p, "select pg_current_wal_flush_lsn()::text")
	require.NoError(p.t, err)
	p.await("the standby has caught up",
		"select exists (select from pg_stat_replication where sync_state = 'sync' and flush_lsn >= '"+written[0]+"')")
}

// awaitUp returns once the server answers. Like a supervisor, it starts the server whenever that is not running.
func (p *postgres) awaitUp() {
	rt.Eventually(p.t, "Postgres answers", func() bool {
		running := p.process.Load()
		if running == nil || running.HasExited() {
			started, err := proc.Start(p.command("postgres"), p.log)
			require.NoError(p.t, err)
			p.process.Store(started)
		}
		_, err := query[bool](p, "select true")
		return err == nil
	})
}

// crash uses SIGQUIT, which ends every Postgres process at once with no checkpoint, and loses what is only in
// its memory.
func (p *postgres) crash() {
	if running := p.process.Load(); running != nil {
		running.Signal(syscall.SIGQUIT)
	}
}

// fillDisk shrinks the disk to what is on it. That fails if more has been written meanwhile.
func (p *postgres) fillDisk() error {
	space, err := diskspace.Of(p.disk)
	require.NoError(p.t, err)
	return p.resizeDisk(fmt.Sprint(space.Total - space.Free))
}

func (p *postgres) resizeDisk(size string) error {
	return system("mount", "-o", "remount,size="+size, p.disk)
}

// await repeats a query until it selects true.
func (p *postgres) await(what, sql string) {
	rt.Eventually(p.t, what, func() bool {
		answer, err := query[bool](p, sql)
		return err == nil && answer[0]
	})
}

func (p *postgres) exec(sql string) {
	_, err := query[any](p, sql)
	require.NoError(p.t, err, sql)
}

// query returns the one column that sql selects. It has a connection of its own, since faults end connections.
func query[Value any](p *postgres, sql string) ([]Value, error) {
	ctx, cancel := context.WithTimeout(p.t.Context(), 2*time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, p.url())
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, sql, pgx.QueryExecModeSimpleProtocol)
	return pgx.CollectRows(rows, pgx.RowTo[Value])
}
