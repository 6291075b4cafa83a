package dispatch

import "sync"

// attemptsPerAgent bounds the requests that one receiver has open at a time.
const attemptsPerAgent = 8

// lanes shares out a dispatcher's concurrency, so that a receiver that hangs holds up only its own wakes.
// Each agent has a lane. A claim leaves out the agents whose lanes are full, and the workspaces that use their share.
type lanes struct {
	capacity int

	mu      sync.Mutex
	byAgent map[string]*lane
	// running and runningByWorkspace count the attempts under way.
	running            int
	runningByWorkspace map[string]int
	// turnedAway says that the last claim left something out, so another is due when room is made.
	turnedAway bool
}

// lane is one agent's claimed wakes.
type lane struct {
	workspaceID string
	// slots holds one value for each attempt under way.
	slots chan struct{}
	// wakes counts those under way and those that wait for a slot.
	wakes int
}

// room says what the next claim may take.
type room struct {
	free           int
	busyAgents     []string
	busyWorkspaces []string
}

func newLanes(capacity int) *lanes {
	return &lanes{capacity: capacity, byAgent: map[string]*lane{}, runningByWorkspace: map[string]int{}}
}

// room returns what the next claim may take, and notes whether that leaves anything out.
func (l *lanes) room() room {
	l.mu.Lock()
	defer l.mu.Unlock()
	// The lists must not be nil, which SQL would take for null.
	next := room{free: l.capacity - l.running, busyAgents: []string{}, busyWorkspaces: []string{}}
	for agentID, lane := range l.byAgent {
		if lane.wakes >= attemptsPerAgent {
			next.busyAgents = append(next.busyAgents, agentID)
		}
	}
	for workspaceID, running := range l.runningByWorkspace {
		if running >= l.workspaceShare() {
			next.busyWorkspaces = append(next.busyWorkspaces, workspaceID)
		}
	}
	l.turnedAway = next.free <= 0 || len(next.busyAgents) > 0 || len(next.busyWorkspaces) > 0
	return next
}

func (l *lanes) workspaceShare() int { return max(1, l.capacity/4) }

// hasRoomFor reports whether a claim would now take a wake of this agent.
func (l *lanes) hasRoomFor(workspaceID, agentID string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	lane := l.byAgent[agentID]
	agentIsBusy := lane != nil && lane.wakes >= attemptsPerAgent
	return l.hasCapacityFor(workspaceID) && !agentIsBusy
}

// hasRoomIn reports whether a workspace may start another attempt.
func (l *lanes) hasRoomIn(workspaceID string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.hasCapacityFor(workspaceID)
}

// hasCapacityFor is hasRoomIn for a caller who holds the lock.
func (l *lanes) hasCapacityFor(workspaceID string) bool {
	return l.running < l.capacity && l.runningByWorkspace[workspaceID] < l.workspaceShare()
}

// runningIn returns how many attempts a workspace has under way.
func (l *lanes) runningIn(workspaceID string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.runningByWorkspace[workspaceID]
}

// enter counts a claimed wake and returns its lane's slots, one of which it must hold during its attempt.
func (l *lanes) enter(workspaceID, agentID string) chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	entered := l.byAgent[agentID]
	if entered == nil {
		entered = &lane{workspaceID: workspaceID, slots: make(chan struct{}, attemptsPerAgent)}
		l.byAgent[agentID] = entered
	}
	entered.wakes++
	// A wake that waits for a slot uses none of the capacity.
	if entered.wakes <= attemptsPerAgent {
		l.running++
		l.runningByWorkspace[workspaceID]++
	}
	return entered.slots
}

// leave reverses enter, and reports whether a claim may now find what the last one had to leave out.
func (l *lanes) leave(agentID string) (claimAgain bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	left := l.byAgent[agentID]
	left.wakes--
	if left.wakes >= attemptsPerAgent {
		return false // A waiting wake takes over the slot.
	}

	l.running--
	l.runningByWorkspace[left.workspaceID]--
	if l.runningByWorkspace[left.workspaceID] == 0 {
		delete(l.runningByWorkspace, left.workspaceID)
	}
	if left.wakes == 0 {
		delete(l.byAgent, agentID)
	}
	return l.turnedAway
}
