package e2e

import (
	"context"
	"log/slog"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/hint/notify"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/tests/network"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// atAddress returns the URL of the same database and user behind a TCP address.
func atAddress(t *testing.T, databaseURL, address string) string {
	t.Helper()
	parsed, err := url.Parse(databaseURL)
	require.NoError(t, err)
	parsed.Host = address
	parsed.RawQuery = "sslmode=disable"
	return parsed.String()
}

// databaseAt is for SQL on a database that has no relay, or that goes around the relay's way to it.
func databaseAt(t *testing.T, databaseURL string) *rt.Relay {
	t.Helper()
	database := rt.At(t, "", &proc.Transcript{})
	database.Settings = rt.Settings{"DATABASE_URL": databaseURL}
	return database
}

// poolBehindPort opens a service's pool on a new database.
func poolBehindPort(t *testing.T) (pool *pgxpool.Pool, port *network.PostgresPort, direct *rt.Relay) {
	t.Helper()
	databaseURL := rt.NewDatabase(t)
	port = network.NewPostgresPort(t, databaseURL)
	pool, err := postgres.Open(t.Context(), atAddress(t, databaseURL, port.Address))
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool, port, databaseAt(t, databaseURL)
}

// patiently returns a context that ends only in a test that fails.
func patiently(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), proc.Patience)
	t.Cleanup(cancel)
	return ctx
}

func inBackground(work func() error) <-chan error {
	ended := make(chan error, 1)
	go func() { ended <- work() }()
	return ended
}

func awaitLockWaiters(t *testing.T, database *rt.Relay, count int) {
	t.Helper()
	rt.Eventually(t, "statements wait for locks", func() bool {
		return count == rt.Query[int](database, `
			select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`)
	})
}

func TestLostConnectionsFailAndFreeTheirLocksWhileSlowOnesGoOn(t *testing.T) {
	t.Parallel()
	pool, port, direct := poolBehindPort(t)
	ctx := patiently(t)
	direct.Exec("create table counter as select 0 as n; create table guarded ()")
	count := func() error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, "update counter set n = n + 1")
			return err
		})
	}

	// Each of these gets the row in turn, and then keeps it, since its client never hears of that.
	releaseCounter := holdLocks(t, direct, "select from counter for update")
	var lost []<-chan error
	for range 8 {
		lost = append(lost, inBackground(count))
	}
	awaitLockWaiters(t, direct, len(lost))
	port.BlackHole()
	port.Heal()
	began := time.Now()
	releaseCounter()

	releaseGuarded := holdLocks(t, direct, "lock guarded")
	run := func(sql string) <-chan error {
		return inBackground(func() error {
			_, err := pool.Exec(ctx, sql)
			return err
		})
	}
	waitsForALock := run("select from guarded")
	worksForLong := run("select pg_sleep(8)")
	waitsBehindTheLost := inBackground(count)

	for _, ended := range lost {
		err := <-ended
		require.True(t, postgres.Watched{}.IsOutage(err), "callers must be told to try again, but got: %v", err)
	}
	require.NoError(t, <-waitsBehindTheLost)
	t.Log("the row was free after", time.Since(began))
	require.Equal(t, 1, rt.Query[int](direct, "select n from counter"))
	require.NoError(t, <-worksForLong)
	releaseGuarded()
	require.NoError(t, <-waitsForALock)
}

func TestOneLostConnectionRetiresTheIdleOnes(t *testing.T) {
	t.Parallel()
	pool, port, direct := poolBehindPort(t)
	ctx := patiently(t)
	var held []*pgxpool.Conn
	var backends []uint32
	for range pool.Config().MaxConns {
		conn, err := pool.Acquire(ctx)
		require.NoError(t, err)
		held = append(held, conn)
		backends = append(backends, conn.Conn().PgConn().PID())
	}
	for _, conn := range held[1:] {
		conn.Release()
	}
	port.BlackHole()
	port.Heal()

	// A value this large fills the socket's buffers more than once.
	_, err := held[0].Exec(ctx, "select $1::bytea", make([]byte, 8<<20))
	held[0].Release()
	require.ErrorContains(t, err, "the connection to Postgres was lost")
	rt.Eventually(t, "Postgres has its places back", func() bool {
		return !rt.Query[bool](direct, "select exists (select from pg_stat_activity where pid = any($1))", backends)
	})
	require.NoError(t, pool.Ping(ctx))
}

