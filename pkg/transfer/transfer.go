// Package transfer holds what the services must agree on about moving a file, and the caller's side of doing so.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

const (
	// Timeout bounds a whole transfer. In that time, 100 MiB need 30 KB a second.
	Timeout = time.Hour
	// StallTimeout is how long a transfer waits for its client to send or to take more.
	StallTimeout = 30 * time.Second
	// PieceBytes is the most that one message carries.
	PieceBytes = 256 << 10
	// SegmentBytes is the largest range that a download's stream holds unread. Whoever asks for no more at a time
	// never keeps the tasks service waiting.
	SegmentBytes = 3 << 20

	// gatherTime is how long small reads are gathered into one message. A slow client must still be seen to move.
	gatherTime = 100 * time.Millisecond
)

var errOldService = fault.Unavailable.New("unavailable",
	"This relay's tasks service is of a release that has no files. Its operator must finish the upgrade.")

// Upload stores content as a file. It reads content only once the header has been accepted.
// If content fails, nothing is kept, and the error wraps that of content.
func Upload(
	ctx context.Context, files tasksv1.FileServiceClient, header *tasksv1.UploadHeader, content io.Reader,
) (*tasksv1.File, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := files.UploadFile(ctx)
	if err != nil {
		return nil, err
	}
	err = sendAll(stream, header, content)
	if err != nil && !errors.Is(err, errAnswered) {
		return nil, err
	}
	res, err := stream.CloseAndRecv()
	return res.GetFile(), Explain(err)
}

// errAnswered says that the service has ended the stream early, which it does to refuse.
var errAnswered = errors.New("the service has answered")

func sendAll(stream tasksv1.FileService_UploadFileClient, header *tasksv1.UploadHeader, content io.Reader) error {
	// Protobuf carries only valid UTF-8.
	valid := &tasksv1.UploadHeader{
		Name:      strings.ToValidUTF8(header.GetName(), "\uFFFD"),
		Size:      header.Size,
		MediaType: strings.ToValidUTF8(header.GetMediaType(), "\uFFFD"),
		Id:        header.GetId(),
	}
	if err := send(stream, &tasksv1.UploadFileRequest{Header: valid}); err != nil {
		return err
	}
	// A stream that has failed has no headers, and its answer has the cause.
	accepted, _ := stream.Header()
	if accepted == nil {
		return errAnswered
	}

	piece := make([]byte, PieceBytes)
	for {
		size, ended, err := gather(content, piece)
		if err != nil {
			return fmt.Errorf("read the file's content: %w", err)
		}
		Moved(size)
		// Send has encoded the piece when it returns, so the next one may take its place.
		err = send(stream, &tasksv1.UploadFileRequest{Data: piece[:size]})
		if err != nil || ended {
			return err
		}
	}
}

func send(stream tasksv1.FileService_UploadFileClient, req *tasksv1.UploadFileRequest) error {
	err := stream.Send(req)
	if errors.Is(err, io.EOF) {
		return errAnswered
	}
	if err != nil {
		return fmt.Errorf("send the file: %w", err)
	}
	return nil
}

// gather reads until the piece is full, content has ended, or gatherTime has passed.
func gather(content io.Reader, piece []byte) (size int, ended bool, err error) {
	began := time.Now()
	for {
		read, err := content.Read(piece[size:])
		size += read
		// An error that only wraps io.EOF is a failure, such as that of a form that was cut off.
		if err == io.EOF {
			return size, true, nil
		}
		if err != nil || size == len(piece) || time.Since(began) >= gatherTime {
			return size, false, err //nolint:wrapcheck // The caller names the step.
		}
	}
}

// Download returns a file and the bytes of a range. Every refusal comes before the bytes. The caller closes the reader.
func Download(
	ctx context.Context, files tasksv1.FileServiceClient, req *tasksv1.DownloadFileRequest,
) (*tasksv1.File, io.ReadCloser, error) {
	ctx, cancel := context.WithCancel(ctx)
	stream, err := files.DownloadFile(ctx, req)
	if err != nil {
		cancel()
		return nil, nil, Explain(err)
	}
	first, err := stream.Recv()
	if err != nil {
		cancel()
		return nil, nil, Explain(err)
	}
	return first.GetFile(), &download{stream: stream, cancel: cancel}, nil
}

// download reads the bytes of a stream.
type download struct {
	stream tasksv1.FileService_DownloadFileClient
	cancel context.CancelFunc
	unread []byte
}

func (d *download) Read(into []byte) (int, error) {
	for len(d.unread) == 0 {
		res, err := d.stream.Recv()
		if err != nil {
			return 0, err //nolint:wrapcheck // A reader must give io.EOF as it is.
		}
		d.unread = res.GetData()
		Moved(len(d.unread))
	}
	size := copy(into, d.unread)
	d.unread = d.unread[size:]
	return size, nil
}

func (d *download) Close() error {
	d.cancel()
	return nil
}

// Explain words the answer of a tasks service that does not know the file service. Other errors pass through.
func Explain(err error) error {
	if status.Code(err) == codes.Unimplemented {
		return errOldService
	}
	return err
}
