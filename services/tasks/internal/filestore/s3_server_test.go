//go:build s3

package filestore

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/ids"
)

// These tests need the real server that make test-s3 starts.

func serverURL(t *testing.T) URL {
	t.Helper()
	url := os.Getenv("TEST_FILES_URL")
	require.NotEmpty(t, url, "run make test-s3")
	return URL(url)
}

func openUploads(t *testing.T, store *S3, key string) int {
	t.Helper()
	listed, err := store.client.ListMultipartUploads(t.Context(), store.bucket, store.prefix+key, "", "", "", 100)
	require.NoError(t, err)
	return len(listed.Uploads)
}

func TestAnotherProcessCanDeleteAnUnfinishedUpload(t *testing.T) {
	t.Parallel()
	crashed := newS3(t, serverURL(t))
	key, neighbour := ids.New(), ids.New()
	// A failed Put cleans nothing up, so it leaves what a crash does.
	for _, key := range []string{key, neighbour} {
		require.Error(t, crashed.Put(t.Context(), key, breakingAfter(partSize+1, io.ErrClosedPipe), UnknownSize))
	}
	sweeper := newS3(t, serverURL(t))
	require.Equal(t, 1, openUploads(t, sweeper, key))
	requireGone(t, sweeper, key)

	require.NoError(t, sweeper.Delete(t.Context(), key))
	require.Zero(t, openUploads(t, sweeper, key))
	require.Equal(t, 1, openUploads(t, sweeper, neighbour))
}

func TestAWrongSecretIsExplainedButNotRepeated(t *testing.T) {
	t.Parallel()
	require.NoError(t, newS3(t, serverURL(t)).Check(t.Context()))
	store := newS3(t, URL(strings.Replace(string(serverURL(t)), "@", "-mistyped@", 1)))
	checkErr := store.Check(t.Context())
	putErr := store.Put(t.Context(), ids.New(), strings.NewReader("text"), UnknownSize)
	for _, err := range []error{checkErr, putErr} {
		require.ErrorContains(t, err, "SignatureDoesNotMatch")
		require.NotContains(t, err.Error(), "mistyped")
	}
}
