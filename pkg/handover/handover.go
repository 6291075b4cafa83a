// Package handover lets the statement that stores a wake also claim it, for a dispatcher in the same process.
// That saves the wake a claim of its own. Like any claim it is a lease, so a wake that is never handed over falls due.
package handover

import (
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/hint"
)

const (
	// Lease is how long a claimed wake is hidden from other dispatchers.
	Lease = 15 * time.Second
	// maxWaiting wakes on the desk mean that its dispatcher has fallen behind.
	maxWaiting = 256
)

// Wake is a new row of the outbox, for an agent whose wakes are pushed.
type Wake struct {
	ID          string
	WorkspaceID string
	AgentID     string
	Reason      string
	// TaskID is nil for a message outside any task.
	TaskID *string
	Guest  bool
	Origin string
	// CreatedAt is also when the lease began.
	CreatedAt time.Time
}

// Desk is where a process's dispatcher takes wakes. The zero value is closed, and a nil one never opens.
type Desk struct {
	mu sync.Mutex
	// hasRoom is nil while the desk is closed.
	hasRoom func(workspaceID, agentID string) bool
	arrived chan struct{}
	waiting []Wake
}

// Open returns a channel that is signalled when there are wakes to Take. hasRoom says whose wakes are welcome.
func (d *Desk) Open(hasRoom func(workspaceID, agentID string) bool) (arrived <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hasRoom = hasRoom
	d.arrived = make(chan struct{}, 1)
	return d.arrived
}

// Close welcomes no more wakes. Those that are on the desk can still be taken.
func (d *Desk) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hasRoom = nil
}

// Welcomes reports whether a wake of this agent should be stored as claimed, and then handed over.
func (d *Desk) Welcomes(workspaceID, agentID string) bool {
	if d == nil {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.hasRoom != nil && len(d.waiting) < maxWaiting && d.hasRoom(workspaceID, agentID)
}

// Give hands over wakes that were welcome, once they are committed. If the desk has closed, their leases run out.
func (d *Desk) Give(wakes ...Wake) {
	if len(wakes) == 0 {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.hasRoom != nil {
		d.waiting = append(d.waiting, wakes...)
		hint.Poke(d.arrived)
	}
}

// Take empties the desk.
func (d *Desk) Take() []Wake {
	d.mu.Lock()
	defer d.mu.Unlock()
	taken := d.waiting
	d.waiting = nil
	return taken
}
