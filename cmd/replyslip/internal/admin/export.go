package admin

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"google.golang.org/grpc"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
	exportv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/export/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// export is one workspace's data on its way out.
type export struct {
	workspaceID string
	out         *bufio.Writer
	// losses name what the services no longer have.
	losses []string
}

// Export writes the workspace as one JSON object of lists, with a row on each line.
// If some of its data is lost, Export writes all the rest, and then fails.
func (c *Client) Export(ctx context.Context, id string, to io.Writer) error {
	e := &export{workspaceID: id, out: bufio.NewWriter(to)}
	fmt.Fprintf(e.out, `{"format":1,"exported_at":%q`, rpc.FormatTime(time.Now()))
	for _, conn := range []*grpc.ClientConn{c.auth, c.tasks, c.dispatcher} {
		if err := e.writeService(ctx, exportv1.NewExportServiceClient(conn)); err != nil {
			return err
		}
	}
	fmt.Fprintln(e.out, "}")
	if err := e.out.Flush(); err != nil {
		return fmt.Errorf("write the export: %w", err)
	}
	if len(e.losses) > 0 {
		return fmt.Errorf("the export has all but what the relay has lost: %s", strings.Join(e.losses, ", "))
	}
	return nil
}

// writeService writes every section that one service has. They are numbered from 0.
func (e *export) writeService(ctx context.Context, from exportv1.ExportServiceClient) error {
	for section := int32(0); ; section++ {
		found, err := e.writeSection(ctx, from, section)
		if err != nil {
			return err
		}
		if !found {
			return nil
		}
	}
}

// writeSection writes one section as a named list, page by page. It reports whether the section exists.
func (e *export) writeSection(ctx context.Context, from exportv1.ExportServiceClient, section int32) (bool, error) {
	req := &exportv1.ExportPageRequest{WorkspaceId: e.workspaceID, Section: section}
	separator := "\n"
	for {
		page, err := from.ExportPage(ctx, req)
		if err != nil {
			return false, err
		}
		if page.GetSectionName() == "" {
			return false, nil
		}
		if req.GetAfterId() == "" {
			fmt.Fprintf(e.out, ",\n%q:[", page.GetSectionName())
		}
		if len(page.GetRows()) == 0 {
			fmt.Fprint(e.out, "]")
			return true, nil
		}
		for _, row := range page.GetRows() {
			fmt.Fprint(e.out, separator, screen.JSON(row))
			separator = ",\n"
		}
		e.losses = append(e.losses, page.GetLosses()...)
		req.AfterId = page.GetLastId()
	}
}
