// Package tasks is the service that owns tasks and their threads, and checks every result against its schema.
package tasks

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/audit/auditstore"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/export"
	auditv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/audit/v1"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	exportv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/export/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/hint/notify"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/retention"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks/internal/api"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/disk"
	"github.com/replyslip-go/replyslip/services/tasks/internal/files"
	"github.com/replyslip-go/replyslip/services/tasks/internal/filestore"
	"github.com/replyslip-go/replyslip/services/tasks/internal/idle"
	"github.com/replyslip-go/replyslip/services/tasks/internal/loops"
	"github.com/replyslip-go/replyslip/services/tasks/internal/purge"
	"github.com/replyslip-go/replyslip/services/tasks/internal/pushes"
	"github.com/replyslip-go/replyslip/services/tasks/internal/revocation"
	"github.com/replyslip-go/replyslip/services/tasks/internal/rollup"
	"github.com/replyslip-go/replyslip/services/tasks/internal/schedules"
	"github.com/replyslip-go/replyslip/services/tasks/internal/schema"
	"github.com/replyslip-go/replyslip/services/tasks/internal/send"
	"github.com/replyslip-go/replyslip/services/tasks/internal/sharing"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/sweep"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/templates"
	"github.com/replyslip-go/replyslip/services/tasks/internal/usage"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
	"github.com/replyslip-go/replyslip/services/tasks/internal/wait"
)

// Config is the service's settings. Fill it with service.Load.
type Config struct {
	service.Common
	service.Database
	AuditLog
	service.AuthClient
	Disk
	Files
	KeepTasks retention.Period `env:"REPLYSLIP_KEEP_CLOSED_TASKS" envDefault:"forever" doc:"How long a closed task stays, with its thread, and a message once read: 1d or more, such as 90d, or forever."`
}

// Disk is the settings of the watch on the database's disk.
type Disk = disk.Config

// Files is the settings of files.
type Files = files.Config

// AuditLog is the settings of the audit log.
type AuditLog = auditstore.Config

// Lifecycle returns a diagram and a table of all that can happen to a task, in Markdown.
func Lifecycle() string { return task.Markdown() }

