package operation

import (
	"context"
	"errors"
	"fmt"
	"io"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/transfer"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
)

// ReadRange returns a small range of a file, for the principal of ctx. The range is cut off at the file's end.
func (c *Call) ReadRange(ctx context.Context, fileID string, offset, length int64) ([]byte, error) {
	if err := room.ForReply(ctx, int(length)); err != nil {
		return nil, fmt.Errorf("wait for room for the reply: %w", err)
	}
	stream, err := c.openStream(ctx, fileID, offset, length)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	content, err := io.ReadAll(stream)
	if err != nil {
		return nil, fmt.Errorf("read file %s: %w", fileID, err)
	}
	return content, nil
}

// OpenRange opens a range of any size within a file, to be copied to the client. Any refusal comes before the reading.
func (c *Call) OpenRange(ctx context.Context, fileID string, offset, length int64) (io.ReadCloser, error) {
	content := &segments{ctx: ctx, call: c, fileID: fileID, next: offset, end: offset + length}
	paced, giveBack, err := room.ForDownload(ctx, content)
	if err != nil {
		return nil, fmt.Errorf("wait for room: %w", err)
	}
	if err := content.openNext(); err != nil {
		giveBack()
		return nil, err
	}
	return openRange{Reader: paced, content: content, giveBack: giveBack}, nil
}

func (c *Call) openStream(ctx context.Context, fileID string, offset, length int64) (io.ReadCloser, error) {
	req := &tasksv1.DownloadFileRequest{Id: fileID, Offset: offset, Length: &length}
	_, stream, err := transfer.Download(ctx, c.Files, req)
	if err != nil {
		return nil, fmt.Errorf("open file %s: %w", fileID, err)
	}
	return stream, nil
}

type openRange struct {
	io.Reader
	content  *segments
	giveBack func()
}

func (o openRange) Close() error {
	defer o.giveBack()
	return o.content.current.Close() //nolint:wrapcheck // it only ends the stream
}

// segments reads a range by one stream after another. So the tasks service never waits for a slow client, and the
// credential and the access are checked again for each.
type segments struct {
	ctx     context.Context
	call    *Call
	fileID  string
	current io.ReadCloser
	// next is where the current segment ends, and end is where the range does.
	next int64
	end  int64
}

func (s *segments) openNext() error {
	length := min(transfer.SegmentBytes, s.end-s.next)
	stream, err := s.call.openStream(s.ctx, s.fileID, s.next, length)
	if err != nil {
		return err
	}
	s.current = stream
	s.next += length
	return nil
}

func (s *segments) Read(into []byte) (int, error) {
	count, err := s.current.Read(into)
	if !errors.Is(err, io.EOF) || s.next == s.end {
		return count, err //nolint:wrapcheck // a reader must pass io.EOF on as it is
	}
	_ = s.current.Close() // it has been read to its end
	if err := s.call.checkAgain(s.ctx, ReadFile.Operation); err != nil {
		return count, err
	}
	return count, s.openNext()
}
