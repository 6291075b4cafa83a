package api

import (
	"context"
	"slices"
	"strconv"
	"strings"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// checkFileIDs returns the ids of a step's files, without blanks and repeats.
func checkFileIDs(check *input.Check, given []string) []string {
	check.Count("files", len(given), task.MaxFiles)
	var fileIDs []string
	for i, text := range given[:min(len(given), task.MaxFiles)] {
		text = strings.TrimSpace(text)
		id, isID := ids.Parse(text)
		if !isID && text != "" {
			check.Add("files."+strconv.Itoa(i), "must be the id that put_file or an upload gave, and no name or path")
		}
		if isID && !slices.Contains(fileIDs, id) {
			fileIDs = append(fileIDs, id)
		}
	}
	return fileIDs
}

// findFiles returns a step's files in the order given. It refuses unless the caller can read them all.
func (s *Server) findFiles(ctx context.Context, fileIDs []string) ([]task.File, error) {
	if len(fileIDs) == 0 {
		return nil, nil
	}
	caller := actorOf(ctx)
	readable, err := s.writer.Store.ReadableFiles(ctx, caller, fileIDs)
	if err != nil {
		return nil, err
	}
	var files []task.File
	for _, id := range fileIDs {
		found := slices.IndexFunc(readable, func(row store.TasksFile) bool { return row.ID == id })
		if found < 0 {
			return nil, task.UnknownFile(id)
		}
		files = append(files, readable[found].AttachedBy(caller.WorkspaceID))
	}
	return files, nil
}

// ShowFiles shows files to the workspace that has attached them.
func ShowFiles(files []task.File) []*tasksv1.File { return fileProtos(files, false) }

// fileProtos returns nil for a step without files. byOtherSide says that another workspace than the viewer's has
// taken the step.
func fileProtos(files []task.File, byOtherSide bool) []*tasksv1.File {
	var shown []*tasksv1.File
	for _, file := range files {
		shown = append(shown, &tasksv1.File{
			Id:        file.ID,
			Name:      file.Name,
			Size:      file.Size,
			Sha256:    file.SHA256,
			MediaType: file.MediaType,
			IsText:    file.IsText,
			Untrusted: byOtherSide || file.Foreign,
		})
	}
	return shown
}
