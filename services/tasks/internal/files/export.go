package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/replyslip-go/replyslip/pkg/export"
	exportv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/export/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/services/tasks/internal/filestore"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

const (
	exportedList = "file_contents"
	// exportedPieceBytes is a multiple of 3, so that the base64 of a file's pieces can be joined and decoded as one.
	exportedPieceBytes = 768 << 10
	// A page ends at whichever of these it reaches first.
	exportedPageBytes = 4 << 20
	exportedPageFiles = 50

	// exportCursor is a file's id, and the offset of its next piece.
	exportCursor = "%s %d"
)

// exportedPiece is a row of the list.
type exportedPiece struct {
	FileID  string `json:"file_id"`
	Offset  int64  `json:"offset"`
	Content []byte `json:"base64"`
	// Lost says that the store no longer has the file's bytes from Offset on.
	Lost bool `json:"lost,omitempty"`
}

// ExportSection returns the list that has the bytes of the files in a workspace's export, whatever their store.
func (s *Service) ExportSection() export.Section {
	return export.Section{Name: exportedList, Pages: s}
}

// ExportPage implements export.Pager.
func (s *Service) ExportPage(ctx context.Context, workspaceID, after string) (*exportv1.ExportPageResponse, error) {
	page := &exportPage{service: s, workspaceID: workspaceID, fileID: ids.Nil}
	if after != "" {
		if _, err := fmt.Sscanf(after, exportCursor, &page.fileID, &page.offset); err != nil {
			return nil, input.Refuse("after_id", paging.BadCursor)
		}
	}
	if err := page.fill(ctx); err != nil {
		return nil, err
	}
	return &exportv1.ExportPageResponse{
		SectionName: exportedList,
		Rows:        page.rows,
		LastId:      fmt.Sprintf(exportCursor, page.fileID, page.offset),
		Losses:      page.losses,
	}, nil
}

type exportPage struct {
	service     *Service
	workspaceID string
	// fileID and offset are where the next piece starts.
	fileID string
	offset int64

	rows   [][]byte
	bytes  int
	losses []string
}

// fill leaves the page empty only if no piece is left, since that ends the list.
func (p *exportPage) fill(ctx context.Context) error {
	for len(p.rows) == 0 {
		files, err := p.service.DB.PageExportedFiles(ctx, p.workspaceID, p.fileID, p.offset, exportedPageFiles)
		if err != nil {
			return fmt.Errorf("list the files to export: %w", err)
		}
		if len(files) == 0 {
			return nil
		}
		for _, file := range files {
			if err := p.addFile(ctx, file); err != nil {
				return err
			}
			if p.bytes >= exportedPageBytes {
				return nil
			}
		}
	}
	return nil
}

// addFile adds as many of a file's remaining pieces as fit.
func (p *exportPage) addFile(ctx context.Context, file store.TasksFile) error {
	if file.ID != p.fileID {
		p.fileID = file.ID
		p.offset = 0
	}
	for p.offset < file.Size && p.bytes < exportedPageBytes {
		content, err := p.readPiece(ctx, file)
		if err != nil {
			return p.skipIfGone(ctx, file, err)
		}
		p.add(exportedPiece{FileID: file.ID, Offset: p.offset, Content: content})
		p.offset += int64(len(content))
	}
	return nil
}

func (p *exportPage) add(piece exportedPiece) {
	row, _ := json.Marshal(piece) // It is plain data.
	p.rows = append(p.rows, row)
	p.bytes += len(row)
}

func (p *exportPage) readPiece(ctx context.Context, file store.TasksFile) ([]byte, error) {
	piece := make([]byte, min(file.Size-p.offset, exportedPieceBytes))
	content, err := p.service.open(ctx, file, p.offset, int64(len(piece)))
	if err != nil {
		return nil, fmt.Errorf("open file %s: %w", file.ID, err)
	}
	defer content.Close()
	if _, err := io.ReadFull(content, piece); err != nil {
		return nil, fmt.Errorf("read file %s: %w", file.ID, err)
	}
	return piece, nil
}

// skipIfGone passes over a file that has been deleted since it was listed, and marks one whose bytes are lost.
// No later try would bring either back. For any other, it refuses for the store's error.
func (p *exportPage) skipIfGone(ctx context.Context, file store.TasksFile, storeErr error) error {
	anyMember := task.Actor{Kind: task.KindPerson, WorkspaceID: p.workspaceID}
	found, err := p.service.DB.ReadableFiles(ctx, anyMember, []string{file.ID})
	if err != nil {
		return fmt.Errorf("find file %s: %w", file.ID, err)
	}
	if len(found) > 0 {
		if !errors.Is(storeErr, filestore.ErrNoObject) {
			return p.service.refuseForStore(ctx, storeRead, storeErr)
		}
		p.add(exportedPiece{FileID: file.ID, Offset: p.offset, Content: []byte{}, Lost: true})
		p.losses = append(p.losses, "the bytes of file "+file.ID)
	}
	p.offset = file.Size
	return nil
}
