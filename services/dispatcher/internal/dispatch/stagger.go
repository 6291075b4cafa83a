package dispatch

import (
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// staggerPerAttempt is several times what it takes to open a connection and to give it up.
	staggerPerAttempt = 2 * time.Millisecond
	// maxStagger is less than maxSlotWait, which runs at the same time. So it needs no more of the lease.
	maxStagger = time.Second
	// staggerFor is how long a timeout is remembered.
	staggerFor = time.Minute
)

// stagger spreads out the attempts at receivers that have timed out. Those that start together time out together,
// and the next ones would then open their connections all at once, ahead of other tenants' calls.
type stagger struct {
	// timedOutAt has a time for each agent id.
	timedOutAt sync.Map
}

// note remembers whether the latest attempt at an agent has timed out.
func (s *stagger) note(agentID string, timedOut bool, now time.Time) {
	if timedOut {
		s.timedOutAt.Store(agentID, now)
	} else {
		s.timedOutAt.Delete(agentID)
	}
}

// delay returns how long an attempt at an agent waits, while its workspace has so many under way.
func (s *stagger) delay(agentID string, underWay int) time.Duration {
	if _, hangs := s.timedOutAt.Load(agentID); !hangs {
		return 0
	}
	return rand.N(min(time.Duration(1+underWay)*staggerPerAttempt, maxStagger))
}

// forgetOld drops the timeouts that are no longer recent.
func (s *stagger) forgetOld(now time.Time) {
	for agentID, at := range s.timedOutAt.Range {
		if now.Sub(at.(time.Time)) > staggerFor {
			s.timedOutAt.Delete(agentID)
		}
	}
}
