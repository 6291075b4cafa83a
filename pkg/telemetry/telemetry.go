// Package telemetry gives a service its metrics and traces, and the request id that ties its log to the others'.
package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// Kind is the way in which a call arrives.
type Kind string

const (
	HTTP Kind = "http"
	Tool Kind = "tool"
	A2A  Kind = "a2a"
	GRPC Kind = "grpc"
)

// OK is the outcome code of a call that was not refused.
const OK = "ok"

// Service is one service's telemetry. No label may hold anything that a caller chooses.
type Service struct {
	// Metrics labels all that is registered with it with the service's name.
	Metrics prometheus.Registerer
	// Log adds the request id to each line that is given a context.
	Log *slog.Logger

	// tracer is nil when tracing is off.
	tracer    trace.Tracer
	calls     *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

// New returns the telemetry of the named service. tracer is nil when tracing is off.
func New(name string, registry prometheus.Registerer, tracer trace.Tracer, log *slog.Logger) *Service {
	// The label is not named "service", because Kubernetes discovery puts that one on every target.
	metrics := prometheus.WrapRegistererWith(prometheus.Labels{"component": name}, registry)
	return &Service{
		Metrics: metrics,
		Log:     slog.New(withRequestIDs{log.Handler()}),
		tracer:  tracer,
		calls: promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "replyslip_calls_total",
			Help: "Calls answered, by route, tool or gRPC method, and by outcome.",
		}, []string{"kind", "name", "code"}),
		durations: promauto.With(metrics).NewHistogramVec(prometheus.HistogramOpts{
			Name:    "replyslip_call_duration_seconds",
			Help:    "Time to answer a call.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60},
		}, []string{"kind", "name"}),
	}
}

// Call is one call being answered.
type Call struct {
	service *Service
	kind    Kind
	span    trace.Span
	began   time.Time
}

// BeginRequest begins a public request, with a new request id and trace. Nothing that the client sent goes into them.
func (s *Service) BeginRequest(ctx context.Context, traced bool) (context.Context, Call) {
	call := Call{service: s, kind: HTTP, began: time.Now()}
	if s.tracer == nil || !traced {
		return context.WithValue(ctx, requestIDKey{}, newRequestID()), call
	}
	ctx, call.span = s.tracer.Start(ctx, "", trace.WithSpanKind(trace.SpanKindServer))
	traceID := call.span.SpanContext().TraceID().String()
	return context.WithValue(ctx, requestIDKey{}, traceID), call
}

// Begin begins a call within the request of ctx, if there is one.
func (s *Service) Begin(ctx context.Context, kind Kind) (context.Context, Call) {
	call := Call{service: s, kind: kind, began: time.Now()}
	role := trace.SpanKindInternal
	if kind == GRPC {
		role = trace.SpanKindServer
	}
	ctx, call.span = s.Span(ctx, "", role)
	return ctx, call
}

// Span adds to the trace of ctx. It starts no trace, so the services' own polling leaves none.
func (s *Service) Span(ctx context.Context, name string, role trace.SpanKind) (context.Context, trace.Span) {
	if s.tracer == nil || !trace.SpanContextFromContext(ctx).IsValid() {
		doesNothing := trace.SpanFromContext(context.Background())
		return ctx, doesNothing
	}
	return s.tracer.Start(ctx, name, trace.WithSpanKind(role))
}

// End counts and logs the call. It takes the name only now, since a request's route is not known at its start.
func (c Call) End(ctx context.Context, name, code string) {
	if code != OK && errors.Is(ctx.Err(), context.Canceled) {
		code = "canceled" // a caller that hung up is no failure of ours
	}
	took := time.Since(c.began)
	c.service.calls.WithLabelValues(string(c.kind), name, code).Inc()
	c.service.durations.WithLabelValues(string(c.kind), name).Observe(took.Seconds())
	if c.service.Log.Enabled(ctx, slog.LevelDebug) && RequestID(ctx) != "" {
		c.service.Log.DebugContext(ctx, "call", "kind", c.kind, "name", name, "code", code, "took", took)
	}
	if c.span == nil || !c.span.IsRecording() {
		return
	}
	c.span.SetName(name)
	c.span.SetAttributes(attribute.String("replyslip.code", code))
	if code == "internal_error" || code == "unavailable" || code == "overloaded" {
		c.span.SetStatus(codes.Error, code)
	}
	c.span.End()
}
