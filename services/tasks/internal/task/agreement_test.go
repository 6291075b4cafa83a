package task

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The ways in which a task of a group can end, besides with a value.
const (
	endsWithoutValue = "no value"
	endsInFailure    = "failure"
)

// ending returns the change that closes a task in that way, or with that value.
func ending(t *testing.T, how string) *Change {
	t.Helper()
	change := Begin(newStory(inGroup).Task, coder, start)
	if how == endsInFailure {
		require.NoError(t, change.Fail("no", ""))
		return change
	}
	require.NoError(t, change.Complete([]byte("{}"), nil, ""))
	if how != endsWithoutValue {
		change.Vote = &Vote{Value: []byte(how), Digest: []byte(how)}
	}
	return change
}

func agreeingGroup(quorum, size int) *Group {
	return &Group{Quorum: int32(quorum), Size: int32(size), Status: GroupOpen, Agreement: &Agreement{}}
}

func countOf(endings []string, value string) int {
	return len(slices.DeleteFunc(slices.Clone(endings), func(how string) bool { return how != value }))
}

// canAgree tries every way in which the unfinished tasks can end with one of the values.
func canAgree(endings, values []string, unfinished, quorum int) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		if unfinished == 0 {
			return countOf(endings, value) >= quorum
		}
		return canAgree(append(slices.Clone(endings), value), values, unfinished-1, quorum)
	})
}

func TestAGroupSettlesExactlyWhenItsOutcomeIsCertain(t *testing.T) {
	t.Parallel()
	values := []string{"true", "false", "null"}
	ways := append([]string{endsWithoutValue, endsInFailure}, values...)
	outcomes := map[string]int{}
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		size := 1 + random.IntN(7)
		quorum := 1 + random.IntN(size)
		group := agreeingGroup(quorum, size)

		var endings []string
		for group.Status == GroupOpen {
			last := ways[random.IntN(len(ways))]
			endings = append(endings, last)
			about := fmt.Sprintf("seed %d: %d of %d after %q", seed, quorum, size, endings)
			settles := group.Count(ending(t, last))

			want := GroupImpossible
			agreed := ""
			if canAgree(endings, values, 0, quorum) {
				want = GroupMet
				agreed = last
			} else if canAgree(endings, values, size-len(endings), quorum) {
				want = GroupOpen
			}
			require.Equal(t, want, group.Status, about)
			require.Equal(t, want != GroupOpen, settles, about)
			require.Equal(t, agreed, string(group.Agreement.Agreed), about)
			requireTallyOf(t, endings, group.Agreement.Tally, about)
		}
		outcomes[group.Status]++

		settled := *group
		for range size - len(endings) {
			require.False(t, group.Count(ending(t, values[0])))
		}
		require.Equal(t, settled.Status, group.Status)
		requireTallyOf(t, endings, group.Agreement.Tally, "a settled tally stays")
	}
	require.Greater(t, min(outcomes[GroupMet], outcomes[GroupImpossible]), 100)
}

func requireTallyOf(t *testing.T, endings []string, tally []TallyEntry, about string) {
	t.Helper()
	untallied := len(endings) - countOf(endings, endsWithoutValue) - countOf(endings, endsInFailure)
	for i, entry := range tally {
		require.EqualValues(t, countOf(endings, string(entry.Value)), entry.Count, about)
		require.LessOrEqual(t, entry.Count, tally[max(i-1, 0)].Count, about)
		untallied -= int(entry.Count)
	}
	require.Zero(t, untallied, about)
}

func TestLargeValuesAreCountedButNotKept(t *testing.T) {
	t.Parallel()
	text := func(size int) string { return `"` + strings.Repeat("x", size-2) + `"` }
	cases := []struct {
		size              int
		inTally, inAgreed bool
	}{
		{size: maxKeptBytes / 2, inTally: true, inAgreed: true},
		{size: maxKeptBytes/2 + 1, inAgreed: true},
		{size: maxKeptBytes + 1},
	}
	for _, c := range cases {
		group := agreeingGroup(2, 2)
		group.Count(ending(t, text(c.size)))
		group.Count(ending(t, text(c.size)))
		require.Equal(t, GroupMet, group.Status)
		require.Equal(t, c.inTally, group.Agreement.Tally[0].Value != nil, c.size)
		require.Equal(t, c.inAgreed, group.Agreement.Agreed != nil, c.size)
	}
}
