package room

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/replyslip-go/replyslip/pkg/budget"
	"github.com/replyslip-go/replyslip/pkg/transfer"
)

const (
	// bytesPerTransfer of the gateway's memory buy one place. gRPC can hold half as much for a reader that is slow.
	bytesPerTransfer = 8 << 20

	// A transfer goes on for as long as it moves strideBytes within each of its timeouts.
	strideBytes = 32 << 10
	// afterUploadTimeout leaves the time to store an upload and answer, or to say that it has stalled.
	afterUploadTimeout = 5 * time.Minute
)

// ForUpload waits for a place among the transfers, and returns the function that gives it back. It can fail with the
// overloaded refusal. body is the request's, or a part of that. As paced is read, the request's time limits move on.
func ForUpload(ctx context.Context, body io.Reader) (paced io.Reader, giveBack func(), err error) {
	return forTransfer(ctx, body, func(response *http.ResponseController) {
		// A deadline is refused only by a closed connection, which the next read or write reports.
		_ = response.SetReadDeadline(time.Now().Add(transfer.StallTimeout))
		_ = response.SetWriteDeadline(time.Now().Add(afterUploadTimeout))
	})
}

// ForDownload is ForUpload for content that is copied to the response.
func ForDownload(ctx context.Context, content io.Reader) (paced io.Reader, giveBack func(), err error) {
	return forTransfer(ctx, content, func(response *http.ResponseController) {
		_ = response.SetWriteDeadline(time.Now().Add(largeReplyTimeout))
	})
}

func forTransfer(
	ctx context.Context,
	carried io.Reader,
	moveDeadlines func(*http.ResponseController),
) (paced io.Reader, giveBack func(), err error) {
	own, ok := ctx.Value(roomKey{}).(*room)
	if !ok {
		return carried, func() {}, nil
	}
	giveBack, err = own.budgets.transfers.Take(ctx, budget.HolderOf(ctx), 1)
	if err != nil {
		return nil, nil, fmt.Errorf("take a place for a transfer: %w", err)
	}
	response := http.NewResponseController(own.response)
	return &pacedReader{carried: carried, beginStride: func() { moveDeadlines(response) }}, giveBack, nil
}

type pacedReader struct {
	carried     io.Reader
	beginStride func()
	// left is the rest of the current stride.
	left int
}

func (p *pacedReader) Read(into []byte) (int, error) {
	if p.left <= 0 {
		p.beginStride()
		p.left = strideBytes
	}
	count, err := p.carried.Read(into)
	p.left -= count
	return count, err //nolint:wrapcheck // a reader must pass io.EOF on as it is
}
