//go:build unix

package worker

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

func runScript(t *testing.T, script string, task client.Task) error {
	t.Helper()
	task.Raw = []byte("{}")
	program := Program{Argv: []string{"sh", "-c", script}, Timeout: time.Hour, Stderr: io.Discard}
	folder, err := newRunFolder(nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, folder.remove()) }()
	_, err = program.run(t.Context(), programInput{Thread: client.Thread{Task: task}}, folder)
	return err
}

func TestWhatACrashTellsTheSender(t *testing.T) {
	t.Parallel()
	const complains = `echo '{}'; echo 'out of memory' >&2; exit 3`
	const overLimit = `echo '{"type":"result","subtype":"success","is_error":true,"result":"Over the limit."}';`
	for name, test := range map[string]struct {
		script    string
		fromGuest bool
		want      string
	}{
		"its complaint":            {script: complains, want: "ended with exit status 3. out of memory"},
		"no complaint for a guest": {script: complains, fromGuest: true, want: "ended with exit status 3."},
		"the end of a long complaint": {
			script: `printf 'a%0500d' 0 >&2; exit 1`,
			want:   "ended with exit status 1. " + strings.Repeat("0", maxCauseBytes),
		},
		"stdout when stderr is blank": {
			script: `echo 'Your usage limit is reached'; echo >&2; exit 1`,
			want:   "ended with exit status 1. Your usage limit is reached",
		},
		"no stdout for a guest": {script: `echo private; exit 1`, fromGuest: true, want: "ended with exit status 1."},
		"whole characters": {
			script: `printf 'é%0499d' 0; exit 1`,
			want:   "ended with exit status 1. " + strings.Repeat("0", maxCauseBytes-1),
		},
		"an envelope's failure before stderr": {
			script: overLimit + `echo 'Reading stdin' >&2; exit 1`,
			want:   "ended with exit status 1. Over the limit. Reading stdin",
		},
		"an envelope's failure with status 0": {script: overLimit, want: "reported an error. Over the limit."},
		"no envelope's failure for a guest":   {script: overLimit, fromGuest: true, want: "reported an error."},

		"endless output": {script: "yes", want: "printed more than 2 MiB."},
	} {
		var task client.Task
		task.Untrusted = test.fromGuest
		err := runScript(t, test.script, task)
		var crash *crashError
		require.ErrorAs(t, err, &crash, name)
		require.Equal(t, "The worker's program "+test.want, crash.reasonFor(task), name)
	}
}

func TestACrashLeavesNoChildRunning(t *testing.T) {
	t.Parallel()
	pipe := filepath.Join(t.TempDir(), "alive")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	ended := make(chan error)
	go func() {
		// The read ends when the child no longer holds the pipe open.
		_, err := os.ReadFile(pipe)
		ended <- err
	}()
	err := runScript(t, "exec 3> '"+pipe+"'; sleep 3600 > /dev/null 2>&1 & exit 75", client.Task{})
	var crash *crashError
	require.ErrorAs(t, err, &crash)
	require.True(t, crash.later)
	require.NoError(t, <-ended)
}
