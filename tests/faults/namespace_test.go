package faults

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
)

// insideVariable tells the test binary that it has been started again, in namespaces of its own.
const insideVariable = "REPLYSLIP_FAULTS_INSIDE"

// runInNamespaces runs this binary again with a network, mounts and process ids of its own, and returns its status.
// So no fault can touch the machine, and the kernel ends whatever the tests leave running.
func runInNamespaces() (status int, err error) {
	if os.Geteuid() != 0 {
		return 0, errors.New("the fault tests need root on Linux, to make namespaces")
	}
	scratch, err := os.MkdirTemp("", "replyslip-faults-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	// Postgres runs as another user.
	if err := os.Chmod(scratch, 0o755); err != nil {
		return 0, err
	}
	// A build may download modules, which it could not do inside.
	programs, err := preparePrograms(scratch)
	if err != nil {
		return 0, err
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	args := []string{"--net", "--mount", "--ipc", "--pid", "--mount-proc", "--kill-child", self}
	args = append(args, os.Args[1:]...)
	args = append(args, "-programs", programs)
	tests := exec.CommandContext(ctx, "unshare", args...)
	tests.Env = append(os.Environ(), insideVariable+"=1", "TMPDIR="+scratch)
	tests.Stdout = os.Stdout
	tests.Stderr = os.Stderr
	err = tests.Run()
	if failure, ran := errors.AsType[*exec.ExitError](err); ran {
		return failure.ExitCode(), nil
	}
	return 0, err
}

// furnishNamespaces makes the new network a router for the hosts that the tests add.
func furnishNamespaces() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	anyIsUp := false
	for _, each := range interfaces {
		anyIsUp = anyIsUp || each.Flags&net.FlagUp != 0
	}
	if anyIsUp || os.Getpid() != 1 {
		return errors.New("these namespaces are not new: unset " + insideVariable)
	}
	return errors.Join(
		// The names of the hosts' namespaces are files in /run.
		system("mount", "-t", "tmpfs", "tmpfs", "/run"),
		system("ip", "link", "set", "lo", "up"),
		system("sysctl", "-w", "net.ipv4.ip_forward=1", routeLoopback),
	)
}

// system runs one of the machine's programs to its end.
func system(program string, args ...string) error {
	output, err := exec.CommandContext(context.Background(), program, args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, output)
	}
	return nil
}