func TestAHintThatWasLostOnItsWayIsSentAgain(t *testing.T) {
	t.Parallel()
	pool, port, direct := poolBehindPort(t)
	ctx := patiently(t)
	listener, err := pgx.Connect(ctx, direct.DatabaseURL())
	require.NoError(t, err)
	defer listener.Close(ctx)
	_, err = listener.Exec(ctx, "listen replyslip")
	require.NoError(t, err)
	log := &proc.Transcript{}
	board := hint.NewBoard(false)
	publisher := notify.NewPublisher(pool, service.Host{Log: slog.New(slog.NewTextHandler(log, nil)), Board: board})
	stopPublishing := publisher.Start()
	defer stopPublishing()

	port.BlackHole()
	publisher.Publish("news")
	_, err = log.Await("could not send a hint", 0)
	require.NoError(t, err)
	port.Heal()

	received, err := listener.WaitForNotification(ctx)
	require.NoError(t, err)
	require.Equal(t, board.ID+" news", received.Payload)
}

func TestHeldCallsHearOfNewsWhileListenIsBlackHoled(t *testing.T) {
	t.Parallel()
	relay, owner, planner, coder, watcher := localPair(t)
	port := network.NewPostgresPort(t, relay.DatabaseURL())
	port.SilenceFutureListeners()
	deaf := relay.Replica(rt.Settings{"DATABASE_URL": atAddress(t, relay.DatabaseURL(), port.Address)})
	// This client gives up before the wait's own timeout would find the news.
	hold := func(agent rt.Agent, arguments JSON) <-chan rt.Reply {
		return holdWait(t, relay, owner, agent, func() rt.Reply {
			return agent.Via(deaf).Within(45*time.Second).Call("wait", arguments)
		})
	}

	// A poll that runs its time returns no wakes.
	polled := make(chan rt.Reply, 1)
	go func() { polled <- watcher.Via(deaf).API("POST /watcher/poll?wait_seconds=25") }()
	received := hold(coder, nil)
	id := planner.Send(coder, anyObject)
	(<-received).Has("tasks.#.id", `["`+id+`"]`)
	(<-polled).Has("wakes.#.task_id", `["`+id+`"]`)

	answered := hold(planner, JSON{"task_ids": []string{id}})
	coder.Complete(id, `{"n":1}`).OK()
	(<-answered).Has("tasks.0.result", `{"n":1}`)
	require.Zero(t, port.Listeners())
}

func TestTheRelayRecoversFromABlackHole(t *testing.T) {
	t.Parallel()
	databaseURL := rt.NewDatabase(t)
	direct := databaseAt(t, databaseURL)
	port := network.NewPostgresPort(t, databaseURL)
	relay, owner, planner, coder := pair(t, rt.Settings{"DATABASE_URL": atAddress(t, databaseURL, port.Address)})
	worker, hook := owner.WokenAgent("Worker")
	leaver := owner.Agent("Leaver")
	orphaned := planner.Send(leaver, anyObject)
	overdue := planner.Call("create_task", JSON{
		"to": "Coder", "title": "Soon", "description": "Do it.", "result_schema": JSON{}, "deadline_seconds": 3600,
	}).OK().At("task.id")
	// This leaves the pools with many idle connections.
	rt.Together(64, func(int) rt.Reply {
		owner.API("GET /agents")
		return owner.API("GET /tasks")
	})
	rt.Eventually(t, "both services listen", func() bool { return port.Listeners() == 2 })

	port.BlackHole()
	port.Heal()
	began := time.Now()
	direct.Exec(`
		insert into auth.events (id, kind, workspace_id, agent_ids, sharing_epoch)
		values (gen_random_uuid(), 'EVENT_KIND_AGENT_REVOKED', $1, array[$2::uuid], 0)`, owner.WorkspaceID, leaver.ID)
	relay.Advance(2 * time.Hour)
	recovers := func(what string, works func() bool) {
		rt.Eventually(t, what, works)
		t.Logf("%s after %.1f s", what, time.Since(began).Seconds())
	}
	hasFailed := func(id string) func() bool {
		return func() bool {
			return rt.Query[bool](direct, "select status = 'failed' from tasks.tasks where id = $1", id)
		}
	}

	recovers("calls succeed", func() bool {
		code := planner.Offer(worker.Name, anyObject).Code()
		require.Contains(t, []string{"", "unavailable"}, code)
		return code == ""
	})
	recovers("the sweeper acts", hasFailed(overdue))
	recovers("a revocation is followed", hasFailed(orphaned))
	recovers("a wake goes out", func() bool { return hook.Unread() > 0 })
	recovers("both services listen", func() bool { return port.Listeners() == 2 })
	coder.Complete(planner.Send(coder, anyObject), `{}`).OK()
	owner.Do("GET /readyz").OK()
}
