package rpc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/inproc"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/pkg/warning"
)

var errOutage = errors.New("the database is away")

type quietDatabase struct{}

func (quietDatabase) Ping(context.Context) error { return nil }
func (quietDatabase) IsOutage(err error) bool    { return errors.Is(err, errOutage) }

type (
	saveRequest = tasksv1.SaveTemplateRequest
	saveHandler func(ctx context.Context, req *saveRequest) (*tasksv1.Template, error)
)

// scene is a running server with one method, and a caller who reaches it in one of the two ways.
type scene struct {
	tasksv1.UnimplementedTemplateServiceServer
	t       *testing.T
	handle  saveHandler
	host    service.Host
	metrics *prometheus.Registry
	conn    *grpc.ClientConn
	// caller has an agent, a client's address, a trace and a collector of warnings.
	caller context.Context
	// stop ends the server, and stopped is closed once it has drained.
	stop    context.CancelFunc
	stopped chan struct{}

	isInProcess bool
	innerCalls  atomic.Int64
}

func newScene(t *testing.T, isInProcess bool) *scene {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &scene{t: t, isInProcess: isInProcess, metrics: prometheus.NewRegistry(), stopped: make(chan struct{})}
	log := slog.New(slog.DiscardHandler)
	s.host = service.Host{
		Listener:  listener,
		Log:       log,
		Telemetry: telemetry.New("tasks", s.metrics, sdktrace.NewTracerProvider().Tracer("test"), log),
		Readiness: &service.Readiness{},
		Network:   &inproc.Network{},
	}
	server, err := New(service.Common{InternalSecret: "shared"}, s.host, quietDatabase{}, s.countInner)
	require.NoError(t, err)
	tasksv1.RegisterTemplateServiceServer(server, s)

	running, stop := context.WithCancel(t.Context())
	s.stop = stop
	go func() {
		defer close(s.stopped)
		_ = server.Run(running)
	}()
	t.Cleanup(func() { <-s.stopped })
	s.conn = s.dial("shared")
	// The server joins its network before it answers on its socket.
	require.NoError(t, Check(t.Context(), s.conn))

	agent := &principal.Principal{Kind: principal.Agent, WorkspaceId: "w", Role: authv1.Role_ROLE_MEMBER}
	s.caller = WithClientIP(principal.With(t.Context(), agent), "192.0.2.1")
	s.caller = telemetry.Resume(s.caller, "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")
	s.caller = warning.Collect(s.caller)
	return s
}

func (s *scene) dial(secret service.SharedSecret) *grpc.ClientConn {
	var from service.Host
	if s.isInProcess {
		from = s.host
	}
	conn, err := DialFrom(from, s.host.Listener.Addr().String(), service.Common{InternalSecret: secret})
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (s *scene) countInner(
	ctx context.Context, req any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler,
) (any, error) {
	s.innerCalls.Add(1)
	return handle(ctx, req)
}

func (s *scene) SaveTemplate(ctx context.Context, req *saveRequest) (*tasksv1.SaveTemplateResponse, error) {
	if _, cameBySocket := peer.FromContext(ctx); cameBySocket == s.isInProcess {
		s.t.Error("the call came the wrong way")
	}
	template, err := s.handle(ctx, req)
	return &tasksv1.SaveTemplateResponse{Template: template}, err
}

func (s *scene) save(ctx context.Context, req *saveRequest) (*tasksv1.Template, error) {
	res, err := tasksv1.NewTemplateServiceClient(s.conn).SaveTemplate(ctx, req)
	return res.GetTemplate(), err
}

// outcome words all that a caller learns from a call, and what the server has counted.
func (s *scene) outcome(template *tasksv1.Template, err error) string {
	ending := status.Code(err).String()
	if refusal, isRefusal := errors.AsType[*fault.Error](err); isRefusal {
		ending = fmt.Sprintf("%+v", *refusal)
	}
	families, err := s.metrics.Gather()
	require.NoError(s.t, err)
	var counted []string
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "replyslip_calls_total" {
				counted = append(counted, metric.GetLabel()[0].GetValue())
			}
		}
	}
	return fmt.Sprintf("%s; reply %q; warnings %q; counted %q; inner %d",
		ending, template.GetDescription(), warning.From(s.caller), counted, s.innerCalls.Load())
}

