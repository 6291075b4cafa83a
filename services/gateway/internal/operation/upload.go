package operation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/transfer"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// Upload is a file that a client is sending.
type Upload struct {
	// ID is empty, unless a signed URL has fixed it.
	ID   string
	Name string
	// MediaType is what the client says, if anything.
	MediaType string
	// Size is negative if the client has not said it.
	Size int64
	Body io.Reader
}

var (
	errUploadCutShort = fault.Invalid.New("upload_incomplete",
		"The file did not arrive whole, so nothing was stored. Send it again.")
	errUploadStalled = fault.Invalid.New("upload_incomplete",
		"The file stopped arriving, or came too slowly, so nothing was stored. Send it again.")
)

// Upload stores a file for the principal of ctx. It reads the body only once the name and the size are accepted.
func (c *Call) Upload(ctx context.Context, upload Upload) (view.File, error) {
	if err := PutFile.Permit(principal.From(ctx)); err != nil {
		return view.File{}, err
	}
	paced, giveBack, err := room.ForUpload(ctx, upload.Body)
	if err != nil {
		return view.File{}, fmt.Errorf("wait for room: %w", err)
	}
	defer giveBack()
	upload.Body = arrivingBody{body: paced, atEnd: func() error { return c.checkAgain(ctx, PutFile.Operation) }}
	return c.store(ctx, upload)
}

// store passes a file on to the tasks service.
func (c *Call) store(ctx context.Context, upload Upload) (view.File, error) {
	header := &tasksv1.UploadHeader{Id: upload.ID, Name: upload.Name, MediaType: upload.MediaType}
	if upload.Size >= 0 {
		header.Size = &upload.Size
	}
	file, err := transfer.Upload(ctx, c.Files, header, upload.Body)
	if err != nil {
		return view.File{}, fmt.Errorf("store the file: %w", err)
	}
	return view.FileOf(file), nil
}

// checkAgain refuses a caller who has lost her credential or her role while a transfer was under way.
func (c *Call) checkAgain(ctx context.Context, op *Operation) error {
	if c.Reidentify == nil {
		return nil
	}
	caller, err := c.Reidentify(ctx)
	if err != nil {
		return fmt.Errorf("check the credential again: %w", err)
	}
	return op.Permit(caller)
}

// arrivingBody turns a client's failures into refusals. It ends well only if atEnd agrees.
type arrivingBody struct {
	body  io.Reader
	atEnd func() error
}

func (a arrivingBody) Read(into []byte) (int, error) {
	count, err := a.body.Read(into)
	_, isRefusal := errors.AsType[*fault.Error](err)
	switch {
	case err == nil || isRefusal:
		return count, err //nolint:wrapcheck // a refusal says all
	case errors.Is(err, os.ErrDeadlineExceeded):
		return 0, errUploadStalled
	case err != io.EOF: // Only the bare io.EOF is a clean end.
		return 0, errUploadCutShort
	}
	if err := a.atEnd(); err != nil {
		return 0, err
	}
	return count, io.EOF
}
