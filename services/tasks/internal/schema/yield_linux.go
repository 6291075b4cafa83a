package schema

import "golang.org/x/sys/unix"

// yieldCore lets the threads that wait for this core run first. It returns at once if there are none.
func yieldCore() {
	_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // It cannot fail.
}
