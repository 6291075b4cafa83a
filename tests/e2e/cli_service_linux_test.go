package e2e

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// withStandInManager leaves nothing on PATH but scripts that stand in for systemd's programs, and note their calls.
func (m machine) withStandInManager() machine {
	for program, reply := range map[string]string{
		"systemctl":  "printf 'ActiveState=%s\\nMainPID=7\\n' \"${STATE:-active}\"",
		"loginctl":   "echo Linger=${LINGER:-no}",
		"journalctl": "echo a line of the log",
	} {
		path := m.write("bin/"+program, "#!/bin/sh\necho "+program+" \"$*\" >> \"$HOME/calls\"\n"+reply+"\n")
		require.NoError(m.t, os.Chmod(path, 0o700))
	}
	return m.with("PATH", m.path("bin"))
}

// startUnit runs a unit's command with nothing but the unit's own variables.
func (m machine) startUnit(name string) *proc.Process {
	m.t.Helper()
	var argv []string
	variables := rt.Settings{}
	for line := range strings.Lines(m.read(".config/systemd/user/replyslip-" + name + ".service")) {
		for _, quoted := range regexp.MustCompile(`"(\\.|[^"\\])*"`).FindAllString(line, -1) {
			word, err := strconv.Unquote(quoted)
			require.NoError(m.t, err)
			if strings.HasPrefix(line, "ExecStart=") {
				argv = append(argv, strings.ReplaceAll(word, "$$", "$"))
				continue
			}
			variable, value, _ := strings.Cut(word, "=")
			variables[variable] = value
		}
	}
	require.NotEmpty(m.t, argv)
	return start(m.t, proc.Command(m.home, variables, argv[0], argv[1:]...))
}

func TestAWorkerRunsAsAService(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	m := signedInMachine(t, relay)
	m.run("agent", "add", "Planner", "Coder").exits(0)
	m = m.withStandInManager()

	m.with("GREETING", "hunter2").with("UNRELATED", "x").with("REPLYSLIP_AGENT", "Coder").
		run("service", "install", "--env", "GREETING", "work", "--", "/bin/sh", "-c", `echo "$GREETING$UNRELATED"`).
		exits(0, "Installed and started work-coder", "GREETING, HOME, PATH, REPLYSLIP_URL", "loginctl enable-linger")
	unit := m.read(".config/systemd/user/replyslip-work-coder.service")
	require.Contains(t, unit, `"work" "--keep-going" "--as" "Coder" "--"`)
	require.Contains(t, unit, "TimeoutStopSec=1980\n", "three tries of ten minutes, and a margin")
	require.NotContains(t, unit, "hunter2")
	require.Contains(t, m.read("calls"), "systemctl --user daemon-reload\n"+
		"systemctl --user enable replyslip-work-coder.service\nsystemctl --user restart replyslip-work-coder.service\n")

	worker := m.startUnit("work-coder")
	request := rt.JSON{"to": "Coder", "title": "Greet", "description": "Greet", "result_schema": rt.JSON{}}
	planner := m.agent(relay, "Planner")
	id := planner.Call("create_task", request).OK().At("task.id")
	awaitOutput(t, worker, "is done")
	require.Equal(t, "hunter2", planner.Task(id).At("task.result"))
	require.Zero(t, worker.Signal(syscall.SIGTERM))

	m.run("service", "status").exits(0, "work-coder\trunning, pid 7\twork --keep-going")
	m.with("STATE", "inactive").run("service", "status", " Work-Coder").exits(3, "stopped")
	m.run("service", "logs", "-n", "5").exits(0, "a line of the log")
	require.Contains(t, m.read("calls"), "journalctl --user-unit=replyslip-work-coder.service --no-pager --lines=5\n")
	m.run("service", "uninstall", "work").exits(1, "these are installed: work-coder")
	m.run("service", "uninstall", "work-coder").exits(0, "Removed work-coder")
	require.Contains(t, m.read("calls"), "systemctl --user stop replyslip-work-coder.service\n")
	require.NoFileExists(t, m.path(".replyslip/services/work-coder.json"))
	m.run("service", "status").exits(1, "no service is installed")
}

func TestServiceInstallChecksItsCommand(t *testing.T) {
	t.Parallel()
	m := machine{t, t.TempDir(), rt.Settings{}}
	m.with("PATH", m.home).run("service", "install", "serve").exits(1, "no systemd runs for this user")
	m = m.withStandInManager()
	for line, want := range map[string]string{
		"send":                      "serve, watch or work",
		"serve --name relay":        "put --name and --env before serve",
		"--name ../up serve":        "not a service's name",
		"--env MISSING serve":       "has not exported",
		"watch":                     "give a watcher key",
		"watch --key rsw_abc":       "use --key-file",
		"work --once -- /bin/sh":    "leave out --once",
		"work --client claude":      "needs that program installed",
		"work --tries 0 -- /bin/sh": "above zero",
		"work -- /bin/sh":           "no agent has a key",
	} {
		m.run(append([]string{"service", "install"}, strings.Fields(line)...)...).exits(1, want)
	}
	require.NoDirExists(t, m.path(".config"))

	m = m.with("SMTP_URL", "smtp://me:hunter2@localhost").with("REPLYSLIP_WATCHER_KEY", "rsw_abc").with("LINGER", "yes")
	installed := m.run("service", "install", "serve").exits(0, "HOME, PATH, SMTP_URL\n")
	require.NotContains(t, installed.stdout, "linger")
	m.run("service", "install", "watch").exits(0, "HOME, PATH, REPLYSLIP_WATCHER_KEY\n")
	m.run("service", "install", "watch").exits(0, "Replacing watch")
	m.run("service", "logs").exits(1, "say which service: serve, watch")
}
