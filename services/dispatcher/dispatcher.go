// Package dispatcher is the service that delivers the wakes in the outbox and keeps their history.
package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/audit/auditstore"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/export"
	auditv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/audit/v1"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	exportv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/export/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/pkg/hint/notify"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/retention"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/pkg/urlguard"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/channels/a2a"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/channels/watcher"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/dispatch"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/push"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/store"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/wakes"
)

// Config is the service's settings. Fill it with service.Load.
type Config struct {
	service.Common
	service.Database
	AuditLog
	service.AuthClient
	service.Webhooks
	PublicURL   string           `env:"REPLYSLIP_URL" doc:"The relay's public origin, such as https://relay.example.com. It appears in everything that the relay hands out. Unset, each request's own origin is used, and notifications link to the address of serve, or have only a path."`
	RetryBase   time.Duration    `env:"REPLYSLIP_RETRY_BASE" envDefault:"30s" doc:"The rest after a webhook's first failure. It doubles after each further one."`
	Concurrency int              `env:"REPLYSLIP_WEBHOOK_CONCURRENCY" envDefault:"2048" doc:"Webhook requests that one dispatcher has open at a time. A workspace gets about a quarter of them, an agent 8."`
	KeepWakes   retention.Period `env:"REPLYSLIP_KEEP_WAKES" envDefault:"30d" doc:"How long a finished wake stays in the history: 1d or more, or forever."`
}

// AuditLog is the settings of the audit log.
type AuditLog = auditstore.Config

func (c Config) validate() error {
	if c.RetryBase <= 0 || c.RetryBase > 24*time.Hour {
		return errors.New("REPLYSLIP_RETRY_BASE must be above zero and at most 24h")
	}
	if c.Concurrency < 1 {
		return errors.New("REPLYSLIP_WEBHOOK_CONCURRENCY must be at least 1")
	}
	return nil
}

// Run serves until ctx ends.
func Run(ctx context.Context, config Config, host service.Host) error {
	defer host.Listener.Close()
	if err := config.validate(); err != nil {
		return err
	}

	pool, err := postgres.Open(ctx, config.DatabaseURL, migrations.Wakes)
	if err != nil {
		return err //nolint:wrapcheck // It is worded for the operator.
	}
	defer pool.Close()
	// The tasks service shares this database, so one warning covers both.
	if err := postgres.WarnOfEncoding(ctx, pool, host.Log); err != nil {
		return fmt.Errorf("read the database's encoding: %w", err)
	}
	queries := store.Open(pool)

	auth, err := rpc.DialFrom(host, config.AuthAddress, config.Common)
	if err != nil {
		return fmt.Errorf("connect to auth: %w", err)
	}
	defer auth.Close()
	agents := directory.New(auth)
	people := authv1.NewNotificationServiceClient(auth)

	client := push.NewHTTPClient(config.WebhookGuard())
	defer client.Close()
	guestClient := push.NewHTTPClient(urlguard.Guard{})
	defer guestClient.Close()
	channels := senders(client, people, strings.TrimRight(config.PublicURL, "/"))
	channels[store.ToA2A] = a2a.Sender{
		Auth:        authv1.NewPushTargetServiceClient(auth),
		Client:      client,
		GuestClient: guestClient,
		Log:         host.Log,
	}
	hints := notify.NewPublisher(pool, host)
	stopHints := hints.Start()
	defer stopHints()

	dispatcher := &dispatch.Dispatcher{
		Host:        host,
		Store:       queries,
		Directory:   agents,
		People:      people,
		Senders:     channels,
		Hints:       hints,
		Metrics:     dispatch.NewMetrics(host, queries),
		RetryBase:   config.RetryBase,
		Concurrency: config.Concurrency,
	}

	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rules := append(queries.RetentionRules(config.KeepWakes), store.AuditTable.Retention(pool, config.AuditLog))
	background.Go(func() { retention.Run(ctx, host, rules...) })
	background.Go(func() { notify.Listen(ctx, pool, host) })
	background.Go(func() { dispatcher.Run(ctx) })

	metrics := host.Telemetry.Metrics
	server, err := rpc.New(config.Common, host, postgres.Watch(pool, metrics), auditstore.CountEntries(metrics))
	if err != nil {
		return fmt.Errorf("set up the gRPC server: %w", err)
	}
	wakesv1.RegisterWakeServiceServer(server, &wakes.Server{
		Host:       host,
		Store:      queries,
		Directory:  agents,
		Dispatcher: dispatcher,
		Hints:      hints,
		Background: &background,
	})
	watchers := &watcher.Server{
		Host:     host,
		Store:    queries,
		Watchers: authv1.NewWatcherServiceClient(auth),
		Stopping: ctx.Done(),
	}
	background.Go(func() { watchers.Recheck(ctx) })
	wakesv1.RegisterLocalWakeServiceServer(server, watchers)
	auditv1.RegisterAuditServiceServer(server, &auditstore.Server{Pool: pool, Table: store.AuditTable})
	exportv1.RegisterExportServiceServer(server, &export.Server{Pool: pool, Sections: store.Exported})
	return server.Run(ctx) //nolint:wrapcheck // It names its step.
}
