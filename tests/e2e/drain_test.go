package e2e

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/hint/notify"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// startService runs one service's binary, and returns it with its own address and its private port.
func startService(
	t *testing.T,
	name string,
	settings ...rt.Settings,
) (process *proc.Process, address string, private rt.Caller) {
	t.Helper()
	all := maps.Clone(withPrivatePort)
	for _, some := range settings {
		maps.Copy(all, some)
	}
	process = start(t, proc.Command(t.TempDir(), all, rt.Binary(t, "replyslip-"+name)))
	match, err := process.Await(`(?s)"serving metrics" address=(\S+)\n.*msg=listening \S+ address=(\S+)\n`)
	require.NoError(t, err)
	private = rt.At(t, "http://"+match[1], process.Output).Visitor()
	rt.Eventually(t, name+" is ready", func() bool { return private.Do("GET /readyz").Status == 200 })
	return process, match[2], private
}

func awaitBlockedQuery(t *testing.T, relay *rt.Relay) {
	t.Helper()
	rt.Eventually(t, "a query waits for the lock", func() bool {
		return rt.Query[bool](relay,
			"select exists (select from pg_stat_activity "+
				"where datname = current_database() and wait_event_type = 'Lock')")
	})
}

func TestADrainingServiceIsUnreadyAndStillAnswers(t *testing.T) {
	t.Parallel()
	relay, _, planner, coder := pair(t)
	slow := rt.Settings{"REPLYSLIP_LISTEN": "127.0.0.1:0", "REPLYSLIP_DRAIN_DELAY": "1h"}
	tasks, tasksAddress, tasksPrivate := startService(t, "tasks", relay.Settings, slow)
	gateway, address, gatewayPrivate := startService(t, "gateway", relay.Settings, slow,
		rt.Settings{"REPLYSLIP_TASKS_ADDR": tasksAddress})
	planner.Caller = planner.Via(rt.At(t, "http://"+address, gateway.Output))
	drain := func(process *proc.Process, private rt.Caller) {
		require.NoError(t, syscall.Kill(process.PID(), syscall.SIGTERM))
		rt.Eventually(t, "it is unready", func() bool { return private.Do("GET /readyz").Status == 503 })
		private.Do("GET /healthz").OK()
		planner.Send(coder, anyObject)
	}
	drain(tasks, tasksPrivate)
	gatewayPrivate.Do("GET /readyz").OK()
	drain(gateway, gatewayPrivate)
	planner.Do("GET /readyz").Is(503, "unavailable")
	gateway.Signal(syscall.SIGKILL)
	tasks.Signal(syscall.SIGKILL)
}

// A slow machine can only lengthen the time that this measures.
func TestTimeSpentStandingStillDoesNotCountAsDraining(t *testing.T) {
	t.Parallel()
	const delay = 2 * time.Second
	auth, _, _ := startService(t, "auth", rt.Defaults(t),
		rt.Settings{"REPLYSLIP_LISTEN": "127.0.0.1:0", "REPLYSLIP_DRAIN_DELAY": delay.String()})
	began := time.Now()
	auth.Notify(syscall.SIGTERM)
	awaitOutput(t, auth, "msg=draining")

	auth.Notify(syscall.SIGSTOP)
	time.Sleep(delay)
	require.Zero(t, auth.Signal(syscall.SIGCONT))
	require.Greater(t, time.Since(began), delay+delay/2)
}

func TestRestartingEachServiceFailsNoCall(t *testing.T) {
	t.Parallel()
	settings := rt.Defaults(t)
	processes := map[string]*proc.Process{}
	addressOf := func(name string) string { return "REPLYSLIP_" + strings.ToUpper(name) + "_ADDR" }
	for _, name := range proc.Services {
		processes[name], settings[addressOf(name)], _ = startService(t, name, settings,
			rt.Settings{"REPLYSLIP_LISTEN": rt.PrivateLoopback() + ":0"})
	}
	relay := rt.At(t, "http://"+settings[addressOf("gateway")], processes["auth"].Output)
	relay.Settings = settings
	owner := relay.SignIn("owner")
	planner := owner.Agent("Planner")
	coder, hook := owner.WokenAgent("Coder")

	var load sync.WaitGroup
	var cycles atomic.Int64
	var over atomic.Bool
	stopLoad := func() {
		over.Store(true)
		load.Wait()
	}
	defer stopLoad()
	for range 4 {
		load.Go(func() {
			for !over.Load() && cycles.Load() < 9000 { // the receiver keeps 10,000
				created := planner.Offer("Coder", anyObject)
				assert.Empty(t, created.Code(), created.Text)
				completed := coder.Complete(created.At("task.id"), `{}`)
				assert.Empty(t, completed.Code(), completed.Text)
				cycles.Add(1)
			}
		})
	}
	awaitCycles := func() {
		before := cycles.Load()
		rt.Eventually(t, "tasks flow", func() bool { return cycles.Load() >= min(before+20, 9000) })
	}
	for _, name := range []string{"auth", "tasks", "dispatcher"} {
		awaitCycles()
		require.Zero(t, processes[name].Signal(syscall.SIGTERM))
		startService(t, name, settings, rt.Settings{"REPLYSLIP_LISTEN": settings[addressOf(name)]})
	}
	awaitCycles()
	stopLoad()
	awaitOutbox(t, relay, 0, "true")
	require.EqualValues(t, cycles.Load(), hook.Unread(), "each wake went out once")
}

func TestStoppingFinishesCallsAndLeavesNoWakeClaimed(t *testing.T) {
	t.Parallel()
	relay, owner, planner, _ := pair(t, withPrivatePort)
	coder, hook := owner.WokenAgent("Woken")
	answer := make(chan struct{})
	hook.Respond(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-answer:
		case <-r.Context().Done():
		}
	})
	var id string
	for range 12 {
		id = planner.Send(coder, anyObject)
	}
	hook.Next()
	release := holdLocks(t, relay, "select from tasks.tasks for update")
	completed := make(chan rt.Reply, 1)
	go func() { completed <- coder.Complete(id, `{}`) }()
	awaitBlockedQuery(t, relay)

	go relay.Stop()
	rt.Eventually(t, "the relay is unready", func() bool {
		return privatePort(t, relay).Do("GET /readyz").Status == 503
	})
	release()
	(<-completed).OK().Has("task.status", `"done"`)
	close(answer)
	relay.Stop()
	require.Zero(t, rt.Query[int](relay, "select count(*) from wakes.outbox where claimed"))
	require.Equal(t, 12, relay.WakeCount())
}

func TestTheLastHintsAreSentAtAStop(t *testing.T) {
	t.Parallel()
	pool, err := pgxpool.New(t.Context(), rt.NewDatabase(t))
	require.NoError(t, err)
	defer pool.Close()
	listener, err := pool.Acquire(t.Context())
	require.NoError(t, err)
	defer listener.Release()
	_, err = listener.Exec(t.Context(), "listen replyslip")
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), proc.Patience)
	defer cancel()
	for range 20 { // a stop and a hint that arrive together are taken in either order
		board := hint.NewBoard(false)
		publisher := notify.NewPublisher(pool, service.Host{Log: slog.New(slog.DiscardHandler), Board: board})
		publisher.Publish("last")
		publisher.Start()()
		received, err := listener.Conn().WaitForNotification(ctx)
		require.NoError(t, err)
		require.Equal(t, board.ID+" last", received.Payload)
	}
}
