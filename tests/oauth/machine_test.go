package oauth

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// authorizationRequest matches the address that a client wants opened.
const authorizationRequest = `(http://[\d.:]+/oauth/authorize\?[\w%&=.+*~:/-]+)[^\w%&=.+*~:/-]`

// machine is one person's computer: a HOME, and a proxy that refuses all that is not for loopback.
type machine struct {
	t    *testing.T
	home string
	env  map[string]string
	// deadEnd is the proxy's URL.
	deadEnd string
}

func newMachine(t *testing.T, env map[string]string) machine {
	t.Helper()
	deadEnd := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "This test has no network.", http.StatusBadRequest)
	}))
	t.Cleanup(deadEnd.Close)

	home := t.TempDir()
	// A client's children may still write here just after it has ended, which would fail the folder's own removal.
	t.Cleanup(func() { rt.Eventually(t, "HOME is removed", func() bool { return os.RemoveAll(home) == nil }) })

	m := machine{t: t, home: home, deadEnd: deadEnd.URL}
	// Clients print the address too, so the browser that they start has nothing to do.
	opener := m.write("bin/xdg-open", "#!/bin/sh\n")
	m.env = map[string]string{
		"PATH":               strings.Join([]string{filepath.Dir(opener), nodeDir(t), os.Getenv("PATH")}, ":"),
		"BROWSER":            opener,
		"TMPDIR":             filepath.Dir(m.write("tmp/.keep", "")),
		"NO_COLOR":           "1",
		"HTTP_PROXY":         deadEnd.URL,
		"HTTPS_PROXY":        deadEnd.URL,
		"NO_PROXY":           "127.0.0.1,localhost",
		"NODE_USE_ENV_PROXY": "1",
	}
	maps.Copy(m.env, env)
	return m
}

// nodeDir holds Node 22, since the conformance suite crashes on 20.
func nodeDir(t *testing.T) string {
	t.Helper()
	return filepath.Dir(installed(t, "bin/node22/bin/node"))
}

// installed returns the whole path of something that is installed into the checkout.
func installed(t *testing.T, path string) string {
	t.Helper()
	whole := filepath.Join(proc.Root(), path)
	_, err := os.Stat(whole)
	rt.Needs(t, err == nil, path+", which .ci/run installs")
	return whole
}

func (m machine) write(path, content string) string {
	m.t.Helper()
	path = filepath.Join(m.home, path)
	require.NoError(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(m.t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

// program is one that runs on a machine, with its input open.
type program struct {
	*proc.Process
	t     *testing.T
	input *os.File
	// stop ends the program and its children.
	stop func()
}

func (m machine) start(path string, args ...string) program {
	m.t.Helper()
	stdin, input, err := os.Pipe()
	require.NoError(m.t, err)
	return m.startOn(stdin, input, path, args)
}

// startInTerminal is for a login, which Claude Code refuses unless its input is a terminal.
func (m machine) startInTerminal(path string, args ...string) program {
	m.t.Helper()
	input, stdin, err := pty.Open()
	require.NoError(m.t, err)
	return m.startOn(stdin, input, path, args)
}

// startOn takes the two ends of the program's input.
func (m machine) startOn(stdin, input *os.File, path string, args []string) program {
	m.t.Helper()
	defer stdin.Close()
	cmd := proc.Command(m.home, m.env, path, args...)
	cmd.Stdin = stdin
	// In a group of its own, a launcher's children end with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process, err := proc.Start(cmd, &proc.Transcript{})
	require.NoError(m.t, err)
	stop := sync.OnceFunc(func() {
		_ = syscall.Kill(-process.PID(), syscall.SIGKILL) // it may have ended
		process.Wait()
		_ = input.Close() // it may be closed already
	})
	m.t.Cleanup(func() {
		stop()
		if m.t.Failed() {
			m.t.Logf("the output of %s %v:\n%s", filepath.Base(path), args, process.Output)
		}
	})
	return program{Process: process, t: m.t, input: input, stop: stop}
}

// run returns a program's output, whatever its exit status.
func (m machine) run(path string, args ...string) string {
	m.t.Helper()
	p := m.start(path, args...)
	require.NoError(m.t, p.input.Close())
	require.NotEqual(m.t, -1, p.finish(), "it did not end")
	return p.Output.String()
}

// finish waits for the exit status, and leaves no child behind.
func (p program) finish() int {
	defer p.stop()
	return p.Wait()
}

func (p program) say(line string) {
	p.t.Helper()
	_, err := fmt.Fprintln(p.input, line)
	require.NoError(p.t, err)
}

// await returns the last group of the output's first match, or the match if the pattern has none.
func (p program) await(pattern string) string {
	p.t.Helper()
	match, err := p.Await(pattern)
	require.NoError(p.t, err)
	return match[len(match)-1]
}
