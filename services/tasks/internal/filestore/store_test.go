package filestore

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
)

// The tests in this file hold for every store. make test runs them on Postgres, and make test-s3 on an S3 server.

func TestMain(m *testing.M) { pgtest.Main(m) }

func storeUnderTest(t *testing.T) Store {
	t.Helper()
	url := URL(os.Getenv("TEST_FILES_URL"))
	if url == "" {
		return NewPostgres(pgtest.Open(t, migrations.Tasks))
	}
	return newS3(t, url)
}

func newS3(t *testing.T, url URL) *S3 {
	t.Helper()
	store, err := NewS3(url)
	require.NoError(t, err)
	return store
}

func randomBytes(size int) []byte {
	content := make([]byte, size)
	rand.Read(content)
	return content
}

func put(t *testing.T, store Store, content []byte) (key string) {
	t.Helper()
	key = ids.New()
	require.NoError(t, store.Put(t.Context(), key, bytes.NewReader(content), int64(len(content))))
	return key
}

func readRange(t *testing.T, store Store, key string, offset, length int) ([]byte, error) {
	t.Helper()
	reader, err := store.Read(t.Context(), key, int64(offset), int64(length))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

func requireRange(t *testing.T, store Store, key string, offset int, want []byte) {
	t.Helper()
	got, err := readRange(t, store, key, offset, len(want))
	require.NoError(t, err)
	require.Equal(t, sha256.Sum256(want), sha256.Sum256(got), "%d bytes from %d", len(want), offset)
}

func requireGone(t *testing.T, store Store, key string) {
	t.Helper()
	_, err := readRange(t, store, key, 0, 1)
	require.Error(t, err)
}

// breakingAfter returns content that fails once it has given so many bytes.
func breakingAfter(size int, failure error) io.Reader {
	return io.MultiReader(bytes.NewReader(randomBytes(size)), iotest.ErrReader(failure))
}

func TestContentComesBackWhole(t *testing.T) {
	t.Parallel()
	store := storeUnderTest(t)
	for _, size := range []int{1, 1 << 20, partSize - 1, partSize, partSize + 1} {
		for _, declared := range []int64{int64(size), UnknownSize} {
			t.Run(fmt.Sprintf("%d bytes declared as %d", size, declared), func(t *testing.T) {
				key, content := ids.New(), randomBytes(size)
				require.NoError(t, store.Put(t.Context(), key, iotest.HalfReader(bytes.NewReader(content)), declared))
				requireRange(t, store, key, 0, content)
			})
		}
	}
}

func TestEmptyContentCanBePutAndDeleted(t *testing.T) {
	t.Parallel()
	store := storeUnderTest(t)
	for _, declared := range []int64{0, UnknownSize} {
		key := ids.New()
		require.NoError(t, store.Put(t.Context(), key, bytes.NewReader(nil), declared))
		require.NoError(t, store.Delete(t.Context(), key))
	}
}

func TestARangeHasExactlyItsBytes(t *testing.T) {
	t.Parallel()
	store := storeUnderTest(t)
	content := randomBytes(partSize + 100)
	key := put(t, store, content)
	for _, span := range []struct{ from, to int }{
		{0, 1},
		{1, 2},
		{1<<20 - 1, 3<<20 + 1},
		{partSize - 1, partSize + 1},
		{partSize, len(content)},
		{len(content) - 1, len(content)},
	} {
		requireRange(t, store, key, span.from, content[span.from:span.to])
	}
}

func TestMissingBytesAreAnErrorAndNoEarlyEnd(t *testing.T) {
	t.Parallel()
	store := storeUnderTest(t)
	requireGone(t, store, ids.New())
	key := put(t, store, randomBytes(10))
	for _, offset := range []int{0, 9, 10} {
		_, err := readRange(t, store, key, offset, 11)
		require.Error(t, err, "from %d", offset)
	}
}

func TestContentThatBreaksOffFailsThePut(t *testing.T) {
	t.Parallel()
	store := storeUnderTest(t)
	tooLarge := errors.New("too large")
	for name, c := range map[string]struct {
		given    int
		declared int64
		failure  error
	}{
		"at once":                     {0, UnknownSize, tooLarge},
		"as a cut connection does":    {10, UnknownSize, io.ErrUnexpectedEOF},
		"after all its declared size": {10, 10, tooLarge},
		"after a whole part":          {partSize, partSize, tooLarge},
		"in a later part":             {partSize + 10, UnknownSize, io.ErrUnexpectedEOF},
	} {
		t.Run(name, func(t *testing.T) {
			key := ids.New()
			require.ErrorIs(t, store.Put(t.Context(), key, breakingAfter(c.given, c.failure), c.declared), c.failure)
			require.NoError(t, store.Delete(t.Context(), key))
			requireGone(t, store, key)
		})
	}
}

func TestDeleteRemovesOneKeyAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	store := storeUnderTest(t)
	content := randomBytes(100)
	deleted, kept := put(t, store, content), put(t, store, content)
	for range 2 {
		require.NoError(t, store.Delete(t.Context(), deleted))
	}
	requireGone(t, store, deleted)
	requireRange(t, store, kept, 0, content)
}

// heapGauge is endless content, which notes the most memory that is live while it is being read.
type heapGauge struct {
	given   int
	highest uint64
}

func (g *heapGauge) Read(buffer []byte) (int, error) {
	const stride = 8 << 20
	if g.given/stride != (g.given+len(buffer))/stride {
		g.highest = max(g.highest, liveHeap())
	}
	g.given += len(buffer)
	return len(buffer), nil
}

func liveHeap() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// This test is not parallel, since it measures the whole process.
func TestContentOfUnknownSizeIsNotHeldInMemory(t *testing.T) {
	store := storeUnderTest(t)
	before := liveHeap()
	gauge := &heapGauge{}
	require.NoError(t, store.Put(t.Context(), ids.New(), io.LimitReader(gauge, 40<<20), UnknownSize))
	require.Less(t, gauge.highest, before+16<<20)
}
