package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/safefile"
	"github.com/replyslip-go/replyslip/pkg/pause"
)

// A program leaves its question and its progress as files in its run's folder, and the worker passes them on.
// So the program needs no key, no lease and no network, and can speak of no task but its own.

const (
	runDirVariable = "REPLYSLIP_RUN_DIR"
	// maxMailBytes is above the relay's limits on a question and a note.
	maxMailBytes = 256 << 10
	// progressInterval paces a program that reports in a tight loop.
	progressInterval = time.Second
	// lastProgressTimeout is short because the answer waits behind that note.
	lastProgressTimeout = 5 * time.Second
)

// progressNote is the content of the file progressName.
type progressNote struct {
	Note    string `json:"note"`
	Percent *int   `json:"percent,omitempty"`
}

// progressFunc tells the relay how far a task has come.
type progressFunc func(ctx context.Context, note string, percent *int) error

// LeaveQuestion is for a program that a worker runs. The worker asks the question when the program has ended.
func LeaveQuestion(question string) error { return leave(questionName, []byte(question)) }

// LeaveProgress is for a program that a worker runs. The worker reports the latest note. percent may be nil.
func LeaveProgress(note string, percent *int) error {
	content, err := json.Marshal(progressNote{Note: note, Percent: percent})
	if err != nil {
		return fmt.Errorf("encode the note: %w", err)
	}
	return leave(progressName, content)
}

func leave(name string, content []byte) error {
	dir := os.Getenv(runDirVariable)
	if dir == "" {
		return errors.New("this works only inside a program that replyslip work runs, which sets " + runDirVariable)
	}
	err := safefile.Write(filepath.Join(dir, name), content, 0o600)
	if errors.Is(err, os.ErrNotExist) {
		return errors.New("the run that started this program has ended, so it has no task")
	}
	return err
}

// readMail returns what the program has left under this name, or nil.
func (f runFolder) readMail(name string) []byte {
	info, err := f.root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxMailBytes {
		return nil
	}
	content, _ := f.root.ReadFile(name) // A file that cannot be read says nothing.
	return content
}

// forwardProgress reports the notes that the program leaves, until the returned function has reported the last.
func (w *Worker) forwardProgress(ctx context.Context, taskID string, folder runFolder, report progressFunc) func() {
	var reported []byte
	forward := func(ctx context.Context) {
		content := folder.readMail(progressName)
		var left progressNote
		if bytes.Equal(content, reported) || json.Unmarshal(content, &left) != nil {
			return
		}
		err := report(ctx, left.Note, left.Percent)
		if client.IsTemporary(err) || ctx.Err() != nil {
			return
		}
		reported = content
		if err != nil {
			w.Logf("task %s: its progress was not reported: %v", taskID, err)
		}
	}

	running, stop := context.WithCancel(ctx)
	var forwarding sync.WaitGroup
	forwarding.Go(func() {
		for pause.For(running, progressInterval) == nil {
			forward(running)
		}
	})
	return func() {
		stop()
		forwarding.Wait()
		last, cancel := context.WithTimeout(ctx, lastProgressTimeout)
		defer cancel()
		forward(last)
	}
}
