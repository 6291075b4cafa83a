package room

import (
	"context"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/budget"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/principal"
)

// connection is a response whose deadlines are those of a pipe.
type connection struct {
	net.Conn
}

func (connection) Header() http.Header { return http.Header{} }
func (connection) WriteHeader(int)     {}

type zeros struct{}

func (zeros) Read(into []byte) (int, error) { return len(into), nil }

func TestOnlyATransferThatKeepsMovingLasts(t *testing.T) {
	t.Parallel()
	const size = 40 * strideBytes
	for _, c := range []struct {
		name     string
		isUpload bool
		// The client moves this many bytes every 10 s.
		step int64
		want error
	}{
		{"a slow upload", true, strideBytes / 2, nil},
		{"a dripping upload", true, 1, os.ErrDeadlineExceeded},
		{"a slow download", false, strideBytes / 2, nil},
		{"a dripping download", false, 1, os.ErrDeadlineExceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			server, client := net.Pipe()
			// The server's own limit is far too short for any of these.
			require.NoError(t, server.SetDeadline(time.Now().Add(time.Minute)))
			var running sync.WaitGroup
			running.Go(func() { moveEvery(10*time.Second, c.step, client, c.isUpload) })

			err := serveTransfer(t.Context(), newBudgets(), server, c.isUpload, size)
			require.ErrorIs(t, err, c.want, c.name)
			require.NoError(t, server.Close())
			running.Wait()
		})
	}
}

func TestAWorkspaceLeavesOthersPlacesForTransfers(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		budgets := newBudgets()
		busy, _ := begin(t, budgets, "busy")
		quiet, _ := begin(t, budgets, "quiet")
		var err error
		for err == nil {
			_, _, err = ForUpload(busy, zeros{})
		}
		require.True(t, fault.Is(err, "overloaded"), err)
		require.EqualValues(t, 24, budgets.transfers.Used())
		_, _, err = ForDownload(quiet, zeros{})
		require.NoError(t, err)
	})
}

func TestOnlyASlowTransferMakesWayForANeighbour(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name     string
		isUpload bool
		// The client moves this many bytes every second.
		step     int64
		makesWay bool
	}{
		{"a slow upload", true, strideBytes, true},
		{"a slow download", false, strideBytes, true},
		{"a brisk upload", true, 2 * briskBytes, false},
		{"a brisk download", false, 2 * briskBytes, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			budgets := newBudgets()
			const places = 48
			for range places - 1 {
				_, err := budgets.transfers.Take(t.Context(), budget.Relay, 1)
				require.NoError(t, err)
			}
			server, client := net.Pipe()
			var running sync.WaitGroup
			running.Go(func() { moveEvery(time.Second, c.step, client, c.isUpload) })
			ctx := principal.With(t.Context(), &principal.Principal{WorkspaceId: "busy"})
			var failure error
			running.Go(func() { failure = serveTransfer(ctx, budgets, server, c.isUpload, math.MaxInt64) })
			synctest.Wait()

			neighbour, _ := begin(t, budgets, "neighbour")
			_, _, err := ForDownload(neighbour, zeros{})
			require.NoError(t, server.Close())
			running.Wait()
			require.Equal(t, c.makesWay, err == nil, c.name)
			if c.isUpload {
				require.Equal(t, c.makesWay, fault.Is(failure, "overloaded"), c.name)
			}
		})
	}
}

// moveEvery is a client that sends or takes so many bytes at a time, until its connection fails.
func moveEvery(interval time.Duration, bytes int64, client net.Conn, isUpload bool) {
	to, from := io.Discard, io.Reader(client)
	if isUpload {
		to, from = client, zeros{}
	}
	for err := error(nil); err == nil; <-time.After(interval) {
		_, err = io.CopyN(to, from, bytes)
	}
}

// serveTransfer moves so many bytes over the server's end of a connection, in a request of its own.
func serveTransfer(ctx context.Context, budgets *Budgets, server net.Conn, isUpload bool, size int64) (failure error) {
	budgets.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		begin, to, from := ForDownload, io.Writer(w), io.Reader(zeros{})
		if isUpload {
			begin, to, from = ForUpload, io.Discard, server
		}
		paced, giveBack, err := begin(r.Context(), from)
		if err != nil {
			failure = err
			return
		}
		defer giveBack()
		_, failure = io.CopyN(to, paced, size)
	})).ServeHTTP(connection{server}, httptest.NewRequestWithContext(ctx, http.MethodPut, "/", nil))
	return failure
}
