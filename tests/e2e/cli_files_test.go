package e2e

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestSendAttachesFilesAndShowSavesThem(t *testing.T) {
	t.Parallel()
	relay, m, _, coder := twoAgentMachine(t)
	m.write("notes.txt", "the request")
	m.write("a, b.txt", "")
	m.run("send", "Coder", "Read", "--attach", "notes.txt", "--attach", "typo").exits(1, `--attach: cannot read "typo"`)
	m.run("send", "Coder", "Read", "--attach", "notes.txt", "--save", "notes.txt").exits(1, "--save: ")
	require.Zero(t, rt.Query[int](relay, "select count(*) from tasks.files"))
	for _, size := range []int{313_000, 5 << 20} {
		long := m.write("long.diff", strings.Repeat("x", size))
		refused := m.run("send", "Coder", "Read", "--description", "@"+long).exits(1, "with --attach PATH")
		require.NotContains(t, refused.stderr, "whose id", "that advice is for a model")
	}

	send := []string{
		"send", "Coder", "Read", "--attach", "notes.txt", "--attach", "a, b.txt",
		"--expect-files", "*.txt", "--idempotency-key", "k",
	}
	sent := m.run(send...).exits(0)
	require.Empty(t, sent.stderr, "a pipe gets no bar")
	id := strings.TrimSpace(sent.stdout)
	m.run("show", id).exits(4, "Files\n  ", " 11 B  notes.txt\n", " 0 B  a, b.txt\n", "Expected files\n  *.txt\n")
	coder.Call("complete_task", JSON{
		"id":     id,
		"result": "ok",
		"files":  []string{coder.NewFile("notes.txt", "the result")},
	}).OK()

	m.run(append(send, "--wait")...).exits(0, "nothing new", "came back: notes.txt", "replyslip show "+id+" --save DIR")
	require.Equal(t, "ok\n", m.run(append(send, "--save", ".")...).exits(0, "saved notes-2.txt (10 B)").stdout)
	require.Equal(t, "the request", m.read("notes.txt"))
	require.Equal(t, "the result", m.read("notes-2.txt"))

	person := m.with("REPLYSLIP_AGENT", "")
	person.run("show", id).exits(0, "Result files\n  ")
	shown := person.run("show", id, "--save", "all", "--json").exits(0).stdout
	require.Equal(t, `["all/notes.txt","all/notes-2.txt","all/a, b.txt"]`, gjson.Get(shown, "saved.#.path").Raw)
	require.Equal(t, "the result", m.read("all/notes.txt"))

	terminal, err := pty.Start(m.command("send", "Coder", "Read", "--as-me", "--attach", "notes.txt"))
	require.NoError(t, err)
	defer terminal.Close()
	printed, _ := io.ReadAll(terminal) // A terminal ends with an error.
	require.Regexp(t, `#\] 100% of 11 B  notes.txt\r +\r\[replyslip\] the sender is you`, string(printed))
}

func TestWorkHandsFilesToItsProgramAndBack(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "jq")
	relay, m, planner, _ := twoAgentMachine(t)
	m.write("secret", "not for the sender")
	id := strings.TrimSpace(m.run("send", "Coder", "Fix",
		"--attach", m.write("in.txt", "quiet"), "--expect-files", "*.diff").exits(0).stdout)
	planner.Call("send_message", JSON{
		"to":      "Coder",
		"task_id": id,
		"body":    "One more",
		"files":   []string{planner.NewFile("in.txt", " please")},
	}).OK()
	const forgetsItsDiffOnce = `
		cat > given.json
		cd "$REPLYSLIP_OUTPUT_DIR"
		mkdir logs; echo same > logs/run.log; ln -s ~/secret link; mkfifo pipe
		if [ "$(jq .try ~/given.json)" = 1 ]; then
			echo draft > draft.txt
		else
			cat "$REPLYSLIP_INPUT_DIR/in.txt" "$REPLYSLIP_INPUT_DIR/in-2.txt" | tr a-z A-Z > fix.diff
		fi
		echo done`
	m.run("work", "--as", "Coder", "--once", "--", "sh", "-ec", forgetsItsDiffOnce).
		exits(0, "try 1 was refused", `not attached: cannot read "link"`, `not attached: "pipe"`, "is done")

	given := gjson.Parse(m.read("given.json"))
	require.Contains(t, given.Get("previous.errors.0").Str, "*.diff")
	require.Equal(t, `["*.diff"]`, given.Get("task.expect_files").Raw)
	require.Equal(t, filepath.Join(given.Get("input_dir").Str, "in-2.txt"), given.Get("input_files.1.path").Str)
	require.NoDirExists(t, filepath.Dir(given.Get("output_dir").Str))
	done := planner.Task(id).Has("task.result_files.#.name", `["fix.diff","run.log"]`)
	require.Equal(t, "QUIET PLEASE", planner.Download(done.At("task.result_files.0.id")).Text)
	require.Equal(t, 1, rt.Query[int](relay, "select count(*) from tasks.files where name = 'run.log'"))

	id = strings.TrimSpace(m.run("send", "Coder", "Fix", "--expect-files", "*.diff").exits(0).stdout)
	m.run("work", "--as", "Coder", "--once", "--", "echo", "done").exits(0)
	m.run("show", id).exits(2, "No answer was accepted in 3 tries")
}

