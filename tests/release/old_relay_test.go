package release_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
	"github.com/replyslip-go/replyslip/tests/release"
)

// startOldRelay runs the first release's serve on a database of its own.
func startOldRelay(t *testing.T) *rt.Relay {
	t.Helper()
	home := t.TempDir()
	settings := rt.Settings{"DATABASE_URL": rt.NewDatabase(t), "REPLYSLIP_DATA_DIR": home}
	binary := release.Get(t, release.First).Binary("replyslip")
	log := &proc.Transcript{}
	process, err := proc.Start(proc.Command(home, settings, binary, "serve", "--listen", "127.0.0.1:0"), log)
	require.NoError(t, err)
	t.Cleanup(func() { process.Signal(syscall.SIGKILL) })
	url := running{t: t, process: process}.prints(`is running at (\S+)\n`)[1]
	relay := rt.At(t, url, log)
	relay.EarlierRelease = true
	return relay
}

// The CLI's types are generated from today's operations, so this shows that an older relay still fits them.
func TestTodaysCLIWorksWithTheOldRelay(t *testing.T) {
	t.Parallel()
	m := newMachine(t, startOldRelay(t))
	m.binary = rt.Binary(t, "replyslip")
	m.run("login", "owner@example.com", "--code", m.relay.RequestCode("owner@example.com")).exits(0)
	m.run("send", "Coder", "Review").exits(1, "too old to take a task from a person")
	m.run("inbox").exits(1, "too old to have an inbox")
	m.run("agent", "add", "Planner").exits(0)
	m.run("send", "person:owner", "Approve").exits(1, "too old to ask a person")
	m.run("agent", "add", "Coder", "--driver", "command", "--pool", "crew").exits(0)
	small := filepath.Join(proc.Root(), "README.md")
	for _, path := range []string{small, m.binary} {
		m.run("send", "Coder", "Review", "--as", "Planner", "--attach", path).exits(1, "too old to take files")
	}
	m.run("send", "Coder", "Review", "--as", "Planner", "--expect-files", "*.diff").exits(1, "too old to take files")
	m.run("send", "Coder", "Review", "--as", "Planner", "--not-before", "1h").exits(1, "too old for --not-before")
	m.run("agent", "add", "Coder", "--description", "Codes").exits(1, "too old to change an agent's description")
	m.run("schedule", "list").exits(1, "too old to have schedules")
	group := strings.TrimSpace(m.run("send", "Coder,pool:crew", "Review", "--as", "Planner").exits(0))
	m.run("cancel", group).exits(0)
	m.run("show", group, "--as", "Planner").exits(2, "impossible")
	m.run("agent", "list").exits(0, "Coder\tcommand\tCoder\t")
	m.run("share", "list", "Coder").exits(0)
	m.run("doctor", "Planner").exits(0, "ok    key")
	code := regexp.MustCompile(`rjc_[\w-]+`).FindString(m.run("join-code").exits(0))
	m.run("register", "--name", "Remote", "--join-code", code).exits(0)

	withdrawn := m.send("Coder", "--deadline", "1h", "--input", "[1]")
	m.setCommands(`{"Coder":{"argv":["true"]}}`)
	// The report of a failure, which this relay does not know, must not spoil that of a delivery.
	m.run("agent", "add", "Broken", "--driver", "command").exits(0)
	m.send("Broken")
	m.run("watch", "--once").exits(0, "woke Coder", "could not wake Broken")
	m.run("cancel", withdrawn, "No need").exits(0)
	m.run("show", withdrawn).exits(2, "No need")
	m.run("tasks").exits(0, withdrawn+"\tfailed\tPlanner\tCoder")

	crashed := m.send("Coder")
	m.run("work", "--as", "Coder", "--once", "--keep-going", "--", "sh", "-c", "exit 75").exits(0, "too old", "put off")
	m.run("work", "--as", "Coder", "--once", "--concurrency", "2", "--", "false").exits(0)
	m.run("show", crashed).exits(2, "exit status 1")
	m.run("work", "--as", "Coder", "--", "echo", `{"verdict":"yes"}`)
	for _, to := range []string{"Coder", "pool:crew"} {
		m.awaitCoderWaiting()
		m.run("send", to, "Review", "--as", "Planner", "--schema", verdict, "--wait").exits(0, `{"verdict":"yes"}`)
	}
	m.run("work", "--as", "Coder", "--once", "--", "true").exits(1, "already answering")
	m.run("logout").exits(0)
}
