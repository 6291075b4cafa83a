package fresh

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAnAnswerAgesFromWhenItWasAskedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cache Cache[string, int]
		asked := 0
		slowly := func() (int, error) {
			asked++
			time.Sleep(200 * time.Millisecond)
			return asked, t.Context().Err()
		}
		get := func() int {
			answer, err := cache.Get("key", slowly)
			require.NoError(t, err)
			return answer
		}
		require.Equal(t, 1, get())
		time.Sleep(49 * time.Millisecond)
		require.Equal(t, 1, get())
		time.Sleep(time.Millisecond)
		require.Equal(t, 2, get())
	})
}

func TestAnAnswerThatPassesThroughTwoCachesLivesNoLonger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var first Cache[string, bool]
		second := Cache[string, time.Duration]{Age: func(age time.Duration) time.Duration { return age }}
		errRanOut := errors.New("ran out")
		get := func() error {
			_, err := second.Get("key", func() (time.Duration, error) {
				_, age, ok := first.Peek("key")
				if !ok {
					return 0, errRanOut
				}
				return age, nil
			})
			return err
		}
		first.Put("key", true, time.Now())
		time.Sleep(Lifetime - time.Millisecond)
		require.NoError(t, get())
		time.Sleep(time.Millisecond)
		require.ErrorIs(t, get(), errRanOut)
	})
}

func TestARefusalIsNotReused(t *testing.T) {
	var cache Cache[string, int]
	_, err := cache.Get("key", func() (int, error) { return 0, errors.New("no") })
	require.Error(t, err)
	answer, err := cache.Get("key", func() (int, error) { return 7, nil })
	require.NoError(t, err)
	require.Equal(t, 7, answer)
}

func TestAnswersInDemandAreRenewedTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := map[string]int{}
		renewed := map[string]int{}
		revoked := ""
		cache := Cache[string, time.Time]{Renew: func(keys []string) map[string]time.Time {
			answers := map[string]time.Time{}
			for _, key := range keys {
				renewed[key]++
				if key != revoked {
					answers[key] = time.Now()
				}
			}
			return answers
		}}
		get := func(key string) error {
			askedAt, err := cache.Get(key, func() (time.Time, error) {
				asked[key]++
				if key == revoked {
					return time.Now(), errors.New("revoked")
				}
				return time.Now(), nil
			})
			require.Less(t, time.Since(askedAt), Lifetime)
			synctest.Wait()
			return err
		}
		busyFor := func(span time.Duration) {
			for began := time.Now(); time.Since(began) < span; time.Sleep(10 * time.Millisecond) {
				_, _ = get("a"), get("b")
			}
		}
		require.NoError(t, errors.Join(get("one call"), get("one call")))
		busyFor(time.Second)
		require.Equal(t, map[string]int{"a": 1, "b": 1, "one call": 1}, asked)
		require.Equal(t, map[string]int{"a": 6, "b": 5}, renewed)

		revoked = "b"
		busyFor(Lifetime)
		require.Error(t, get("b"))
		busyFor(renewFor)
		require.Equal(t, 2, asked["a"])
	})
}
