package filestore

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
)

func TestADeletionThatIsCutOffKeepsWhatItHasDone(t *testing.T) {
	t.Parallel()
	pool := pgtest.Open(t, migrations.Tasks)
	store, key := NewPostgres(pool), ids.New()
	_, err := pool.Exec(t.Context(),
		"insert into tasks.file_chunks select $1, generate_series(0, $2::integer), 'a'", key, 3*deleteBatch)
	require.NoError(t, err)
	chunksLeft := func() (count int) {
		err := pool.QueryRow(t.Context(), "select count(*) from tasks.file_chunks").Scan(&count)
		require.NoError(t, err)
		return count
	}
	inTheWay, err := pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = inTheWay.Rollback(context.Background()) }()
	_, err = inTheWay.Exec(t.Context(), "select from tasks.file_chunks where start = $1 for update", deleteBatch)
	require.NoError(t, err)

	ctx, cutOff := context.WithCancel(t.Context())
	defer cutOff()
	ended := make(chan error, 1)
	go func() { ended <- store.Delete(ctx, key) }()
	require.Eventually(t, func() bool { return chunksLeft() == 2*deleteBatch+1 }, time.Minute, time.Millisecond)
	cutOff()
	require.Error(t, <-ended)

	require.NoError(t, inTheWay.Rollback(t.Context()))
	require.NoError(t, store.Delete(t.Context(), key))
	require.Zero(t, chunksLeft())
}
