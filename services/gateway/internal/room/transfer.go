package room

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/replyslip-go/replyslip/pkg/budget"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/pause"
	"github.com/replyslip-go/replyslip/pkg/transfer"
)

const (
	// bytesPerTransfer of the gateway's memory buy one place. gRPC can hold half as much for a reader that is slow.
	bytesPerTransfer = 8 << 20

	// A transfer goes on for as long as it moves strideBytes within each of its timeouts.
	strideBytes = 32 << 10
	// afterUploadTimeout leaves the time to store an upload and answer, or to say that it has stalled.
	afterUploadTimeout = 5 * time.Minute

	// A transfer that moves less than briskBytes in a transferTurn makes way for a workspace that holds fewer places.
	transferTurn = 2 * time.Second
	briskBytes   = 1 << 20
)

// direction says what a transfer does to its connection's time limits. A deadline is refused only by a closed
// connection, which the next read or write reports.
type direction struct {
	beginStride func(*http.ResponseController)
	// interrupt ends the wait for the client.
	interrupt func(*http.ResponseController)
}

var (
	inward = direction{
		beginStride: func(response *http.ResponseController) {
			_ = response.SetReadDeadline(time.Now().Add(transfer.StallTimeout))
			_ = response.SetWriteDeadline(time.Now().Add(afterUploadTimeout))
		},
		interrupt: func(response *http.ResponseController) { _ = response.SetReadDeadline(time.Now()) },
	}
	outward = direction{
		beginStride: func(response *http.ResponseController) {
			_ = response.SetWriteDeadline(time.Now().Add(largeReplyTimeout))
		},
		interrupt: func(response *http.ResponseController) { _ = response.SetWriteDeadline(time.Now()) },
	}
)

// ForUpload waits for a place among the transfers, and returns the function that gives it back. It can fail with the
// overloaded refusal, and so can paced. body is the request's, or a part of that. As paced is read, the request's time
// limits move on.
func ForUpload(ctx context.Context, body io.Reader) (paced io.Reader, giveBack func(), err error) {
	return forTransfer(ctx, body, inward)
}

// ForDownload is ForUpload for content that is copied to the response.
func ForDownload(ctx context.Context, content io.Reader) (paced io.Reader, giveBack func(), err error) {
	return forTransfer(ctx, content, outward)
}

func forTransfer(ctx context.Context, carried io.Reader, way direction) (io.Reader, func(), error) {
	own, ok := ctx.Value(roomKey{}).(*room)
	if !ok {
		return carried, func() {}, nil
	}
	places := own.budgets.transfers
	freePlace, err := places.Take(ctx, budget.HolderOf(ctx), 1)
	if err != nil {
		return nil, nil, fmt.Errorf("take a place for a transfer: %w", err)
	}

	paced := &pacedReader{carried: carried, way: way, response: http.NewResponseController(own.response)}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { paced.watch(ctx, places) })
	paced.stopWatching = func() {
		cancel()
		watching.Wait()
	}
	giveBack := func() {
		paced.stopWatching()
		freePlace()
	}
	return paced, giveBack, nil
}

type pacedReader struct {
	carried      io.Reader
	way          direction
	response     *http.ResponseController
	stopWatching func()
	// left is the rest of the current stride.
	left int

	movedInTurn atomic.Int64
	isCutOff    atomic.Bool
}

func (p *pacedReader) Read(into []byte) (int, error) {
	if p.left <= 0 {
		p.way.beginStride(p.response)
		p.left = strideBytes
	}
	// This comes after the new stride, which may have undone an interruption.
	if p.isCutOff.Load() {
		return 0, fault.Overloaded()
	}
	count, err := p.carried.Read(into)
	p.left -= count
	p.movedInTurn.Add(int64(count))
	if err != nil {
		// What remains does not wait for the client.
		p.stopWatching()
	}
	if p.isCutOff.Load() {
		return 0, fault.Overloaded()
	}
	return count, err //nolint:wrapcheck // a reader must pass io.EOF on as it is
}

// watch cuts the transfer off if it is slow and in another workspace's way. It returns then, or when ctx ends.
func (p *pacedReader) watch(ctx context.Context, places *budget.Budget) {
	for pause.For(ctx, transferTurn) == nil {
		isSlow := p.movedInTurn.Swap(0) < briskBytes
		if isSlow && places.IsInTheWay(budget.HolderOf(ctx)) {
			p.isCutOff.Store(true)
			p.way.interrupt(p.response)
			return
		}
	}
}
