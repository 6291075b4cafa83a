package postgres_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/postgres"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	given = `-- name: Test :one
with given as (
  select $1::uuid as id, $2::integer as number
)
`
	// doubleEven answers in another order than it was asked in, and has no row for an odd number.
	doubleEven = given + `select id, number * 2 from given where number % 2 = 0 order by number desc`
	countGiven = given + `select id, (select count(*) from given) from given`
)

func TestEachMergedCallGetsItsOwnRow(t *testing.T) {
	t.Parallel()
	shared := postgres.Share(pgtest.Open(t))
	for size := 1; size <= 40; size++ {
		var calls []*postgres.Call
		for number := range size {
			calls = append(calls, &postgres.Call{SQL: doubleEven, Args: []any{ids.New(), number}})
		}
		shared.SendTogether(t.Context(), calls)

		for number, call := range calls {
			if number%2 == 1 {
				require.ErrorIs(t, call.Err, pgx.ErrNoRows)
				continue
			}
			require.NoError(t, call.Err)
			require.Equal(t, 2*number, call.Number)
		}
	}
}

func TestOnlyCallsOfOneStatementWithDifferentIdsAreMerged(t *testing.T) {
	t.Parallel()
	repeated := ids.New()
	calls := []*postgres.Call{
		{SQL: countGiven, Args: []any{repeated, 0}},
		{SQL: doubleEven, Args: []any{ids.New(), 10}},
		{SQL: countGiven, Args: []any{ids.New(), 0}},
		{SQL: countGiven, Args: []any{repeated, 0}},
		{SQL: countGiven, Args: []any{ids.New(), 0}},
		{SQL: "select null, 7"},
		{SQL: "select null, 7"},
	}
	postgres.Share(pgtest.Open(t)).SendTogether(t.Context(), calls)

	var numbers []int
	for _, call := range calls {
		require.NoError(t, call.Err)
		numbers = append(numbers, call.Number)
	}
	require.Equal(t, []int{3, 20, 3, 1, 3, 7, 7}, numbers)
}

func TestAnIdInAnotherSpellingSpoilsNoOtherCall(t *testing.T) {
	t.Parallel()
	calls := []*postgres.Call{
		{SQL: countGiven, Args: []any{"0198C5A2-7B1E-7C3D-9F4A-5E6D7C8B9A01", 0}},
		{SQL: countGiven, Args: []any{ids.New(), 0}},
		{SQL: countGiven, Args: []any{strings.ReplaceAll(ids.New(), "-", ""), 0}},
		{SQL: countGiven, Args: []any{ids.New(), 0}},
	}
	postgres.Share(pgtest.Open(t)).SendTogether(t.Context(), calls)

	var numbers []int
	for _, call := range calls {
		require.NoError(t, call.Err)
		numbers = append(numbers, call.Number)
	}
	require.Equal(t, []int{1, 2, 1, 2}, numbers)
}
