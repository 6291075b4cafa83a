package cli

import (
	"fmt"

	"github.com/gofrs/flock"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
)

// workerLock keeps a worker that has no leases from running beside another, since both would run the same task.
// Workers with leases share the lock. The work command of 0.1.0 takes it whole, as does this one on a relay of 0.1.0.
type workerLock struct {
	agent string
	// file is nil for a key in the environment, which may come with no home folder.
	file *flock.Flock
}

// lockWorker takes a share of the agent's lock on this machine.
func lockWorker(agent home.Agent) (*workerLock, error) {
	lock := &workerLock{agent: agent.Name}
	if agent.FromEnvironment {
		return lock, nil
	}
	path, err := home.Path("agents", "."+agent.Name+".work")
	if err != nil {
		return nil, err
	}
	lock.file = flock.New(path)
	return lock, lock.take(lock.file.TryRLock)
}

// excludeOthers takes the whole lock, and keeps it until release.
func (l *workerLock) excludeOthers() error {
	if l.file == nil || l.file.Locked() {
		return nil
	}
	// Windows cannot turn a share into the whole lock.
	l.release()
	return l.take(l.file.TryLock)
}

func (l *workerLock) take(try func() (bool, error)) error {
	locked, err := try()
	if err != nil {
		return fmt.Errorf("take the worker's lock: %w", err)
	}
	if !locked {
		return fmt.Errorf("another replyslip work is already answering the tasks of %s; "+
			"two can share an agent only if both, and the relay, are later than 0.1.0", l.agent)
	}
	return nil
}

func (l *workerLock) release() {
	if l.file != nil {
		_ = l.file.Unlock() // The lock ends with the process in any case.
	}
}
