// Package proc builds the product's binaries and runs them as child processes, for tests and benchmarks.
package proc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Patience bounds every wait for something that should happen at once. Only a failure takes this long.
const Patience = time.Minute

// Root returns the checkout's top folder. It asks the go command, since -trimpath takes that path out of a binary.
var Root = sync.OnceValue(func() string {
	workFile, err := exec.CommandContext(context.Background(), "go", "env", "GOWORK").Output()
	if err != nil {
		panic(fmt.Errorf("find go.work: %w", err))
	}
	return filepath.Dir(strings.TrimSpace(string(workFile)))
})

// Build writes replyslip and the four services' binaries into dir.
func Build(ctx context.Context, dir string) error {
	return BuildFrom(ctx, Root(), dir)
}

// BuildFrom is Build for the Go workspace in sourceDir.
func BuildFrom(ctx context.Context, sourceDir, dir string) error {
	args := []string{"build", "-o", dir + "/", "./cmd/replyslip"}
	for _, name := range Services {
		args = append(args, "./services/"+name+"/cmd/...")
	}
	build := exec.CommandContext(ctx, "go", args...)
	build.Dir = sourceDir
	output, err := build.CombinedOutput()
	if err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

// Command prepares a program with a clean environment: PATH, a HOME of its own and settings.
func Command(home string, settings map[string]string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Dir = home
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
	for name, value := range settings {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Process is a running child.
type Process struct {
	// Output is its stdout and stderr together.
	Output *Transcript
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start runs cmd in the background. output may be shared among processes.
func Start(cmd *exec.Cmd, output *Transcript) (*Process, error) {
	cmd.Stdout = output
	cmd.Stderr = output
	// A grandchild may keep the output open after the child has ended.
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", filepath.Base(cmd.Path), err)
	}
	started := &Process{Output: output, cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Wait reports the exit status
		close(started.exited)
	}()
	return started, nil
}

func (p *Process) PID() int { return p.cmd.Process.Pid }

// Wait returns the exit status. A process that outlasts Patience is killed, and gives -1.
func (p *Process) Wait() int {
	select {
	case <-p.exited:
	case <-time.After(Patience):
		_ = p.cmd.Process.Kill() // it may just have ended
		<-p.exited
	}
	return p.cmd.ProcessState.ExitCode()
}

// HasExited reports whether the process has ended.
func (p *Process) HasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Notify sends signal, and waits for nothing.
func (p *Process) Notify(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal) // it may have ended
}

// Signal sends signal and returns the exit status.
func (p *Process) Signal(signal syscall.Signal) int {
	p.Notify(signal)
	return p.Wait()
}

// Await returns the first match of pattern in the output, with its groups.
func (p *Process) Await(pattern string) ([]string, error) {
	match, err := p.Output.await(pattern, 0, p.exited)
	if err != nil {
		return nil, fmt.Errorf("%w\nthe output of %s:\n%s", err, filepath.Base(p.cmd.Path), p.Output)
	}
	return match, nil
}
