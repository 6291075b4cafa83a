package background

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// systemd runs services as user units.
type systemd struct{ unitDir string }

func newSystemd(userDir string) systemd {
	configDir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(userDir, ".config"))
	return systemd{unitDir: filepath.Join(configDir, "systemd", "user")}
}

func unitName(name string) string { return "replyslip-" + name + ".service" }

func systemctl(ctx context.Context, args ...string) (string, error) {
	return control(ctx, "systemctl", append([]string{"--user"}, args...)...)
}

func (systemd) check(ctx context.Context) error {
	if _, err := systemctl(ctx, "show", "--property=Version"); err != nil {
		return fmt.Errorf("no systemd runs for this user, as in a container or after su or sudo; "+
			"log in as the user, or have a supervisor of your own run the command: %w", err)
	}
	return nil
}

func (s systemd) unitPath(name string) string { return filepath.Join(s.unitDir, unitName(name)) }

// unitTemplate ends the folder with a slash, since systemd drops a space at the end of a line and joins lines at a
// backslash.
const unitTemplate = `# Written by replyslip service install, which replaces this file.
[Unit]
Description=ReplySlip %s
# It is started again however often it fails.
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart=%s
WorkingDirectory=%s/
%sRestart=on-failure
RestartSec=%.0f
# Only replyslip gets SIGTERM, so that what it has started can finish.
KillMode=mixed
TimeoutStopSec=%.0f
# A job that runs out of memory does not end the others.
OOMPolicy=continue

[Install]
WantedBy=default.target
`

func (systemd) render(service Service) string {
	var environment strings.Builder
	for _, name := range slices.Sorted(maps.Keys(service.Env)) {
		environment.WriteString("Environment=" + quoteForUnit(name+"="+service.Env[name]) + "\n")
	}
	dir := strings.ReplaceAll(strings.TrimSuffix(service.Dir, "/"), "%", "%%")
	return fmt.Sprintf(unitTemplate, service.Name, commandLine(service.Argv), dir, environment.String(),
		restartDelay.Seconds(), service.StopTimeout.Seconds())
}

// commandLine returns the value of ExecStart that runs exactly argv.
func commandLine(argv []string) string {
	// systemd takes these characters in an argument, but not in the program's own path.
	if strings.ContainsAny(argv[0], "\"'\\$\n\t") {
		argv = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, argv...)
	}
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = quoteForUnit(strings.ReplaceAll(arg, "$", "$$"))
	}
	return strings.Join(words, " ")
}

var unitEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`, "\t", `\t`)

func quoteForUnit(text string) string { return `"` + unitEscapes.Replace(text) + `"` }

func (systemd) start(ctx context.Context, name string) error {
	for _, step := range [][]string{{"daemon-reload"}, {"enable", unitName(name)}, {"restart", unitName(name)}} {
		if _, err := systemctl(ctx, step...); err != nil {
			return err
		}
	}
	return nil
}

// stop also works for a unit that was never loaded, or whose file has been removed by hand.
func (s systemd) stop(ctx context.Context, name string) error {
	_, missing := os.Stat(s.unitPath(name))
	if missing == nil {
		if _, err := systemctl(ctx, "disable", unitName(name)); err != nil {
			return err
		}
	}
	report, err := systemctl(ctx, "show", "--property=ActiveState", unitName(name))
	if err != nil {
		return err
	}
	if slices.Contains([]string{"inactive", "failed"}, property(report, "ActiveState")) {
		return nil
	}
	_, err = systemctl(ctx, "stop", unitName(name))
	return err
}

func (systemd) forget(ctx context.Context, name string) error {
	_, _ = systemctl(ctx, "reset-failed", unitName(name)) // It refuses a unit that has not failed.
	_, err := systemctl(ctx, "daemon-reload")
	return err
}

func (systemd) state(ctx context.Context, name string) (State, error) {
	report, err := systemctl(ctx, "show", "--property=ActiveState,SubState,MainPID,NRestarts", unitName(name))
	if err != nil {
		return State{}, err
	}
	active := property(report, "ActiveState")
	switch {
	case active == "active":
		text := "running, pid " + property(report, "MainPID")
		restarts := cmp.Or(property(report, "NRestarts"), "0")
		if restarts != "0" {
			text += ", restarts " + restarts
		}
		return State{Running: true, Text: text}, nil
	case strings.HasPrefix(property(report, "SubState"), "auto-restart"):
		return State{Text: failing}, nil
	}
	words := map[string]string{"activating": "starting", "deactivating": "stopping", "inactive": "stopped"}
	return State{Text: cmp.Or(words[active], active)}, nil
}

// logCommand asks for --user-unit, which unlike --user also works where the journal is not kept on disk.
func (systemd) logCommand(name string, lines int, follow bool) []string {
	command := []string{"journalctl", "--user-unit=" + unitName(name), "--no-pager", "--lines=" + strconv.Itoa(lines)}
	if follow {
		return append(command, "--follow")
	}
	return command
}

func (systemd) advice(ctx context.Context) string {
	// Without an answer, the advice does no harm.
	report, _ := control(ctx, "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger")
	if property(report, "Linger") == "yes" {
		return ""
	}
	return "It stops when you log out. To keep it running, and to start it at boot, run: loginctl enable-linger"
}
