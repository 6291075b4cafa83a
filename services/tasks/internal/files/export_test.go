package files

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/transfer"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

func TestAnExportHasEveryByteOfItsWorkspacesFilesInOrder(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	large := make([]byte, exportedPageBytes+1)
	_, _ = rand.Read(large) // It never fails.
	want := map[string]string{}
	for _, content := range []string{"first", string(large), "\x00last"} {
		want[s.add(content)] = content
	}
	s.add("")
	_, err := transfer.Upload(s.as(s.abroad), s.client, named(), strings.NewReader("foreign"))
	require.NoError(t, err)

	got := map[string]string{}
	for after := ""; ; {
		page, err := s.service.ExportPage(t.Context(), s.home.GetWorkspaceId(), after)
		require.NoError(t, err)
		if len(page.GetRows()) == 0 {
			break
		}
		for _, row := range page.GetRows() {
			var piece exportedPiece
			require.NoError(t, json.Unmarshal(row, &piece))
			require.EqualValues(t, len(got[piece.FileID]), piece.Offset)
			got[piece.FileID] += string(piece.Content)
		}
		after = page.GetLastId()
	}
	require.True(t, maps.Equal(want, got), "the export's bytes differ")
}

func TestAnExportMarksLostBytesAndSkipsADeletedFile(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	id := s.add("lost")
	workspaceID := s.home.GetWorkspaceId()
	listed, err := s.Store.PageExportedFiles(t.Context(), workspaceID, ids.Nil, 0, 1)
	require.NoError(t, err)
	require.NoError(t, s.store.Delete(t.Context(), listed[0].StoreKey))

	marked, err := s.service.ExportPage(t.Context(), workspaceID, "")
	require.NoError(t, err)
	require.Len(t, marked.GetRows(), 1)
	require.JSONEq(t, `{"file_id": "`+id+`", "offset": 0, "base64": "", "lost": true}`, string(marked.GetRows()[0]))
	next, err := s.service.ExportPage(t.Context(), workspaceID, marked.GetLastId())
	require.NoError(t, err)
	require.Empty(t, next.GetRows())

	s.Exec("update tasks.files set state = 'discarded'")
	page := &exportPage{service: s.service, workspaceID: workspaceID}
	require.NoError(t, page.addFile(t.Context(), listed[0]))
	require.Empty(t, page.rows)
}

func TestAnExportFailsIfAFilesStoreCannotBeAsked(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.add("elsewhere")
	s.Exec("update tasks.files set store = 's3://another'")

	_, err := s.service.ExportPage(t.Context(), s.home.GetWorkspaceId(), "")
	require.Equal(t, "unavailable", tasktest.Code(err))
}
