// Package gateway is the relay's only public port: MCP for agents and REST for people. It has no database.
package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/gateway/internal/backend"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/downloads"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/rest"
	"github.com/replyslip-go/replyslip/services/gateway/internal/signedurl"
)

// Config is the service's settings. Fill it with service.Load.
type Config struct {
	service.Common
	service.AuthClient
	TasksAddress      string `env:"REPLYSLIP_TASKS_ADDR,notEmpty" doc:"host:port of the tasks service."`
	DispatcherAddress string `env:"REPLYSLIP_DISPATCHER_ADDR,notEmpty" doc:"host:port of the dispatcher."`
	edge.Config
	Downloads
	CronSecret string `env:"CRON_SECRET" doc:"Turns on /api/cron/wakes, with this as its bearer. Never needed: dispatchers retry by themselves."`
	StatsKey   string `env:"STATS_API_KEY" doc:"Turns on /api/admin/stats, with this as its bearer."`
}

// Downloads is the settings of the CLI downloads.
type Downloads = downloads.Config

// Run serves until ctx ends, then lets the requests in flight finish.
func Run(ctx context.Context, config Config, host service.Host) error {
	defer host.Listener.Close()
	addresses := backend.Addresses{
		Auth:       config.AuthAddress,
		Tasks:      config.TasksAddress,
		Dispatcher: config.DispatcherAddress,
	}
	services, err := backend.Dial(host, addresses, config.Common)
	if err != nil {
		return fmt.Errorf("start the gateway: %w", err)
	}
	defer services.Close()
	shelf, err := downloads.Open(config.Downloads)
	if err != nil {
		return fmt.Errorf("start the gateway: %w", err)
	}
	defer shelf.Close()

	relay := &operation.Relay{
		Services: services,
		Log:      host.Log,
		Now:      host.Now,
		FileURLs: signedurl.Signer{Secret: string(config.InternalSecret), Now: host.Now},
		Running:  ctx,
	}
	desk := caller.Desk{Relay: relay, Edge: config.Config, TokenChecks: caller.NewTokenChecks(host.Telemetry.Metrics)}
	handler, err := site{
		config: config,
		host:   host,
		api:    rest.API{Desk: desk},
		shelf:  shelf,
	}.handler(ctx)
	if err != nil {
		return err
	}
	host.Readiness.Started(func(ctx context.Context) error {
		if name, err := services.FirstUnready(ctx); err != nil {
			return fmt.Errorf("the %s service: %w", name, err)
		}
		return nil
	})
	return serve(ctx, host, handler)
}

// serve answers on the host's listener until ctx ends.
func serve(ctx context.Context, host service.Host, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(host.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(host.Listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-ctx.Done():
	}

	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), service.DrainTimeout)
	defer cancel()
	if server.Shutdown(draining) == nil {
		return nil
	}
	if err := server.Close(); err != nil {
		return fmt.Errorf("end the requests that outlasted the drain: %w", err)
	}
	return nil
}
