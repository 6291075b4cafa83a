package filestore

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/ids"
)

// These tests have a stand-in fail in ways that a real server does not on demand.

func s3On(t *testing.T, handler http.HandlerFunc) *S3 {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return newS3(t, URL("s3://access:hidden@files?region=test&endpoint="+server.URL))
}

func TestAStoreThatIsAwayIsNamedWithoutItsSecret(t *testing.T) {
	t.Parallel()
	store := s3On(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, readErr := store.Read(t.Context(), ids.New(), 0, 1)
	putErr := store.Put(t.Context(), ids.New(), strings.NewReader("text"), UnknownSize)
	deleteErr := store.Delete(t.Context(), ids.New())
	for _, err := range []error{readErr, putErr, deleteErr} {
		require.ErrorContains(t, err, "s3://files")
		require.NotContains(t, err.Error(), "hidden")
	}
}

func TestAWriteIsRepeatedAfterAPassingFailure(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	bodies := make(chan string, attempts)
	store := s3On(t, func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		bodies <- string(body)
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	require.NoError(t, store.Put(t.Context(), ids.New(), strings.NewReader("text"), UnknownSize))
	require.Len(t, bodies, 2)
	require.Equal(t, []string{"text", "text"}, []string{<-bodies, <-bodies})
}

func TestADownloadThatBreaksOffFails(t *testing.T) {
	t.Parallel()
	store := s3On(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Last-Modified", "Mon, 02 Jan 2006 15:04:05 GMT")
		w.Header().Set("Content-Length", "10")
		w.WriteHeader(http.StatusPartialContent)
		_, _ = io.WriteString(w, "half")
	})
	got, err := readRange(t, store, ids.New(), 0, 10)
	require.Equal(t, "half", string(got))
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
