package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/pkg/localpg"
	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/tests/proc"
)

// bench is one case's database and processes. A failure anywhere ends the case, so the cases read without error
// handling.
type bench struct {
	ctx  context.Context
	fail context.CancelCauseFunc
	name string
	// dir holds the binaries, and is their home folder.
	dir      string
	postgres *localpg.Server
	db       *pgxpool.Pool
	cleanups []func()

	mu sync.Mutex
	// idle holds the connections that nobody is using, by host.
	idle map[string][]*connection
}

const database = "bench"

var errCaseOver = errors.New("the case is over")

// runCase runs a case on an empty database, and then stops all that it started.
func runCase(ctx context.Context, dir string, server *localpg.Server, c benchCase) error {
	b := &bench{
		name:     c.name,
		dir:      dir,
		postgres: server,
		idle:     map[string][]*connection{},
	}
	b.ctx, b.fail = context.WithCancelCause(ctx)

	// The case has a goroutine of its own, which check can end.
	var running sync.WaitGroup
	running.Go(func() {
		b.db = b.emptyDatabase(database)
		c.run(b)
	})
	running.Wait()

	b.fail(errCaseOver)
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
	cause := context.Cause(b.ctx)
	if errors.Is(cause, errCaseOver) {
		return nil
	}
	return cause
}

// emptyDatabase creates a database, in place of any that an earlier case left.
func (b *bench) emptyDatabase(name string) *pgxpool.Pool {
	b.client("postgres", "psql",
		"-c", "drop database if exists "+name+" with (force)",
		"-c", "create database "+name,
		"-c", "checkpoint")
	pool, err := pgxpool.New(b.ctx, b.postgres.URL(name))
	b.check(err)
	b.atEnd(pool.Close)
	return pool
}

// atEnd has cleanup run when the case is over. The latest runs first.
func (b *bench) atEnd(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

// check ends the case and the calling goroutine, if there is an error or the case has ended.
func (b *bench) check(err error) {
	if err == nil {
		err = b.ctx.Err()
	}
	if err != nil {
		b.fail(err)
		runtime.Goexit()
	}
}

// together runs work for each number below count, on so many goroutines.
func (b *bench) together(goroutines, count int, work func(i int)) {
	var (
		workers sync.WaitGroup
		taken   atomic.Int64
	)
	for range goroutines {
		workers.Go(func() {
			for {
				i := int(taken.Add(1)) - 1
				if i >= count {
					return
				}
				work(i)
			}
		})
	}
	workers.Wait()
	// If a worker has ended the case, this goroutine ends too.
	b.check(nil)
}

// both runs two functions at once, and waits for them.
func (b *bench) both(first, second func()) {
	both := []func(){first, second}
	b.together(2, 2, func(i int) { both[i]() })
}

// during runs measure, while so many goroutines repeat trouble until it has ended.
func (b *bench) during(goroutines int, trouble func(i int), measure func()) {
	var over atomic.Bool
	makeTrouble := func(i int) {
		for !over.Load() {
			trouble(i)
		}
	}
	b.both(
		func() { b.together(goroutines, goroutines, makeTrouble) },
		func() {
			defer over.Store(true)
			measure()
		},
	)
}

func (b *bench) rest(span time.Duration) { b.check(pause.For(b.ctx, span)) }

func (b *bench) exec(sql string, args ...any) {
	_, err := b.db.Exec(b.ctx, sql, args...)
	b.check(err)
}

// count returns the one number that sql selects.
func (b *bench) count(sql string) int { return b.countIn(b.db, sql) }

func (b *bench) countIn(db *pgxpool.Pool, sql string) int {
	var count int
	b.check(db.QueryRow(b.ctx, sql).Scan(&count))
	return count
}

// client runs one of Postgres's own programs on a database, and returns its output.
func (b *bench) client(onDatabase, program string, args ...string) string {
	args = append(args, b.postgres.URL(onDatabase))
	cmd := proc.Command(b.dir, nil, filepath.Join(b.postgres.BinDir(), program), args...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		b.check(fmt.Errorf("%s: %w\n%s", program, err, output))
	}
	return string(output)
}
