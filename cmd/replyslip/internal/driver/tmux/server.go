package tmux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const (
	// commandTimeout keeps a tmux server that hangs from holding up the watcher.
	commandTimeout = 10 * time.Second
	// pipeGrace is how long output is read after a command has ended. A server that hangs keeps the pipes open.
	// It is generous, because a command whose output is not read in time counts as failed.
	pipeGrace = 5 * time.Second
)

var (
	errNotInstalled = errors.New("tmux is not on PATH; install tmux 3.1 or later")
	errNoServer     = errors.New("no tmux server is running")
)

// server reaches one tmux server through the tmux command.
type server struct {
	// socket is "" for the server that the tmux command would choose.
	socket string
}

// run returns a command's output. No argument may hold untrusted text: tmux parses even those that no shell sees.
func (s server) run(ctx context.Context, args ...string) (string, error) {
	return s.runWithInput(ctx, "", args...)
}

// runWithInput is run with text on stdin. It tells a missing tmux and a missing server from other failures.
func (s server) runWithInput(ctx context.Context, stdin string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	// A service manager sets no locale, and without -u tmux would then print _ for all that is not ASCII.
	flags := []string{"-u"}
	if s.socket != "" {
		flags = append(flags, "-S", s.socket)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "tmux", append(flags, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = pipeGrace
	err := cmd.Run()
	complaint := strings.TrimSpace(stderr.String())
	switch {
	case err == nil:
		return stdout.String(), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", errNotInstalled
	case ctx.Err() != nil:
		return "", fmt.Errorf("tmux %s: %w", args[0], ctx.Err())
	case meansNoServer(complaint):
		return "", errNoServer
	case complaint != "":
		return "", fmt.Errorf("tmux %s: %s", args[0], complaint)
	}
	return "", fmt.Errorf("tmux %s: %w", args[0], err)
}

func meansNoServer(complaint string) bool {
	noSocket := strings.HasPrefix(complaint, "error connecting") && strings.Contains(complaint, "No such file")
	ended := strings.HasPrefix(complaint, "no server running") || strings.HasPrefix(complaint, "server exited")
	return noSocket || ended
}
