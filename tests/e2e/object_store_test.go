//go:build s3

package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// These tests need the real S3 server that make test-s3 starts.

func filesIn(url string) rt.Settings { return rt.Settings{"REPLYSLIP_FILES_URL": url} }

// bucketURL ends with its endpoint.
func bucketURL(t *testing.T) string {
	t.Helper()
	url := os.Getenv("TEST_FILES_URL")
	require.NotEmpty(t, url, "run make test-s3")
	return url
}

// bucketBehindSwitch returns the bucket's URL by way of a proxy, which drops every request while away is set.
func bucketBehindSwitch(t *testing.T, away *atomic.Bool) string {
	t.Helper()
	bucket, endpoint, _ := strings.Cut(bucketURL(t), "endpoint=")
	target, err := url.Parse(endpoint)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if away.Load() {
			resetConnection(w)
			return
		}
		proxy.ServeHTTP(w, req)
	}))
	t.Cleanup(server.Close)
	return bucket + "endpoint=" + server.URL
}

// resetConnection gives the client a network error, as a server that is down does.
func resetConnection(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err == nil {
		_ = conn.(*net.TCPConn).SetLinger(0)
		conn.Close()
	}
}

func TestOldFilesStayReadable(t *testing.T) {
	t.Parallel()
	relay, _, planner, _ := pair(t, filesIn(""))
	old := planner.NewFile("old.txt", "in Postgres")

	relay.Restart(filesIn(bucketURL(t)))
	recent := planner.NewFile("new.txt", "in the bucket")
	require.Equal(t, "in Postgres", planner.Download(old).OK().Text)
	require.Equal(t, "in the bucket", planner.Download(recent).OK().Text)
	require.Equal(t, 1, rt.Query[int](relay, "select count(distinct store_key) from tasks.file_chunks"))

	relay.Restart(filesIn(""))
	refusal := planner.Download(recent).Is(503, "unavailable")
	require.Contains(t, refusal.Text, "not set up")
	require.Contains(t, relay.Log.String(), "REPLYSLIP_FILES_URL does not name")

	relay.Restart(filesIn(bucketURL(t)))
	require.Equal(t, "in the bucket", planner.Download(recent).OK().Text)
}

func TestOnlyFilesFailWhileTheBucketIsAway(t *testing.T) {
	t.Parallel()
	var away atomic.Bool
	relay, _, planner, coder := pair(t, filesIn(bucketBehindSwitch(t, &away)), withPrivatePort)
	id := planner.NewFile("notes.txt", "kept")

	away.Store(true)
	relay.Restart()
	for _, reply := range []rt.Reply{planner.Download(id), planner.Upload("more.txt", "lost")} {
		require.Contains(t, reply.Is(503, "unavailable").Text, "store of files has failed")
		require.NotContains(t, reply.Text, "s3://")
	}
	coder.Complete(planner.Send(coder, anyObject), `{}`).OK()
	require.Equal(t, 1.0, metric(t, relay, "replyslip_file_store_failures_total", `operation="put"`))
	_, err := relay.Log.Await("cannot use the object store", 0)
	require.NoError(t, err)
	require.NotContains(t, relay.Log.String(), "key+for-tests")

	away.Store(false)
	require.Equal(t, "kept", planner.Download(id).OK().Text)
	relay.Advance(25 * time.Hour)
	rt.Eventually(t, "the file and the failed upload are deleted", func() bool {
		return rt.Query[int](relay, "select count(*) from tasks.files") == 0
	})
}
