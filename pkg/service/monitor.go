package service

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/replyslip-go/replyslip/pkg/handover"
	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
)

const (
	flushTimeout = 3 * time.Second
	// The drain delay passes in steps, so that a process that stands still for a while loses only one of them.
	// Meanwhile it could neither fail /readyz nor read requests, and would now close their connections.
	drainSteps = 20
)

// Monitor is the operator's view of the services in one process: the private port, the traces and their readiness.
type Monitor struct {
	// Address is that of the private port, or empty when it is off.
	Address string

	process  Process
	log      *slog.Logger
	services []watched
	board    *hint.Board
	handover handover.Desk
	traces   []*sdktrace.TracerProvider
	server   *http.Server
}

type watched struct {
	name      string
	telemetry *telemetry.Service
	readiness *Readiness
}

// StartMonitor watches the named services until Close.
func (p Process) StartMonitor(ctx context.Context, log *slog.Logger, names ...string) (*Monitor, error) {
	wholeRelay := len(names) > 1
	m := &Monitor{process: p, log: log, board: hint.NewBoard(wholeRelay)}
	registry := prometheus.NewRegistry()
	for _, name := range names {
		if err := m.watch(ctx, name, registry); err != nil {
			m.Close()
			return nil, err
		}
	}
	if p.MetricsListen == "" {
		return m, nil
	}
	if err := m.serve(ctx, registry); err != nil {
		m.Close()
		return nil, fmt.Errorf("REPLYSLIP_METRICS_LISTEN: %w", err)
	}
	return m, nil
}

// watch sets up the traces, metrics and readiness of one service.
func (m *Monitor) watch(ctx context.Context, name string, registry *prometheus.Registry) error {
	traces, err := m.process.StartTracing(ctx, "replyslip-"+name, Version, m.log)
	if err != nil {
		return err //nolint:wrapcheck // it names the setting or the step
	}
	var tracer trace.Tracer
	if traces != nil {
		m.traces = append(m.traces, traces)
		tracer = traces.Tracer("replyslip")
	}

	log := m.log.With("service", name)
	added := watched{
		name:      name,
		telemetry: telemetry.New(name, registry, tracer, log),
		readiness: &Readiness{log: log},
	}
	promauto.With(added.telemetry.Metrics).NewGauge(prometheus.GaugeOpts{
		Name:        "replyslip_running",
		Help:        "1 for each service in the process.",
		ConstLabels: prometheus.Labels{"version": Version},
	}).Set(1)
	m.services = append(m.services, added)
	return nil
}

// serve opens the private port, and answers on it in the background.
func (m *Monitor) serve(ctx context.Context, registry *prometheus.Registry) error {
	listener, err := Listen(ctx, m.process.MetricsListen)
	if err != nil {
		return err
	}
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.Address = listener.Addr().String()
	m.server = &http.Server{
		Handler:      m.routes(registry),
		ReadTimeout:  10 * time.Second,
		WriteTimeout: 30 * time.Second,
		IdleTimeout:  2 * time.Minute,
		ErrorLog:     slog.NewLogLogger(m.log.Handler(), slog.LevelWarn),
	}
	// It ends at Close. If it ended otherwise, the failing probes would show it.
	go func() { _ = m.server.Serve(listener) }()
	m.log.Info("serving metrics", "address", m.Address)
	return nil
}

func (m *Monitor) routes(registry *prometheus.Registry) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.Handle("GET /debug/pprof/heap", pprof.Handler("heap"))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := m.Ready(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

// Equip returns host with the log, telemetry and readiness of the named service, and the process's board and desk.
func (m *Monitor) Equip(name string, host Host) Host {
	host.Board = m.board
	host.Handover = &m.handover
	for _, service := range m.services {
		if service.name == name {
			host.Log = service.telemetry.Log
			host.Telemetry = service.telemetry
			host.Readiness = service.readiness
		}
	}
	return host
}

// Ready returns nil if every service is ready. Otherwise it says which one is not, and why.
func (m *Monitor) Ready(ctx context.Context) error {
	for _, service := range m.services {
		if err := service.readiness.Ready(ctx); err != nil {
			return fmt.Errorf("%s: %w", service.name, err)
		}
	}
	return nil
}

// Drain turns readiness off, and returns once load balancers have had their time to notice.
func (m *Monitor) Drain() {
	for _, service := range m.services {
		service.readiness.draining.Store(true)
	}
	if delay := m.process.DrainDelay; delay > 0 {
		m.log.Info("draining", "delay", delay)
		for range drainSteps {
			time.Sleep(delay / drainSteps)
		}
	}
}

// Close sends the last spans, and closes the private port.
func (m *Monitor) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	for _, traces := range m.traces {
		if err := traces.Shutdown(ctx); err != nil {
			m.log.Warn("cannot export the last traces", "error", err)
		}
	}
	if m.server != nil {
		_ = m.server.Close() // the process is ending
	}
}
