package background

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// awkward is arguments that a unit's syntax would otherwise take apart or expand.
var awkward = []string{
	"", "two words", ";", `"double"`, "it's", "100%", "%h", "$HOME", "${HOME}", `back\slash\`, "a\nb\tc", "#", "<é&>",
}

// standIn makes a script the only program on PATH, so no real manager can be reached. It returns the calls so far.
func standIn(t *testing.T, program, script string) (userDir string, calls func() string) {
	t.Helper()
	userDir = t.TempDir()
	t.Setenv("HOME", userDir)
	t.Setenv("PATH", userDir)
	t.Setenv("XDG_CONFIG_HOME", "")
	script = "#!/bin/sh\necho \"$*\" >> \"$HOME/calls\"\n" + script
	require.NoError(t, os.WriteFile(filepath.Join(userDir, program), []byte(script), 0o700))
	return userDir, func() string { return readFile(t, filepath.Join(userDir, "calls")) }
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestSystemdReadsAUnitAsItWasMeant(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("systemd is for Linux")
	}
	analyze, err := exec.LookPath("systemd-analyze")
	if err != nil {
		require.Empty(t, os.Getenv("CI"), "missing systemd-analyze")
		t.Skip("systemd is not installed")
	}
	// This is how systemd prints the arguments that it has read. It makes $ of $$ only when it starts the program.
	const printed = `"" "two words" ";" "\"double\"" "it's" 100% %h "\$\$HOME" "\$\${HOME}" "back\\slash\\" ` +
		`"a\nb\tc" # "<é&>"`
	for _, folder := range []string{"plain", "100% %h space ", `it's "$HOME"\`} {
		root := t.TempDir()
		dir := filepath.Join(root, folder)
		program := filepath.Join(dir, "replyslip")
		require.NoError(t, os.Mkdir(dir, 0o700))
		require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\n"), 0o700))
		unit := filepath.Join(root, unitName("work-a"))
		text := systemd{}.render(Service{
			Name:        "work-a",
			Argv:        append([]string{program}, awkward...),
			Dir:         dir,
			Env:         map[string]string{"PATH": dir},
			StopTimeout: 33 * time.Minute,
		})
		require.NoError(t, os.WriteFile(unit, []byte(text), 0o644))
		// verify loads the unit itself, and asks no running manager.
		verify := func(logLevel string) string {
			cmd := exec.CommandContext(t.Context(), analyze, "--user", "--man=no", "verify", unit)
			cmd.Env = []string{"HOME=" + root, "XDG_RUNTIME_DIR=" + root, "SYSTEMD_LOG_LEVEL=" + logLevel}
			output, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s\n%s", output, text)
			return string(output)
		}

		require.NotContains(t, verify("info"), unitName("work-a"), "a complaint names the unit")
		dump := verify("debug")
		for _, want := range []string{
			printed, "WorkingDirectory: " + dir, "Environment: PATH=" + dir,
			"TimeoutStopSec: 33min", "KillMode: mixed", "Restart: on-failure",
		} {
			require.Contains(t, dump, want+"\n")
		}
	}
}

func TestASecretStaysOutOfTheUnitAndReachesTheService(t *testing.T) {
	userDir, _ := standIn(t, "systemctl", "")
	manager := Manager{platform: newSystemd(userDir)}
	variables := map[string]string{"PATH": "/opt/bin", "SMTP_URL": "smtp://me:hunter2@host"}
	service := Service{Name: "serve", Argv: []string{"/bin/replyslip", "serve"}, Dir: "/", Env: variables}
	require.NoError(t, manager.Install(t.Context(), service))

	file := filepath.Join(userDir, ".replyslip", "services", "serve.json")
	unit := readFile(t, manager.UnitPath("serve"))
	require.NotContains(t, unit, "hunter2")
	require.Contains(t, unit, `Environment="PATH=/opt/bin"`)
	require.Contains(t, unit, recordVariable+"="+file)
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode().Perm())

	t.Setenv("SMTP_URL", "")
	t.Setenv(recordVariable, file)
	require.NoError(t, LoadEnvironment())
	require.Equal(t, variables["SMTP_URL"], os.Getenv("SMTP_URL"))
	require.Empty(t, os.Getenv(recordVariable))
}

func TestWhatAUnitCannotHoldLeavesNothingBehind(t *testing.T) {
	userDir, _ := standIn(t, "systemctl", "")
	manager := Manager{platform: newSystemd(userDir)}
	for arg, want := range map[string]string{
		"--key=rsk_" + strings.Repeat("k", 43): "holds a key",
		"\xff":                                 "not UTF-8",
		"a\rb":                                 "control character",
	} {
		err := manager.Install(t.Context(), Service{Name: "a", Argv: []string{"/bin/replyslip", arg}})
		require.ErrorContains(t, err, want)
	}
	require.NoDirExists(t, filepath.Join(userDir, ".replyslip"))
}

func TestAServiceThatCouldNotStartCanBeUninstalled(t *testing.T) {
	userDir, _ := standIn(t, "systemctl", `case $2 in
		restart | stop) echo "Unit is not loaded properly" >&2; exit 1 ;;
		show) echo ActiveState=inactive ;;
	esac`)
	manager := Manager{platform: newSystemd(userDir)}
	err := manager.Install(t.Context(), Service{Name: "a", Argv: []string{"/bin/replyslip"}})
	require.ErrorContains(t, err, "a is saved, but has not started")
	require.ErrorContains(t, err, "Unit is not loaded properly")

	require.NoError(t, manager.Uninstall(t.Context(), "a"))
	require.NoFileExists(t, manager.UnitPath("a"))
	names, err := Names()
	require.NoError(t, err)
	require.Empty(t, names)
}

func TestStatesInWords(t *testing.T) {
	standIn(t, "systemctl", `printf "$REPORT"`)
	for report, want := range map[string]State{
		`ActiveState=active\nMainPID=7\nNRestarts=2`:    {Running: true, Text: "running, pid 7, restarts 2"},
		`ActiveState=activating\nSubState=auto-restart`: {Text: failing},
		`ActiveState=deactivating`:                      {Text: "stopping"},
		`ActiveState=failed`:                            {Text: "failed"},
	} {
		t.Setenv("REPORT", report)
		state, err := systemd{}.state(t.Context(), "a")
		require.NoError(t, err)
		require.Equal(t, want, state)
	}
	standIn(t, "launchctl", `printf "$REPORT"`)
	for report, want := range map[string]State{
		`\tpid = 7\n\tlast exit code = 1`: {Running: true, Text: "running, pid 7"},
		`\tlast exit code = 1`:            {Text: failing},
		`\tlast exit code = 0`:            {Text: "stopped"},
	} {
		t.Setenv("REPORT", report)
		state, err := launchd{}.state(t.Context(), "a")
		require.NoError(t, err)
		require.Equal(t, want, state)
	}
}

func TestLaunchdLoadsAnAgentOnlyOnceTheOldOneHasEnded(t *testing.T) {
	// As with the real one, the agent is still there when bootout has returned.
	userDir, calls := standIn(t, "launchctl", `state=loaded
	[ -e "$HOME/state" ] && read -r state < "$HOME/state"
	case $1-$state in
		bootout-*) echo ending > "$HOME/state" ;;
		print-ending) echo gone > "$HOME/state" ;;
		print-gone) exit 113 ;;
		bootstrap-loaded | bootstrap-ending) exit 5 ;;
	esac`)
	manager := Manager{platform: launchd{userDir: userDir}}
	argv := append([]string{"/bin/replyslip"}, awkward...)
	service := Service{Name: "a", Argv: argv, Dir: "/", Env: map[string]string{"TOKEN": "hunter2"}}
	require.NoError(t, manager.Install(t.Context(), service))
	require.Contains(t, calls(), "bootstrap "+domain()+" "+userDir+"/Library/LaunchAgents/replyslip.a.plist\n")

	text := readFile(t, manager.UnitPath("a"))
	require.NotContains(t, text, "hunter2")
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
	}
	require.NoError(t, xml.Unmarshal([]byte(text), &plist))
	require.Equal(t, argv, plist.Arguments)

	require.NoError(t, manager.Uninstall(t.Context(), "a"))
	require.NoFileExists(t, manager.UnitPath("a"))
}
