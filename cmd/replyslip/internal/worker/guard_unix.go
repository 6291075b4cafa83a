//go:build unix

package worker

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// guardScript reads the program's process group, and an empty line once that has ended.
// Its input closes only when the worker has died, however that came about.
const guardScript = `trap '' HUP INT TERM
while read -r line; do group=$line; done
[ -z "$group" ] || kill -s KILL -- "-$group"
chmod -R u+rwx "$1"
rm -rf "$1"`

// guard ends a run's program and removes its folder if the worker is killed. The zero guard does not.
// It is a process, because Linux's signal at a parent's death reaches no grandchild, and macOS has none.
type guard struct {
	shell *exec.Cmd
	input io.WriteCloser
}

// startGuard guards a run's folder. The caller must dismiss the guard.
func startGuard(folder string) (guard, error) {
	shell := exec.Command("/bin/sh", "-c", guardScript, "replyslip-guard", folder) //nolint:noctx // It outlives us.
	shell.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}
	// A signal for the worker's whole group must not reach it.
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := shell.StdinPipe()
	if err != nil {
		return guard{}, fmt.Errorf("connect to the guard: %w", err)
	}
	if err := shell.Start(); err != nil {
		return guard{}, fmt.Errorf("start the guard: %w", err)
	}
	return guard{shell: shell, input: input}, nil
}

// watch guards a program that has just started.
func (g guard) watch(program *os.Process) {
	if g.shell != nil {
		fmt.Fprintln(g.input, program.Pid)
	}
}

// forget ends the watch on a program that has exited, and kills what that has left running if asked to.
func (g guard) forget(program *os.Process, killLeftovers bool) {
	if killLeftovers {
		_ = syscall.Kill(-program.Pid, syscall.SIGKILL) // Most programs leave nothing.
	}
	if g.shell != nil {
		fmt.Fprintln(g.input)
	}
}

func (g guard) dismiss() {
	if g.shell != nil {
		_ = g.shell.Process.Kill() // It may have been killed already.
		_ = g.shell.Wait()         // This reports the kill.
	}
}

// killChildrenToo gives the program a process group, so that a timeout leaves nothing of it running.
// That also keeps the terminal's Ctrl-C from it.
func killChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
}
