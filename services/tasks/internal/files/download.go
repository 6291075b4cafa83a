package files

import (
	"context"
	"fmt"
	"io"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/transfer"
	"github.com/replyslip-go/replyslip/services/tasks/internal/actor"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

func (s *Service) GetFile(ctx context.Context, req *tasksv1.GetFileRequest) (*tasksv1.GetFileResponse, error) {
	file, err := s.findReadable(ctx, req.GetId())
	if err != nil {
		return nil, err
	}
	return &tasksv1.GetFileResponse{File: show(ctx, file)}, nil
}

func (s *Service) DownloadFile(req *tasksv1.DownloadFileRequest, stream tasksv1.FileService_DownloadFileServer) error {
	if req.GetOffset() < 0 {
		return input.Refuse("offset", "must not be negative")
	}
	if req.GetLength() < 0 {
		return input.Refuse("length", "must not be negative")
	}
	ctx, pace, err := s.startTransfer(stream.Context())
	if err != nil {
		return err
	}
	defer pace.end()
	send := func(res *tasksv1.DownloadFileResponse) error {
		return pace.awaitClient(ctx, func() error { return stream.Send(res) })
	}

	file, err := s.findReadable(ctx, req.GetId())
	if err != nil {
		return err
	}
	first := &tasksv1.DownloadFileResponse{File: show(ctx, file)}
	length := file.Size - req.GetOffset()
	if req.Length != nil {
		length = min(length, req.GetLength())
	}
	if length <= 0 {
		return send(first)
	}

	// The store is asked first, so that the gateway can still answer its failure with a status.
	content, err := s.open(ctx, file, req.GetOffset(), length)
	if err != nil {
		return s.refuseForStore(ctx, storeRead, err)
	}
	defer content.Close()
	if err := send(first); err != nil {
		return err
	}
	return s.sendPieces(ctx, content, length, send)
}

func (s *Service) open(ctx context.Context, file store.TasksFile, offset, length int64) (io.ReadCloser, error) {
	from, err := s.storeNamed(file.Store)
	if err != nil {
		return nil, err
	}
	return from.Read(ctx, file.StoreKey, offset, length) //nolint:wrapcheck // The caller names the step.
}

func (s *Service) sendPieces(
	ctx context.Context, content io.Reader, length int64, send func(*tasksv1.DownloadFileResponse) error,
) error {
	piece := make([]byte, min(length, transfer.PieceBytes))
	for left := length; left > 0; left -= int64(len(piece)) {
		piece = piece[:min(left, transfer.PieceBytes)]
		if _, err := io.ReadFull(content, piece); err != nil {
			return s.refuseForStore(ctx, storeRead, err)
		}
		// Send has encoded the piece when it returns, so the next one may take its place.
		if err := send(&tasksv1.DownloadFileResponse{Data: piece}); err != nil {
			return err
		}
		s.Counts.downloadedBytes.Add(float64(len(piece)))
		transfer.Moved(len(piece))
	}
	return nil
}

// findReadable returns a file that the caller may read. Any other is not found.
func (s *Service) findReadable(ctx context.Context, givenID string) (store.TasksFile, error) {
	id, ok := ids.Parse(givenID)
	if !ok {
		return store.TasksFile{}, fault.Missing("file")
	}
	found, err := s.DB.ReadableFiles(ctx, actor.Of(principal.From(ctx)), []string{id})
	if err != nil {
		return store.TasksFile{}, fmt.Errorf("find file %s: %w", id, err)
	}
	if len(found) == 0 {
		return store.TasksFile{}, fault.Missing("file")
	}
	return found[0], nil
}

// show returns the file as the caller sees it.
func show(ctx context.Context, file store.TasksFile) *tasksv1.File {
	return &tasksv1.File{
		Id:        file.ID,
		Name:      file.Name,
		Size:      file.Size,
		Sha256:    file.Sha256,
		MediaType: file.MediaType,
		IsText:    file.IsText,
		Untrusted: file.WorkspaceID != principal.From(ctx).GetWorkspaceId(),
	}
}
