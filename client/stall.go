package client

import (
	"context"
	"errors"
	"io"
	"time"
)

// stallTimeout is how long a transfer may go without moving a byte. It has no other limit, since a file can be large.
const stallTimeout = 2 * time.Minute

var errStalled = errors.New("the transfer has stalled")

// stallWatch ends a transfer that has stopped moving.
type stallWatch struct {
	timer  *time.Timer
	cancel context.CancelCauseFunc
}

// watchForStall returns the context for one request of a transfer. The caller must stop the watch.
func watchForStall(ctx context.Context) (context.Context, stallWatch) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	return ctx, stallWatch{timer: timer, cancel: cancel}
}

func (w stallWatch) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

// movingReader tells its watch of each read.
type movingReader struct {
	io.Reader
	watch stallWatch
}

func (r movingReader) Read(buffer []byte) (int, error) {
	count, err := r.Reader.Read(buffer)
	r.watch.timer.Reset(stallTimeout)
	return count, err //nolint:wrapcheck // io.EOF must stay itself.
}
