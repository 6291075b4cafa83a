package dispatch

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlyAttemptsAtAReceiverThatHasJustTimedOutAreSpreadOut(t *testing.T) {
	t.Parallel()
	var s stagger
	longest := func(agentID string, underWay int) time.Duration {
		delays := make([]time.Duration, 200)
		for i := range delays {
			delays[i] = s.delay(agentID, underWay)
		}
		return slices.Max(delays)
	}
	now := time.Now()
	for _, agentID := range []string{"hangs", "recovered"} {
		s.note(agentID, true, now)
	}
	s.note("recovered", false, now)
	s.forgetOld(now.Add(staggerFor))

	require.Zero(t, longest("healthy", 500))
	require.Zero(t, longest("recovered", 500))
	require.Less(t, longest("hangs", 0), staggerPerAttempt)
	require.Greater(t, longest("hangs", 500), maxStagger/2)
	require.Less(t, longest("hangs", 100_000), maxStagger)

	s.forgetOld(now.Add(staggerFor + time.Second))
	require.Zero(t, longest("hangs", 500))
}
