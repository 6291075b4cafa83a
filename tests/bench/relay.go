package main

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/tests/proc"
)

// relay is the running product.
type relay struct {
	url       string
	db        *pgxpool.Pool
	settings  map[string]string
	processes []*proc.Process
	// private is the URL of serve's metrics port, if that is on.
	private string
}

func (r relay) stop() {
	for _, process := range r.processes {
		process.Signal(syscall.SIGTERM)
	}
}

// serve starts this checkout's replyslip serve on the case's database.
func (b *bench) serve() relay { return b.current().serve() }

// serveWith starts the serve command of any build, on any database.
func (b *bench) serveWith(binary string, db *pgxpool.Pool) relay {
	return b.serveWithSettings(binary, db, relaySettings(db))
}

func (b *bench) serveWithSettings(binary string, db *pgxpool.Pool, settings map[string]string) relay {
	settings["REPLYSLIP_METRICS_LISTEN"] = "127.0.0.1:0"
	dataDir := filepath.Join(b.dir, "data-"+db.Config().ConnConfig.Database)
	process := b.start(settings, binary, "serve", "--listen", "127.0.0.1:0", "--data-dir", dataDir)
	return relay{
		url:       b.await(process, `running at (\S+)\n`),
		db:        db,
		settings:  settings,
		processes: []*proc.Process{process},
		private:   "http://" + b.await(process, `metrics.* address=(\S+)\n`),
	}
}

func relaySettings(db *pgxpool.Pool) map[string]string {
	return map[string]string{
		"DATABASE_URL":                     db.Config().ConnString(),
		"ENCRYPTION_KEY":                   base64.StdEncoding.EncodeToString(make([]byte, 32)),
		"REPLYSLIP_INTERNAL_SECRET":        strings.Repeat("bench", 8),
		"REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS": "1",
	}
}

// binary returns the path of one of this checkout's binaries.
func (b *bench) binary(name string) string { return filepath.Join(b.dir, name) }

// start runs a program until the case is over.
func (b *bench) start(settings map[string]string, program string, args ...string) *proc.Process {
	process, err := proc.Start(proc.Command(b.dir, settings, program, args...), &proc.Transcript{})
	if err == nil {
		b.atEnd(func() { process.Signal(syscall.SIGTERM) })
	}
	b.check(err)
	return process
}

// await waits for output that matches pattern, and returns the pattern's first group.
func (b *bench) await(process *proc.Process, pattern string) string {
	match, err := process.Await(pattern)
	b.check(err)
	return match[1]
}
