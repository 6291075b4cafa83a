package schedules

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/services/tasks/internal/sweep"
)

func TestAStallInTheQuietTimeIsToldOnceThatIsOver(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(everyMinute("Often", ""))
	stall := func() {
		s.pass(time.Minute)
		s.Advance(31 * time.Minute)
		_, err := sweep.Sweeper{Writer: s.Writer}.Once(t.Context())
		require.NoError(t, err)
		s.pass(0)
	}
	stall()
	require.Empty(t, s.Complete(s.Coder, s.lastTask()))
	stall()
	require.Len(t, s.notifications(), 1)

	for range 2 {
		s.pass(quietTime)
		require.Len(t, s.notifications(), 2)
	}
}