// answeredBy makes a call with an empty request.
func answeredBy(handle saveHandler) func(*scene) string {
	return func(s *scene) string {
		s.handle = handle
		return s.outcome(s.save(s.caller, &saveRequest{}))
	}
}

func failingWith(err error) func(*scene) string {
	return answeredBy(func(ctx context.Context, _ *saveRequest) (*tasksv1.Template, error) {
		warning.Add(ctx, "Dropped.")
		return nil, err
	})
}

func saying(format string, args ...any) (*tasksv1.Template, error) {
	return &tasksv1.Template{Description: fmt.Sprintf(format, args...)}, nil
}

type callersKey struct{}

// bothWays has each case's call, and a part of the outcome that it must have.
var bothWays = map[string]struct {
	call func(*scene) string
	want string
}{
	"the caller and its trace": {
		want: `"w 192.0.2.1 0af7651916cd43dd8448eb211c80319c true"`,
		call: answeredBy(func(ctx context.Context, _ *saveRequest) (*tasksv1.Template, error) {
			caller := principal.From(ctx)
			isTraced := trace.SpanFromContext(ctx).IsRecording()
			id := telemetry.RequestID(ctx)
			return saying("%s %s %s %v", caller.GetWorkspaceId(), caller.GetClientIp(), id, isTraced)
		}),
	},
	"nothing else of the caller's context": {
		want: `"<nil> [] false"`,
		call: func(s *scene) string {
			s.caller = context.WithValue(s.caller, callersKey{}, "private")
			s.caller = metadata.AppendToOutgoingContext(s.caller, "header", "of a client")
			return answeredBy(func(ctx context.Context, _ *saveRequest) (*tasksv1.Template, error) {
				_, passesOn := metadata.FromOutgoingContext(ctx)
				header := metadata.ValueFromIncomingContext(ctx, "header")
				return saying("%v %v %v", ctx.Value(callersKey{}), header, passesOn)
			})(s)
		},
	},
	"warnings": {
		want: `warnings ["Größe?" "Size?"]`,
		call: answeredBy(func(ctx context.Context, _ *saveRequest) (*tasksv1.Template, error) {
			warning.Add(ctx, "Größe?")
			warning.Add(ctx, "Size?")
			return nil, nil
		}),
	},
	"a refusal": {
		want: "RetryAfterSeconds:3 Field:name",
		call: failingWith(fmt.Errorf("save: %w",
			fault.RateLimited("calls \xff", 3*time.Second).WithDetails([]int{1}).About("name", "is taken"))),
	},
	"a failure": {want: "Code:internal_error", call: failingWith(errors.New("a secret cause"))},
	"an outage": {want: "Code:unavailable", call: failingWith(errOutage)},
	"a panic": {
		want: "Code:internal_error",
		call: answeredBy(func(context.Context, *saveRequest) (*tasksv1.Template, error) { panic("a bug") }),
	},
	"a caller without permission": {
		want: `counted ["unauthorized"]; inner 1`,
		call: func(s *scene) string { return s.outcome(s.save(principal.AsService(s.caller), &saveRequest{})) },
	},
	"a wrong secret": {
		want: `counted ["wrong_internal_secret"]`,
		call: func(s *scene) string {
			s.conn = s.dial("another")
			return s.outcome(s.save(s.caller, &saveRequest{}))
		},
	},
	"an unknown method": {
		want: "Unimplemented",
		call: func(s *scene) string {
			return s.outcome(nil, s.conn.Invoke(s.caller, "/replyslip.None/None", &saveRequest{}, &saveRequest{}))
		},
	},
	"a request that is not UTF-8": {
		want: "Internal",
		call: func(s *scene) string { return s.outcome(s.save(s.caller, &saveRequest{Name: "\xff"})) },
	},
	"a reply that is not UTF-8": {
		want: "Internal",
		call: answeredBy(func(context.Context, *saveRequest) (*tasksv1.Template, error) { return saying("\xff") }),
	},
	"a request that is too large": {
		want: "ResourceExhausted",
		call: func(s *scene) string {
			return s.outcome(s.save(s.caller, &saveRequest{ResultSchema: make([]byte, maxMessageBytes)}))
		},
	},
	"a reply that is too large": {
		want: "ResourceExhausted",
		call: answeredBy(func(context.Context, *saveRequest) (*tasksv1.Template, error) {
			return &tasksv1.Template{ResultSchema: make([]byte, maxMessageBytes)}, nil
		}),
	},
	"no shared memory": {
		want: "sent kept",
		call: func(s *scene) string {
			sent := &saveRequest{ResultSchema: []byte("sent")}
			kept := &tasksv1.Template{ResultSchema: []byte("kept")}
			s.handle = func(_ context.Context, req *saveRequest) (*tasksv1.Template, error) {
				clear(req.GetResultSchema())
				return kept, nil
			}
			got, err := s.save(s.caller, sent)
			require.NoError(s.t, err)
			clear(got.GetResultSchema())
			return fmt.Sprintf("%s %s", sent.GetResultSchema(), kept.GetResultSchema())
		},
	},
	"the caller's deadline": {
		want: `"1h0m0s"`,
		call: func(s *scene) string {
			ctx, cancel := context.WithTimeout(s.caller, time.Hour)
			defer cancel()
			s.handle = func(ctx context.Context, _ *saveRequest) (*tasksv1.Template, error) {
				deadline, _ := ctx.Deadline()
				return saying("%v", time.Until(deadline).Round(10*time.Minute))
			}
			return s.outcome(s.save(ctx, &saveRequest{}))
		},
	},
	"a deadline that passes": {
		want: "true",
		call: func(s *scene) string {
			ctx, cancel := context.WithTimeout(s.caller, 10*time.Millisecond)
			defer cancel()
			s.handle = func(ctx context.Context, _ *saveRequest) (*tasksv1.Template, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			_, err := s.save(ctx, &saveRequest{})
			// On a socket the handler's refusal may come first. The gateway says the same of both.
			return fmt.Sprint(status.Code(err) == codes.DeadlineExceeded || fault.Is(err, "unavailable"))
		},
	},
	"a caller who hangs up": {
		want: "Canceled, context canceled",
		call: func(s *scene) string {
			ctx, hangUp := context.WithCancel(s.caller)
			defer hangUp()
			seen := make(chan error, 1)
			s.handle = func(ctx context.Context, _ *saveRequest) (*tasksv1.Template, error) {
				hangUp()
				<-ctx.Done()
				seen <- ctx.Err()
				return nil, ctx.Err()
			}
			_, err := s.save(ctx, &saveRequest{})
			return fmt.Sprintf("%v, %v", status.Code(err), <-seen)
		},
	},
	"a caller who has hung up": {
		want: "Canceled",
		call: func(s *scene) string {
			ctx, hangUp := context.WithCancel(s.caller)
			hangUp()
			return s.outcome(s.save(ctx, &saveRequest{}))
		},
	},
	"a handler's context ends with its call": {
		want: "context canceled",
		call: func(s *scene) string {
			kept := make(chan context.Context, 1)
			answeredBy(func(ctx context.Context, _ *saveRequest) (*tasksv1.Template, error) {
				kept <- ctx
				return nil, nil
			})(s)
			ctx := <-kept
			<-ctx.Done()
			return ctx.Err().Error()
		},
	},
	"a stop lets a call finish": {
		want: `OK; reply "<nil>"`,
		call: answeredByStopping,
	},
}

func answeredByStopping(s *scene) string {
	return answeredBy(func(ctx context.Context, _ *saveRequest) (*tasksv1.Template, error) {
		s.stop()
		select {
		case <-s.stopped:
			return saying("the server did not wait")
		case <-time.After(50 * time.Millisecond):
			return saying("%v", ctx.Err())
		}
	})(s)
}

func TestACallWithinTheProcessIsLikeOneOverTheSocket(t *testing.T) {
	t.Parallel()
	for name, c := range bothWays {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			overSocket := c.call(newScene(t, false))
			require.Contains(t, overSocket, c.want)
			require.Equal(t, overSocket, c.call(newScene(t, true)))
		})
	}
}

func TestACallToAServerThatHasStoppedIsLeftToTheSocket(t *testing.T) {
	t.Parallel()
	s := newScene(t, true)
	s.stop()
	<-s.stopped
	overSocket := func(context.Context, string, any, any, *grpc.ClientConn, ...grpc.CallOption) error {
		return errOutage
	}
	err := s.host.Network.Intercept(s.caller, "/replyslip.None/None", nil, nil, s.conn, overSocket)
	require.ErrorIs(t, err, errOutage)
}
