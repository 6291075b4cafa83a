package store

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// ReadableFiles returns those of the files that are ready and that the reader may read, in no order.
func (q *Queries) ReadableFiles(ctx context.Context, reader task.Actor, fileIDs []string) ([]TasksFile, error) {
	rows, err := q.ListReadableFiles(ctx, ListReadableFilesParams{
		Ids:         fileIDs,
		WorkspaceID: reader.WorkspaceID,
		ReaderID:    OrNull(reader.ID),
		IsPerson:    reader.Kind == task.KindPerson,
		Pools:       reader.Pools,
		AcceptsFrom: reader.AcceptsFrom,
	})
	if err != nil {
		return nil, fmt.Errorf("read %d files: %w", len(fileIDs), err)
	}
	return rows, nil
}

// AttachedBy returns the file as a step of that workspace lists it.
func (row *TasksFile) AttachedBy(workspaceID string) task.File {
	return task.File{
		ID:        row.ID,
		Name:      row.Name,
		Size:      row.Size,
		SHA256:    row.Sha256,
		MediaType: row.MediaType,
		IsText:    row.IsText,
		Foreign:   row.WorkspaceID != workspaceID,
	}
}

// EncodeFiles returns a step's files as its row stores them, which is null for none.
func EncodeFiles(files []task.File) []byte {
	if len(files) == 0 {
		return nil
	}
	column, _ := json.Marshal(files) // Plain data cannot fail to encode.
	return column
}

func decodeFiles(column []byte) []task.File {
	if column == nil {
		return nil
	}
	var files []task.File
	_ = json.Unmarshal(column, &files) // The column holds only what was encoded from this type.
	return files
}
