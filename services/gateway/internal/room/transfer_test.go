package room

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fault"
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
			clientDone := make(chan struct{})
			go func() {
				defer close(clientDone)
				to, from := io.Discard, io.Reader(client)
				if c.isUpload {
					to, from = client, zeros{}
				}
				for err := error(nil); err == nil; <-time.After(10 * time.Second) {
					_, err = io.CopyN(to, from, c.step)
				}
			}()

			newBudgets().Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				begin, to, from := ForDownload, io.Writer(w), io.Reader(zeros{})
				if c.isUpload {
					begin, to, from = ForUpload, io.Discard, server
				}
				paced, giveBack, err := begin(r.Context(), from)
				require.NoError(t, err)
				defer giveBack()
				_, err = io.CopyN(to, paced, size)
				require.ErrorIs(t, err, c.want, c.name)
			})).ServeHTTP(connection{server}, httptest.NewRequestWithContext(t.Context(), http.MethodPut, "/", nil))
			require.NoError(t, server.Close())
			<-clientDone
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
