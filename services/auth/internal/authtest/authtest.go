// Package authtest runs the auth service alone, on real Postgres and gRPC, for the tests of its packages.
// Their TestMain must call pgtest.Main.
package authtest

import (
	"log/slog"
	"maps"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/replyslip-go/replyslip/migrations"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/auth"
)

// EncryptionKey is the ENCRYPTION_KEY of a service whose test sets no other.
const EncryptionKey = "dGVzdC1rZXktdGVzdC1rZXktdGVzdC1rZXktdGVzdCE="

// Settings are environment variables.
type Settings = map[string]string

// Service is a running auth service with a database of its own. Its clock stands still until Advance moves it.
type Service struct {
	Accounts      authv1.AccountServiceClient
	Members       authv1.MemberServiceClient
	SignIns       authv1.SignInServiceClient
	Agents        authv1.AgentServiceClient
	Watchers      authv1.WatcherServiceClient
	Sessions      authv1.SessionServiceClient
	Tokens        authv1.TokenServiceClient
	OAuth         authv1.OAuthServiceClient
	Loops         authv1.LoopServiceClient
	Operator      authv1.OperatorServiceClient
	Directory     authv1.DirectoryServiceClient
	Notifications authv1.NotificationServiceClient
	PushTargets   authv1.PushTargetServiceClient
	// Pool reaches its database directly.
	Pool *pgxpool.Pool

	t        *testing.T
	settings Settings
	// clock holds microseconds since 1970, which is what Postgres keeps of a time.
	clock   *atomic.Int64
	log     *transcript
	console *transcript
}

// Start runs a service until the test ends. overrides may be nil.
func Start(t *testing.T, overrides Settings) *Service {
	t.Helper()
	settings := Settings{
		"DATABASE_URL":              pgtest.URL(t, migrations.Auth),
		"ENCRYPTION_KEY":            EncryptionKey,
		"REPLYSLIP_INTERNAL_SECRET": "internal-secret-for-tests-0123456789",
		"REPLYSLIP_DEFAULT_PLAN":    "unlimited",
	}
	pool, err := pgxpool.New(t.Context(), settings["DATABASE_URL"])
	require.NoError(t, err)
	t.Cleanup(pool.Close)

	base := &Service{
		Pool:     pool,
		t:        t,
		settings: settings,
		clock:    &atomic.Int64{},
		log:      &transcript{},
		console:  &transcript{},
	}
	base.clock.Store(time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC).UnixMicro())
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the service's log:\n%s", base.Log())
		}
	})
	return base.Replica(overrides)
}

// Replica runs another service on the same database, clock and log.
func (s *Service) Replica(overrides Settings) *Service {
	s.t.Helper()
	replica := *s
	replica.settings = maps.Clone(s.settings)
	maps.Copy(replica.settings, overrides)

	conn := replica.serve()
	replica.Accounts = authv1.NewAccountServiceClient(conn)
	replica.Members = authv1.NewMemberServiceClient(conn)
	replica.SignIns = authv1.NewSignInServiceClient(conn)
	replica.Agents = authv1.NewAgentServiceClient(conn)
	replica.Watchers = authv1.NewWatcherServiceClient(conn)
	replica.Sessions = authv1.NewSessionServiceClient(conn)
	replica.Tokens = authv1.NewTokenServiceClient(conn)
	replica.OAuth = authv1.NewOAuthServiceClient(conn)
	replica.Loops = authv1.NewLoopServiceClient(conn)
	replica.Operator = authv1.NewOperatorServiceClient(conn)
	replica.Directory = authv1.NewDirectoryServiceClient(conn)
	replica.Notifications = authv1.NewNotificationServiceClient(conn)
	replica.PushTargets = authv1.NewPushTargetServiceClient(conn)
	return &replica
}

// serve runs the service until the test ends, and returns a connection to it once it answers.
func (s *Service) serve() *grpc.ClientConn {
	t := s.t
	t.Helper()
	config, err := service.Load[auth.Config](s.settings)
	require.NoError(t, err)
	listener, err := service.Listen(t.Context(), "127.0.0.1:0")
	require.NoError(t, err)
	monitor, err := service.Process{}.StartMonitor(t.Context(), slog.New(slog.NewJSONHandler(s.log, nil)), "auth")
	require.NoError(t, err)
	host := monitor.Equip("auth", service.Host{Listener: listener, Console: s.console, Now: s.Now})

	ended := make(chan error, 1)
	go func() { ended <- auth.Run(t.Context(), config, host) }()
	t.Cleanup(func() { require.NoError(t, <-ended) })

	conn, err := rpc.Dial(listener.Addr().String(), config.Common)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	require.NoError(t, rpc.Check(t.Context(), conn))
	return conn
}

// Now is the service's time.
func (s *Service) Now() time.Time {
	return time.UnixMicro(s.clock.Load()).UTC()
}

// Advance moves the service's clock ahead.
func (s *Service) Advance(by time.Duration) {
	s.clock.Add(by.Microseconds())
}

// Exec runs sql on the service's database.
func (s *Service) Exec(sql string, args ...any) {
	s.t.Helper()
	_, err := s.Pool.Exec(s.t.Context(), sql, args...)
	require.NoError(s.t, err)
}

// Query returns the one value that sql selects from the service's database.
func Query[Value any](s *Service, sql string, args ...any) Value {
	s.t.Helper()
	var value Value
	require.NoError(s.t, s.Pool.QueryRow(s.t.Context(), sql, args...).Scan(&value))
	return value
}
