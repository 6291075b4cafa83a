//go:build unix

package worker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

var notes = api.File{ID: "n", Name: "notes.txt", Size: 5, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("notes")))}

// startFileRelay serves notes, and gives an upload its content for an id.
func startFileRelay(t *testing.T) *client.Client {
	t.Helper()
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/files/n/content", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "notes")
	})
	routes.HandleFunc("POST /api/v1/files", func(w http.ResponseWriter, r *http.Request) {
		content, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"file":{"id":%q,"sha256":"%x"}}`, content, sha256.Sum256(content))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return &client.Client{Origin: server.URL, Transport: server.Client().Transport}
}

// plainJob repeats no call, and drops each report.
type plainJob struct{}

func (plainJob) Retry(_ context.Context, call func() error) error { return call() }
func (plainJob) Report(context.Context, string, *int) error       { return nil }

// tryScript makes one try at a task that has this file.
func tryScript(t *testing.T, file api.File, script string) (product, error) {
	t.Helper()
	worker := &Worker{
		Relay:   startFileRelay(t),
		Program: Program{Argv: []string{"sh", "-ec", script}, Timeout: time.Hour, Stderr: io.Discard},
		Logf:    t.Logf,
	}
	task := client.Task{Task: api.Task{Files: []api.File{file}}, Raw: []byte("{}")}
	given := programInput{Thread: client.Thread{Task: task}}
	return worker.tryOnce(t.Context(), plainJob{}, given, &attachment.Uploader{Relay: worker.Relay})
}

func TestFilesComeAndGo(t *testing.T) {
	t.Parallel()
	made, err := tryScript(t, notes, `tr a-z A-Z < "$REPLYSLIP_INPUT_DIR/notes.txt" > "$REPLYSLIP_OUTPUT_DIR/loud.txt"`)
	require.NoError(t, err)
	require.Equal(t, product{fileIDs: []string{"NOTES"}}, made)
}

func TestAFileThatCannotBeFetchedFailsItsTask(t *testing.T) {
	t.Parallel()
	_, err := tryScript(t, api.File{ID: "gone", Name: "gone.txt", Size: 1}, "true")
	var crash *crashError
	require.ErrorAs(t, err, &crash)
	require.Contains(t, crash.Error(), "could not fetch the task's files. save gone.txt")
}

func TestAnOutputFolderThatHasBecomeALinkIsNotFollowed(t *testing.T) {
	t.Parallel()
	made, err := tryScript(t, notes, `rmdir "$REPLYSLIP_OUTPUT_DIR"; ln -s input "$REPLYSLIP_OUTPUT_DIR"`)
	require.NoError(t, err)
	require.Equal(t, product{fileProblem: "output_dir is no longer a folder"}, made)
}

func TestARunsFolderIsPrivateAndGoesWhateverIsInIt(t *testing.T) {
	t.Parallel()
	folder, err := newRunFolder([]byte("{}"))
	require.NoError(t, err)
	info, err := os.Stat(folder.path("."))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	outside := t.TempDir()
	require.NoError(t, os.Symlink(outside, folder.path("output/link")))
	require.NoError(t, os.Chmod(folder.path(outputName), 0o500))

	require.NoError(t, folder.remove())
	require.NoDirExists(t, folder.path("."))
	require.DirExists(t, outside)
}

func TestAQuestionCountsHoweverTheProgramEnds(t *testing.T) {
	t.Parallel()
	for _, ending := range []string{"echo answer", "exit 1"} {
		_, err := tryScript(t, notes, `printf 'Which?' > "$REPLYSLIP_RUN_DIR/question"; `+ending)
		require.Equal(t, &public.AskError{Question: "Which?"}, err)
	}
}

func TestOnlyAPlainFileIsAQuestion(t *testing.T) {
	t.Parallel()
	for _, leave := range []string{"mkfifo question", "ln -s schema.json question", "seq 99999 > question"} {
		made, err := tryScript(t, notes, `cd "$REPLYSLIP_RUN_DIR"; `+leave+"; echo answer")
		require.NoError(t, err, leave)
		require.Equal(t, "answer\n", made.output)
	}
}
