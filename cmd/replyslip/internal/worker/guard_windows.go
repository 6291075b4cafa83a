package worker

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// guard ends a run's program if the worker is killed, since Windows then closes the job object. The zero guard does
// not, as every call on its handle fails.
type guard struct{ job windows.Handle }

// startGuard makes a guard, which the caller must dismiss. The run's folder is not guarded here.
func startGuard(string) (guard, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return guard{}, fmt.Errorf("create a job object: %w", err)
	}
	return guard{job: job}, nil
}

// watch guards a program that has just started.
func (g guard) watch(program *os.Process) {
	g.setLimits(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	// A program that has ended already needs no guard.
	_ = program.WithHandle(func(handle uintptr) {
		_ = windows.AssignProcessToJobObject(g.job, windows.Handle(handle))
	})
}

// forget ends the watch on a program that has exited, and kills what that has left running if asked to.
func (g guard) forget(_ *os.Process, killLeftovers bool) {
	if killLeftovers {
		_ = windows.TerminateJobObject(g.job, 1) // Most programs leave nothing.
	}
	g.setLimits(0)
}

func (g guard) dismiss() { _ = windows.CloseHandle(g.job) }

func (g guard) setLimits(flags uint32) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	// If this fails, the program only runs unguarded.
	_, _ = windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

// killChildrenToo has taskkill end the program's whole tree, so that a timeout leaves nothing of it running.
// A process group of its own keeps the console's Ctrl-C from it.
func killChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}
