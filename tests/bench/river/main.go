// Command river is the least relay that a Go team would build on the River job queue, for the benchmark to compare
// with. It has no keys, tenants, limits or read marks. It is a module outside the workspace, which keeps River out of
// the product's dependencies.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

var (
	webhookURL = flag.String("webhook", "", "where every agent's wakes go")
	cooldown   = flag.Duration("cooldown", time.Millisecond, "River's FetchCooldown")
)

const (
	workers = 100
	// River drops the notification of a job that comes within the cooldown. Its default would leave that job for 1 s.
	pollInterval = 20 * time.Millisecond
)

const createTable = `
	create table tasks (
		id uuid primary key default gen_random_uuid(),
		sender text not null,
		recipient text not null,
		idempotency_key text,
		title text not null,
		description text not null,
		result_schema json not null,
		status text not null default 'open',
		result json,
		created_at timestamptz not null default now()
	);
	create unique index on tasks (sender, idempotency_key) where idempotency_key is not null`

func main() {
	flag.Parse()
	log.Fatal(run(context.Background()))
}

func run(ctx context.Context) error {
	db, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	driver := riverpgxv5.New(db)
	migrator, err := rivermigrate.New(driver, nil)
	if err != nil {
		return fmt.Errorf("read River's migrations: %w", err)
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("create River's tables: %w", err)
	}
	if _, err := db.Exec(ctx, createTable); err != nil {
		return fmt.Errorf("create the table of tasks: %w", err)
	}

	known := river.NewWorkers()
	river.AddWorker(known, river.WorkFunc(postWake))
	queue, err := river.NewClient(driver, &river.Config{
		FetchCooldown:     *cooldown,
		FetchPollInterval: pollInterval,
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		Workers:           known,
	})
	if err != nil {
		return fmt.Errorf("set up River: %w", err)
	}
	if err := queue.Start(ctx); err != nil {
		return fmt.Errorf("start River: %w", err)
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("listen: %w", err)
	}
	fmt.Printf("running at http://%s\n", listener.Addr())
	return fmt.Errorf("serve: %w", http.Serve(listener, &relay{db: db, queue: queue}))
}