// The file goes from the sender's disk to the worker's and back, so each program moves it in both directions.
func TestA100MBFileTakesLittleMemoryInAnyProcess(t *testing.T) {
	t.Parallel()
	_, err := os.Stat("/proc/self/status")
	rt.Needs(t, err == nil, "Linux's /proc")
	output := &proc.Transcript{}
	fleet, err := proc.StartFleet(filepath.Dir(rt.Binary(t, "replyslip")), t.TempDir(), rt.Defaults(t), output)
	defer fleet.Stop()
	require.NoError(t, err)
	relay := rt.At(t, fleet.URL, output)
	sender, recipient := signedInMachine(t, relay), signedInMachine(t, relay)
	sender.run("agent", "add", "Planner").exits(0)
	recipient.run("agent", "add", "Coder").exits(0)
	const keepsAndReturnsIt = `cp "$REPLYSLIP_INPUT_DIR"/* .; mv "$REPLYSLIP_INPUT_DIR"/* "$REPLYSLIP_OUTPUT_DIR"
		printf 'x%0200000d' 0`
	processes := map[string]*proc.Process{"work": recipient.start("work", "--", "sh", "-ec", keepsAndReturnsIt)}
	for i, name := range proc.Services {
		processes[name] = fleet.Processes[i]
	}

	before := map[string]int{"send": sendAndSave(t, sender, "small", 1000)}
	for name, process := range processes {
		before[name] = memoryOf(t, process.PID(), "VmRSS")
	}
	peaks := map[string]int{"send": sendAndSave(t, sender, "large", 100_000_000)}
	for name, process := range processes {
		peaks[name] = memoryOf(t, process.PID(), "VmHWM")
	}

	want := sha256Of(t, sender.path("large"))
	require.Equal(t, want, sha256Of(t, recipient.path("large")))
	require.Equal(t, want, sha256Of(t, sender.path("back/large")))
	for name, peak := range peaks {
		t.Logf("%s: %.1f MB before, %.1f MB at its peak", name, float64(before[name])/1e6, float64(peak)/1e6)
		assert.LessOrEqual(t, peak-before[name], 50_000_000, name)
	}
}

// sendAndSave sends Coder a file of random bytes, and saves what comes back. It returns the command's peak memory.
// The answer must be more than a pipe holds: that keeps the command alive to be measured.
func sendAndSave(t *testing.T, m machine, name string, size int64) (peakBytes int) {
	t.Helper()
	file, err := os.Create(m.path(name))
	require.NoError(t, err)
	defer file.Close()
	_, err = io.CopyN(file, rand.Reader, size)
	require.NoError(t, err)

	cmd := m.command("send", "Coder", "Return it", "--attach", name, "--save", "back", "--timeout", "5m")
	log := &proc.Transcript{}
	cmd.Stderr = log
	answer, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	// The command prints its answer once it has saved the files.
	_, err = answer.Read(make([]byte, 1))
	require.NoError(t, err, log.String())
	peakBytes = memoryOf(t, cmd.Process.Pid, "VmHWM")
	_, err = io.Copy(io.Discard, answer)
	require.NoError(t, err)
	require.NoError(t, cmd.Wait(), log.String())
	return peakBytes
}

// memoryOf returns one figure of a process's status, in bytes.
func memoryOf(t *testing.T, pid int, figure string) int {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(t, err)
	match := regexp.MustCompile(figure + `:\s*(\d+) kB`).FindSubmatch(status)
	require.NotNil(t, match, "the process has ended")
	kibibytes, err := strconv.Atoi(string(match[1]))
	require.NoError(t, err)
	return kibibytes << 10
}

func sha256Of(t *testing.T, path string) []byte {
	t.Helper()
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	require.NoError(t, err)
	return hash.Sum(nil)
}