// Run serves until ctx ends.
func Run(ctx context.Context, config Config, host service.Host) error {
	defer host.Listener.Close()
	metrics := host.Telemetry.Metrics
	guard, err := disk.NewGuard(config.Disk, host.Log, metrics)
	if err != nil {
		return err //nolint:wrapcheck // It names the setting that is wrong.
	}
	// The outbox's schema is needed too, since a task is saved together with its wakes.
	pool, err := postgres.Open(ctx, config.DatabaseURL, migrations.Tasks, migrations.Wakes)
	if err != nil {
		return err //nolint:wrapcheck // It tells the operator what is wrong with the database.
	}
	defer pool.Close()
	auth, err := rpc.DialFrom(host, config.AuthAddress, config.Common)
	if err != nil {
		return fmt.Errorf("connect to auth: %w", err)
	}
	defer auth.Close()

	// The deferred calls run backwards: the background work ends first, then its last hints go out.
	hints := notify.NewPublisher(pool, host)
	stopHints := hints.Start()
	defer stopHints()
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	db := store.Open(pool)
	writer := &commit.Writer{
		Host:      host,
		Store:     db,
		Directory: directory.New(auth),
		Hints:     hints,
		Counts:    commit.NewMetrics(metrics),
	}
	follower := &revocation.Follower{Writer: writer, Auth: authv1.NewDirectoryServiceClient(auth)}
	sweeper := sweep.Sweeper{Writer: writer}
	detector := loops.NewDetector(host, db, authv1.NewLoopServiceClient(auth))
	stores := []filestore.Store{filestore.NewPostgres(pool)}
	if config.FilesURL != "" {
		bucket, err := filestore.NewS3(config.FilesURL)
		if err != nil {
			return fmt.Errorf("REPLYSLIP_FILES_URL: %w", err)
		}
		stores = append([]filestore.Store{bucket}, stores...)
		background.Go(func() { checkBucket(ctx, bucket, host.Log) })
	}
	fileService := &files.Service{
		Host:      host,
		Config:    config.Files,
		DB:        db,
		Stores:    stores,
		Disk:      guard,
		Transfers: files.NewTransfers(config.CallMemory).Measure(metrics, "transfers"),
		Counts:    files.NewMetrics(metrics),
	}
	gate := idle.NewGate()
	background.Go(func() { gate.Run(ctx, backgroundWork(writer, detector)) })
	background.Go(func() { notify.Listen(ctx, pool, host) })
	background.Go(func() { wait.Recheck{Board: host.Board, Store: db, Log: host.Log}.Run(ctx) })
	background.Go(func() { guard.Run(ctx) })
	background.Go(func() { follower.Run(ctx) })
	background.Go(func() { sweeper.Run(ctx, gate) })
	background.Go(func() { detector.Run(ctx, gate) })
	counter := rollup.New(host, db, metrics)
	background.Go(func() { counter.Run(ctx) })
	background.Go(func() { fileService.RunSweeper(ctx, gate) })
	rules := append(purge.Rules(db, config.KeepTasks), store.AuditTable.Retention(pool, config.AuditLog))
	background.Go(func() { retention.Run(ctx, host, rules...) })

	server, err := rpc.New(config.Common, host, postgres.Watch(pool, metrics),
		validation.CountRefusals(metrics), auditstore.CountEntries(metrics), gate.OpenAfterCalls)
	if err != nil {
		return fmt.Errorf("set up the gRPC server: %w", err)
	}
	validator := newValidator(config, metrics)
	taskServer := api.NewServer(api.Parts{Writer: writer, Validator: validator, Disk: guard, Stopping: ctx.Done()})
	usageServer := &usage.Server{
		Host:         host,
		Store:        db,
		Follower:     follower,
		MaxFileBytes: config.MaxFileBytes.Bytes(),
		Stopping:     ctx.Done(),
	}
	scheduleServer := &schedules.Server{
		Writer:  writer,
		Tasks:   taskServer,
		Send:    send.Service{Writer: writer, Validator: validator, Disk: guard},
		Metrics: schedules.NewMetrics(metrics),
	}
	background.Go(func() { scheduleServer.Run(ctx, gate) })
	tasksv1.RegisterTaskServiceServer(server, taskServer)
	tasksv1.RegisterScheduleServiceServer(server, scheduleServer)
	tasksv1.RegisterSharingServiceServer(server, &sharing.Server{Writer: writer, Validator: validator})
	tasksv1.RegisterTemplateServiceServer(server, &templates.Server{Host: host, Store: db, Validator: validator})
	tasksv1.RegisterPushServiceServer(server, &pushes.Server{
		Writer: writer,
		Auth:   authv1.NewPushTargetServiceClient(auth),
	})
	tasksv1.RegisterFileServiceServer(server, fileService)
	tasksv1.RegisterLedgerServiceServer(server, usageServer)
	auditv1.RegisterAuditServiceServer(server, &auditstore.Server{Pool: pool, Table: store.AuditTable})
	exported := append(slices.Clone(store.Exported), fileService.ExportSection())
	exportv1.RegisterExportServiceServer(server, &export.Server{Pool: pool, Sections: exported})

	if err := server.Run(ctx); err != nil {
		return fmt.Errorf("serve gRPC: %w", err)
	}
	return nil
}

// backgroundWork returns the one question that the idle gate asks for all the loops that pause at it.
func backgroundWork(writer *commit.Writer, detector *loops.Detector) idle.HasWork {
	return func(ctx context.Context, within time.Duration) (bool, error) {
		return writer.Store.Shared.HasBackgroundWork(ctx, store.HasBackgroundWorkParams{
			Until:          writer.Now().Add(within),
			LastFollowedID: detector.LastFollowedID(),
		})
	}
}

// checkBucket only logs a failure, since tasks without files must go on while the bucket is away.
func checkBucket(ctx context.Context, bucket *filestore.S3, log *slog.Logger) {
	err := bucket.Check(ctx)
	if err == nil {
		log.Info("new files go to an object store", "store", bucket.Name())
	} else if ctx.Err() == nil {
		log.Error("cannot use the object store; check REPLYSLIP_FILES_URL", "error", err)
	}
}

// newValidator lets decoded JSON take half as much memory as the calls themselves may.
func newValidator(config Config, metrics prometheus.Registerer) validation.Validator {
	memory := jsonvalue.NewMemory(config.CallMemory.Bytes() / 2)
	memory.Measure(metrics, "decoded_json")
	checker := schema.NewChecker(memory)
	checker.Lane.Measure(metrics, "slow_validation")
	return validation.Validator{Schemas: checker, Memory: memory}
}
