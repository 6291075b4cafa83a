package files

import (
	"context"
	"errors"
	"io"
	"sync"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/transfer"
	"github.com/replyslip-go/replyslip/services/tasks/internal/filestore"
)

// incoming is an upload's bytes, as a store reads them. It gives out none that have not passed the limits.
type incoming struct {
	ctx     context.Context
	upload  *upload
	receive func() (*tasksv1.UploadFileRequest, error)

	// A store may read on a goroutine of its own.
	mu      sync.Mutex
	summary *summary
	unread  []byte
	// err is io.EOF once the whole file has arrived.
	err error
}

func (in *incoming) Read(into []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.unread) == 0 && in.err == nil {
		in.unread, in.err = in.next()
	}
	if in.err != nil {
		return 0, in.err
	}
	size := copy(into, in.unread)
	in.unread = in.unread[size:]
	return size, nil
}

// next returns the bytes of the next message.
func (in *incoming) next() ([]byte, error) {
	declared := in.upload.declared
	req, err := in.receive()
	if errors.Is(err, io.EOF) && in.summary.size < declared {
		return nil, input.Refuse("", "ended after %d of the %d bytes that it declared", in.summary.size, declared)
	}
	if err != nil {
		return nil, err
	}

	data := req.GetData()
	in.upload.Counts.uploadedBytes.Add(float64(len(data)))
	transfer.Moved(len(data))
	size := in.summary.size + int64(len(data))
	if declared != filestore.UnknownSize && size > declared {
		return nil, input.Refuse("", "has more than the %d bytes that it declared", declared)
	}
	if err := in.upload.grow(in.ctx, size); err != nil {
		return nil, err
	}
	in.summary.add(data)
	return data, nil
}

// requireEnd fails unless all has been read. A store that knows the size need not have looked for the end.
func (in *incoming) requireEnd() error {
	_, err := in.Read(make([]byte, 1))
	if errors.Is(err, io.EOF) {
		return nil
	}
	return errors.New("the store has not read the content to its end")
}

// failure returns why the content has failed, or nil. A store may have put that in words of its own.
func (in *incoming) failure() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if errors.Is(in.err, io.EOF) {
		return nil
	}
	return in.err
}
