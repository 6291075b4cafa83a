package faults

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/network"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	replicasEach = 2
	// Every replica has the same two ports, on a host of its own.
	servicePort = "4000"
	probePort   = "9090"
	// drainDelay gives the balancer time to ask /readyz.
	drainDelay = 3 * time.Second
)

// cluster is two processes of each service, each under its own role, on a Postgres of their own.
type cluster struct {
	t        *testing.T
	dns      *network.DNS
	balancer *balancer
	home     string
	// log has the output of the services, and a line for each fault.
	log, postgresLog *proc.Transcript
	// logDir is made, and gets the logs, if the test fails.
	logDir string

	// servers take turns as the primary. Only the first runs until the other is told to follow it.
	servers [2]*postgres
	primary atomic.Pointer[postgres]

	// build and filesURL are for the replicas that start from now on.
	build, filesURL string

	mu       sync.Mutex
	replicas map[place]*replica
}

// place is where a replica stands in the cluster. Its successor takes the same place.
type place struct {
	service string
	number  int
}

type replica struct {
	*proc.Process
	place
	host host
}

func (r *replica) address() string { return r.host.address + ":" + servicePort }

func (r *replica) isReady(t *testing.T) bool {
	t.Helper()
	return isReady(t.Context(), r.host.address+":"+probePort)
}

// startCluster runs today's build, with files in Postgres.
func startCluster(t *testing.T) *cluster {
	t.Helper()
	return startClusterOf(t, today)
}

func startClusterOf(t *testing.T, build string) *cluster {
	t.Helper()
	c := &cluster{
		t:           t,
		dns:         network.NewDNS(t),
		balancer:    newBalancer(t),
		home:        t.TempDir(),
		log:         &proc.Transcript{},
		postgresLog: &proc.Transcript{},
		// The temporary folder goes with the run, so the logs are kept beside it.
		logDir:   os.TempDir() + "-" + filepath.Base(t.Name()),
		build:    build,
		replicas: map[place]*replica{},
	}
	t.Cleanup(c.keepLogsOfAFailure)
	for i := range c.servers {
		c.servers[i] = newPostgres(t, c.postgresLog)
	}
	c.servers[0].create()
	c.primary.Store(c.servers[0])
	c.setup(rt.Settings{"DATABASE_URL": c.databaseURL()}, "secrets", ".")
	c.migrate()

	for _, service := range proc.Services {
		for number := range replicasEach {
			c.start(place{service, number}, newHost(t))
		}
	}
	return c
}

// databaseURL names both servers, and leads to the one that takes writes.
func (c *cluster) databaseURL() string {
	return fmt.Sprintf("postgres://replyslip@%s,%s/postgres?sslmode=disable&target_session_attrs=read-write",
		c.servers[0].host.address, c.servers[1].host.address)
}

func (c *cluster) standby() *postgres {
	if c.primary.Load() == c.servers[0] {
		return c.servers[1]
	}
	return c.servers[0]
}

func (c *cluster) migrate() { c.setup(rt.Settings{"REPLYSLIP_SETTINGS_DIR": "migrate"}, "database") }

func (c *cluster) setup(settings rt.Settings, args ...string) {
	args = append([]string{"setup"}, args...)
	output, err := proc.Command(c.home, settings, program(c.build, "replyslip"), args...).CombinedOutput()
	require.NoError(c.t, err, string(output))
}

func (c *cluster) settings(at place) rt.Settings {
	settings := rt.Settings{
		"REPLYSLIP_SETTINGS_DIR":           filepath.Join(c.home, at.service),
		"REPLYSLIP_DEFAULT_PLAN":           "unlimited",
		"REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS": "1",
		"REPLYSLIP_LISTEN":                 ":" + servicePort,
		"REPLYSLIP_METRICS_LISTEN":         ":" + probePort,
		"REPLYSLIP_DRAIN_DELAY":            drainDelay.String(),
		"REPLYSLIP_RETRY_BASE":             "500ms",
		"REPLYSLIP_FILES_URL":              c.filesURL,
		// So one replica of tasks sees the primary's disk fill, and the other goes on until Postgres refuses.
		"REPLYSLIP_DATABASE_DIR": c.servers[at.number].disk,
	}
	for _, callee := range []string{"auth", "tasks", "dispatcher"} {
		settings["REPLYSLIP_"+strings.ToUpper(callee)+"_ADDR"] = c.dns.Target(callee, servicePort)
	}
	maps.Copy(settings, loadSettings)
	return settings
}

// start puts a replica in a place, and returns once it is ready and callers can find it.
// A service exits if Postgres is away at its start, so this starts it again, as a supervisor would.
func (c *cluster) start(at place, on host) {
	var started *replica
	rt.Eventually(c.t, at.service+" is ready", func() bool {
		if started == nil || started.HasExited() {
			started = c.launch(at, on)
		}
		return started.isReady(c.t)
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replicas[at] = started
	c.dns.Add(at.service, on.address)
	if at.service == "gateway" {
		c.balancer.add(started.address())
	}
}

func (c *cluster) launch(at place, on host) *replica {
	process, err := proc.Start(on.command(c.home, c.settings(at), program(c.build, "replyslip-"+at.service)), c.log)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { process.Signal(syscall.SIGKILL) })
	return &replica{Process: process, place: at, host: on}
}

func (c *cluster) replica(at place) *replica {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.replicas[at]
}

func (c *cluster) allReplicas() (all []*replica) {
	for _, service := range proc.Services {
		for number := range replicasEach {
			all = append(all, c.replica(place{service, number}))
		}
	}
	return all
}

// awaitHealthy returns once every replica can serve.
func (c *cluster) awaitHealthy() {
	for _, r := range c.allReplicas() {
		rt.Eventually(c.t, r.service+" is ready", func() bool { return r.isReady(c.t) })
	}
}

func (c *cluster) connect() *pgx.Conn {
	conn, err := pgx.Connect(c.t.Context(), c.databaseURL())
	require.NoError(c.t, err)
	return conn
}

func (c *cluster) sql(script string) {
	conn := c.connect()
	defer conn.Close(c.t.Context())
	_, err := conn.Exec(c.t.Context(), script)
	require.NoError(c.t, err)
}

func (c *cluster) firstGateway() *rt.Relay {
	gateway := rt.At(c.t, "http://"+c.replica(place{service: "gateway"}).address(), c.log)
	// The checkout's OpenAPI document may be newer than either build.
	gateway.EarlierRelease = true
	return gateway
}

// note adds a line of the test's own to the services' log.
func (c *cluster) note(format string, args ...any) {
	fmt.Fprintf(c.log, "time=%s test: %s\n", time.Now().Format(time.RFC3339Nano), fmt.Sprintf(format, args...))
}

func (c *cluster) keepLogsOfAFailure() {
	if !c.t.Failed() {
		return
	}
	require.NoError(c.t, os.MkdirAll(c.logDir, 0o700))
	for name, log := range map[string]*proc.Transcript{"relay.log": c.log, "postgres.log": c.postgresLog} {
		require.NoError(c.t, os.WriteFile(filepath.Join(c.logDir, name), []byte(log.String()), 0o600))
	}
	c.t.Logf("the logs are in %s", c.logDir)
}
