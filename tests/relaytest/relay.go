package relaytest

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/cmd/replyslip/relay"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/tests/proc"
)

// Every test relay's CRON_SECRET and STATS_API_KEY.
const (
	CronSecret = "cron-secret-for-tests"
	StatsKey   = "stats-key-for-tests"
)

// Settings are environment variables.
type Settings = map[string]string

// Relay is a running relay.
type Relay struct {
	URL      string
	Settings Settings
	// PrivateURL is that of the port that REPLYSLIP_METRICS_LISTEN opens.
	PrivateURL string
	// Log is everything that the services logged or printed.
	Log *proc.Transcript
	// Stop ends the relay before its test does.
	Stop func()
	// EarlierRelease says that a service is an earlier release's, so replies need not fit today's OpenAPI document.
	EarlierRelease bool

	t     *testing.T
	clock *clock
}

// Start runs the four services in this process, with a clock that Advance moves.
func Start(t *testing.T, overrides ...Settings) *Relay {
	t.Helper()
	return StartAgo(t, 0, overrides...)
}

// StartAgo is Start with a clock that is behind by so much.
func StartAgo(t *testing.T, ago time.Duration, overrides ...Settings) *Relay {
	t.Helper()
	r := At(t, "", &proc.Transcript{})
	r.clock.offset.Store(-int64(ago))
	r.start(merged(Defaults(t), overrides))
	return r
}

// At acts on a relay that the test has started in another way.
func At(t *testing.T, url string, log *proc.Transcript) *Relay {
	t.Helper()
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the end of the relay's log:\n%s", endOf(log.String()))
		}
	})
	return &Relay{URL: url, Log: log, t: t, clock: &clock{}}
}

// endOf returns as much of a log as a failed test shows.
func endOf(log string) string { return log[max(0, len(log)-4000):] }

// StartProcesses runs the four services' own binaries, on the real clock.
func StartProcesses(t *testing.T, overrides ...Settings) *Relay {
	t.Helper()
	r := At(t, "", &proc.Transcript{})
	binDir := filepath.Dir(Binary(t, "replyslip"))
	fleet, err := proc.StartFleet(binDir, t.TempDir(), merged(Defaults(t), overrides), r.Log)
	r.Stop = sync.OnceFunc(func() { require.True(t, fleet.Stop(), "a service did not exit cleanly") })
	t.Cleanup(r.Stop)
	require.NoError(t, err)
	r.URL = fleet.URL
	r.Settings = fleet.Settings
	return r
}

// Defaults returns the settings of a relay on a new database, whose webhooks may reach loopback.
func Defaults(t *testing.T) Settings {
	t.Helper()
	return Settings{
		"DATABASE_URL":                     NewDatabase(t),
		"ENCRYPTION_KEY":                   "dGVzdC1rZXktdGVzdC1rZXktdGVzdC1rZXktdGVzdCE=",
		"REPLYSLIP_INTERNAL_SECRET":        "internal-secret-for-tests-0123456789",
		"REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS": "1",
		"REPLYSLIP_DEFAULT_PLAN":           "unlimited",
		"CRON_SECRET":                      CronSecret,
		"STATS_API_KEY":                    StatsKey,
		// make test-s3 sets this. Otherwise files go to Postgres.
		"REPLYSLIP_FILES_URL": os.Getenv("TEST_FILES_URL"),
	}
}

// OnlySingleSignOn returns settings that turn mailed codes off. Their provider answers, but signs nobody in.
func OnlySingleSignOn(t *testing.T) Settings {
	t.Helper()
	return Settings{
		"REPLYSLIP_SIGN_IN":            "oidc",
		"REPLYSLIP_OIDC_ISSUER":        NewReceiver(t).URL,
		"REPLYSLIP_OIDC_CLIENT_ID":     "relay",
		"REPLYSLIP_OIDC_CLIENT_SECRET": "client-secret-for-tests",
	}
}

// Replica starts another set of the four services on the same database, clock and log.
func (r *Relay) Replica(overrides ...Settings) *Relay {
	r.t.Helper()
	replica := &Relay{Log: r.Log, t: r.t, clock: r.clock}
	replica.start(merged(r.Settings, overrides))
	return replica
}

// Restart stops the services and starts them again at the same URL.
func (r *Relay) Restart(overrides ...Settings) {
	r.t.Helper()
	r.Stop()
	r.start(merged(r.Settings, overrides))
}

// start runs the four services in this process, at the relay's URL if it has one already.
func (r *Relay) start(settings Settings) {
	r.t.Helper()
	address := PrivateLoopback() + ":0"
	if r.URL != "" {
		address = strings.TrimPrefix(r.URL, "http://")
	}
	listener, err := service.Listen(r.t.Context(), address)
	require.NoError(r.t, err)

	ctx, cancel := context.WithTimeout(r.t.Context(), proc.Patience)
	defer cancel()
	running, err := relay.Start(ctx, settings, service.Host{
		Listener: listener,
		Console:  r.Log,
		Now:      r.Now,
		Log:      slog.New(slog.NewTextHandler(r.Log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	require.NoError(r.t, err)

	r.URL = running.URL
	r.Settings = running.Settings
	r.PrivateURL = "http://" + running.Monitor.Address
	r.Stop = sync.OnceFunc(func() {
		httpClient.CloseIdleConnections()
		require.NoError(r.t, running.Stop())
	})
	r.t.Cleanup(r.Stop)
}

// merged returns a copy of settings, with each override applied in turn.
func merged(settings Settings, overrides []Settings) Settings {
	settings = maps.Clone(settings)
	for _, override := range overrides {
		maps.Copy(settings, override)
	}
	return settings
}
