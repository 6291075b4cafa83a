package operation

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyAnAgentsLastWaitEndsItsCount(t *testing.T) {
	t.Parallel()
	var waits waitCounts
	waits.add("coder", 1)
	waits.add("coder", 1)
	waits.add("tester", 1)

	require.Equal(t, 1, waits.add("coder", -1))
	require.Equal(t, 0, waits.add("tester", -1))
	require.Equal(t, 0, waits.add("coder", -1))
	require.Empty(t, waits.byAgent)
}
