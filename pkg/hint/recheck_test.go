package hint

import (
	"context"
	"log/slog"
	"maps"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func nextSecond() {
	time.Sleep(recheckInterval)
	synctest.Wait()
}

func TestARecheckSignalsEachVersionOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		board := NewBoard(false)
		stored := make(chan map[string]int64, 1)
		read := func(_ context.Context, ids []string) (map[string]int64, error) {
			require.Equal(t, []string{"a"}, ids)
			return maps.Clone(<-stored), nil
		}
		changed, _ := board.Subscribe("agent:a")
		board.Subscribe("task:b")
		go board.Recheck(t.Context(), slog.Default(), "agent:", read)
		signals := func(versions map[string]int64) bool {
			stored <- versions
			nextSecond()
			select {
			case <-changed:
				return true
			default:
				return false
			}
		}

		require.False(t, signals(nil))
		require.True(t, signals(map[string]int64{"a": 0}))
		require.False(t, signals(map[string]int64{"a": 0}))
		require.True(t, signals(map[string]int64{"a": 7}))
		require.False(t, signals(nil))
		require.True(t, signals(map[string]int64{"a": 7}))
	})
}

func TestManyTopicsTakeTurnsAndNoneCostNothing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		board := NewBoard(false)
		batches := make(chan []string, 1)
		read := func(_ context.Context, ids []string) (map[string]int64, error) {
			batches <- ids
			return nil, nil
		}
		go board.Recheck(t.Context(), slog.Default(), "agent:", read)
		nextSecond()
		require.Empty(t, batches)

		for i := range recheckBatch + 1 {
			board.Subscribe(Topic("agent:" + strconv.Itoa(i)))
		}
		first, second := <-batches, <-batches
		require.Len(t, first, recheckBatch)
		require.Len(t, second, 1)
		require.NotContains(t, first, second[0])
	})
}
