// Package export serves one schema's part of a workspace's export.
package export

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	exportv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/export/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
)

const (
	maxRows  = 200
	maxBytes = 8 << 20
)

// Section is one list in the export.
type Section struct {
	Name string
	// Select names the columns to export, among them a uuid called id. $1 is the workspace's id.
	Select string
	// Pages takes the place of Select for a list that no query can give.
	Pages Pager
}

// Pager gives the pages of one list. after is the last page's LastId, or empty.
type Pager interface {
	ExportPage(ctx context.Context, workspaceID, after string) (*exportv1.ExportPageResponse, error)
}

// Server implements ExportService.
type Server struct {
	exportv1.UnimplementedExportServiceServer
	Pool     *pgxpool.Pool
	Sections []Section
}

// ExportPage returns the next rows of one section. Past the last section it returns a page without a name.
func (s *Server) ExportPage(
	ctx context.Context, req *exportv1.ExportPageRequest,
) (*exportv1.ExportPageResponse, error) {
	if req.GetSection() < 0 || int(req.GetSection()) >= len(s.Sections) {
		return &exportv1.ExportPageResponse{}, nil
	}
	section := s.Sections[req.GetSection()]
	if section.Pages != nil {
		//nolint:wrapcheck // The pager names the step that failed.
		return section.Pages.ExportPage(ctx, req.GetWorkspaceId(), req.GetAfterId())
	}
	// row_to_json, unlike to_jsonb, copies callers' JSON as it is.
	sql := "select id, row_to_json(exported) from (" + section.Select + ") exported where id > $2 order by id limit $3"
	afterID := cmp.Or(req.GetAfterId(), ids.Nil)
	rows, err := s.Pool.Query(ctx, sql, req.GetWorkspaceId(), afterID, maxRows)
	if err != nil {
		return nil, fmt.Errorf("export %s: %w", section.Name, err)
	}
	defer rows.Close()

	page := &exportv1.ExportPageResponse{SectionName: section.Name}
	size := 0
	for size < maxBytes && rows.Next() {
		var row []byte
		if err := rows.Scan(&page.LastId, &row); err != nil {
			return nil, fmt.Errorf("export a row of %s: %w", section.Name, err)
		}
		page.Rows = append(page.Rows, row)
		size += len(row)
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("export %s: %w", section.Name, err)
	}
	return page, nil
}
