package background

import (
	"context"
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/pause"
)

// unloadPoll is how often launchd is asked whether a service has ended.
const unloadPoll = 250 * time.Millisecond

// launchd runs services as agents of the user's desktop session, where they can reach the keychain.
type launchd struct{ userDir string }

func label(name string) string { return "replyslip." + name }

func domain() string { return "gui/" + strconv.Itoa(os.Getuid()) }

func target(name string) string { return domain() + "/" + label(name) }

func launchctl(ctx context.Context, args ...string) (string, error) {
	return control(ctx, "launchctl", args...)
}

func (launchd) check(ctx context.Context) error {
	if _, err := launchctl(ctx, "print", domain()); err != nil {
		return fmt.Errorf("launchd has no desktop session of this user; log in at the Mac's screen first: %w", err)
	}
	return nil
}

func (l launchd) unitPath(name string) string {
	return filepath.Join(l.userDir, "Library", "LaunchAgents", label(name)+".plist")
}

func (l launchd) logPath(name string) string {
	return filepath.Join(l.userDir, "Library", "Logs", "replyslip", name+".log")
}

const plistTemplate = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- Written by replyslip service install, which replaces this file. -->
<plist version="1.0">
<dict>
  <key>Label</key>%s
  <key>ProgramArguments</key>
  <array>
%s  </array>
  <key>WorkingDirectory</key>%s
  <key>EnvironmentVariables</key>
  <dict>
%s  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>%.0f</integer>
  <key>ExitTimeOut</key><integer>%.0f</integer>
  <key>StandardOutPath</key>%s
  <key>StandardErrorPath</key>%[7]s
</dict>
</plist>
`

func (l launchd) render(service Service) string {
	var arguments, environment strings.Builder
	for _, arg := range service.Argv {
		arguments.WriteString("    " + plistString(arg) + "\n")
	}
	for _, name := range slices.Sorted(maps.Keys(service.Env)) {
		fmt.Fprintf(&environment, "    <key>%s</key>%s\n", html.EscapeString(name), plistString(service.Env[name]))
	}
	return fmt.Sprintf(plistTemplate,
		plistString(label(service.Name)), arguments.String(), plistString(service.Dir), environment.String(),
		restartDelay.Seconds(), service.StopTimeout.Seconds(), plistString(l.logPath(service.Name)))
}

func plistString(text string) string { return "<string>" + html.EscapeString(text) + "</string>" }

func (l launchd) start(ctx context.Context, name string) error {
	// The folder is private, since the log of serve can hold sign-in codes.
	if err := os.MkdirAll(filepath.Dir(l.logPath(name)), 0o700); err != nil {
		return fmt.Errorf("create the folder for the log: %w", err)
	}
	if err := l.stop(ctx, name); err != nil {
		return err
	}
	if _, err := launchctl(ctx, "enable", target(name)); err != nil {
		return err
	}
	_, err := launchctl(ctx, "bootstrap", domain(), l.unitPath(name))
	return err
}

// stop waits, since bootout returns before the service has ended, and until then its label cannot be loaded again.
func (launchd) stop(ctx context.Context, name string) error {
	if !isLoaded(ctx, name) {
		return ctx.Err()
	}
	_, err := launchctl(ctx, "bootout", target(name))
	if err != nil && !strings.Contains(err.Error(), "in progress") {
		return err
	}
	for isLoaded(ctx, name) {
		if err := pause.For(ctx, unloadPoll); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func isLoaded(ctx context.Context, name string) bool {
	_, err := launchctl(ctx, "print", target(name))
	return err == nil
}

func (launchd) forget(context.Context, string) error { return nil }

func (launchd) state(ctx context.Context, name string) (State, error) {
	report, notLoaded := launchctl(ctx, "print", target(name))
	pid := property(report, "pid")
	switch {
	case pid != "":
		return State{Running: true, Text: "running, pid " + pid}, nil
	case notLoaded != nil, property(report, "last exit code") == "0":
		return State{Text: "stopped"}, ctx.Err()
	case property(report, "last exit code") == "(never exited)":
		return State{Text: "starting"}, nil
	}
	return State{Text: failing}, nil
}

func (l launchd) logCommand(name string, lines int, follow bool) []string {
	command := []string{"tail", "-n", strconv.Itoa(lines)}
	if follow {
		command = append(command, "-F")
	}
	return append(command, l.logPath(name))
}

func (launchd) advice(context.Context) string {
	return "It runs while you are logged in and the Mac is awake, and starts again when you log in."
}
