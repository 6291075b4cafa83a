package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

var goBlock = regexp.MustCompile("(?s)```go\n(.*?)```")

func TestTheGoGuideAsWritten(t *testing.T) {
	t.Parallel()
	page := readGuide(t, "go-client.md")
	programs := goBlock.FindAllStringSubmatch(page, -1)
	require.Len(t, programs, 2)
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	run := func(source, agent string) *proc.Process {
		settings := map[string]string{"REPLYSLIP_URL": relay.URL, "REPLYSLIP_API_KEY": owner.Agent(agent).Key}
		return start(t, proc.Command(t.TempDir(), settings, buildGoProgram(t, source)))
	}

	counter := run(programs[0][1], "Counter")
	writer := run(programs[1][1], "Writer")

	require.Zero(t, writer.Wait(), writer.Output.String())
	require.Equal(t, shownOutput.FindStringSubmatch(page)[1], writer.Output.String())
	require.Zero(t, counter.Signal(syscall.SIGTERM), counter.Output.String())
}

// buildGoProgram compiles one file against this checkout's modules, and returns the program's path.
func buildGoProgram(t *testing.T, source string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	require.NoError(t, os.WriteFile(program+".go", []byte(source), 0o600))
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, program+".go")
	build.Dir = proc.Root()
	output, err := build.CombinedOutput()
	require.NoError(t, err, string(output))
	return program
}

func goClientOf(t *testing.T, relay *rt.Relay, agent rt.Agent, transport http.RoundTripper) *client.Client {
	t.Helper()
	made, err := client.New(client.Config{URL: relay.URL, Key: agent.Key, Transport: transport})
	require.NoError(t, err)
	return made
}

// losesFirstReply lets the relay act on the first request, and then drops its reply.
type losesFirstReply struct{ hasLost atomic.Bool }

func (l *losesFirstReply) RoundTrip(req *http.Request) (*http.Response, error) {
	res, err := http.DefaultTransport.RoundTrip(req)
	if err != nil || l.hasLost.Swap(true) {
		return res, err
	}
	_ = res.Body.Close()
	return nil, errors.New("connection reset")
}

func TestTheGoClientSendsOnceThoughItsReplyIsLost(t *testing.T) {
	t.Parallel()
	relay, _, planner, _ := pair(t)
	sender := goClientOf(t, relay, planner, &losesFirstReply{})
	notBefore := time.Now().Add(time.Hour).Truncate(time.Second)

	task, err := sender.Send(t.Context(), client.Request{
		To:           "Coder",
		Title:        "Later",
		Description:  "Do it later.",
		ResultSchema: json.RawMessage(anyObject),
		Deadline:     3 * time.Hour,
		RemindAfter:  2 * time.Hour,
		MaxAttempts:  3,
		RetryDelay:   1500 * time.Millisecond,
		Priority:     "high",
		NotBefore:    notBefore,
	})

	require.NoError(t, err)
	require.Equal(t, 1, rt.Query[int](relay, "select count(*) from tasks.tasks"))
	require.Equal(t, []any{3, 2, "high"}, []any{task.MaxAttempts, task.RetryDelaySeconds, task.Priority})
	require.True(t, notBefore.Equal(task.NotBefore), task.NotBefore)

	require.NoError(t, sender.Cancel(t.Context(), task.ID, "No need."))
	_, err = client.Await[any](t.Context(), sender, task.ID)
	var failed *client.TaskFailedError
	require.ErrorAs(t, err, &failed)
	require.Equal(t, "cancelled", failed.Task.FailCode)
}

func TestAGoWorkersOutcomesReachAGoSender(t *testing.T) {
	t.Parallel()
	relay, _, planner, coder := pair(t)
	sender := goClientOf(t, relay, planner, nil)
	recipient := goClientOf(t, relay, coder, nil)
	echo := func(ctx context.Context, job *client.Job, input map[string]json.RawMessage) (json.RawMessage, error) {
		if input == nil {
			return nil, errors.New("a secret path")
		}
		file, err := recipient.Upload(ctx, "notes.txt", strings.NewReader("notes"), 5)
		job.ResultFiles = []string{file.ID}
		return input["result"], errors.Join(err, job.Report(ctx, "Nearly.", new(90)))
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- (&client.Worker{Client: recipient, Handle: client.Typed(echo)}).Run(ctx) }()
	with := func(input any) client.Request {
		return client.Request{To: "Coder", Title: "Echo", Description: "Return the input's result.", Input: input}
	}
	type answer struct {
		N     int64           `json:"n"`
		Bytes []byte          `json:"bytes"`
		Rest  json.RawMessage `json:"rest"`
		At    time.Time       `json:"at"`
	}

	exact := answer{N: 1<<53 + 1, Bytes: []byte{0}, Rest: []byte(`{"b":1.0,"a":"<"}`), At: time.Unix(1, 0).UTC()}
	result, err := client.SendAndWait[answer](ctx, sender, with(JSON{"result": exact}))
	require.NoError(t, err)
	require.Equal(t, exact, result.Value)
	var notes strings.Builder
	require.NoError(t, sender.Download(ctx, result.Task.ResultFiles[0], &notes))
	require.Equal(t, "notes", notes.String())

	for _, value := range []any{nil, "7", "", false} {
		anything, err := client.SendAndWait[any](ctx, sender, with(JSON{"result": value}))
		require.NoError(t, err)
		require.Equal(t, value, anything.Value)
	}

	for reason, input := range map[string]any{
		"result was refused":           JSON{"result": JSON{"n": "one"}},
		"cannot read the task's input": []int{1},
		"an error, which is in its":    nil,
	} {
		_, err := client.SendAndWait[answer](ctx, sender, with(input))
		var failed *client.TaskFailedError
		require.ErrorAs(t, err, &failed, reason)
		require.Contains(t, failed.Task.FailReason, reason)
		require.NotContains(t, err.Error(), "secret")
	}

	_, err = client.SendAndWait[answer](ctx, sender, client.Request{To: "Nobody", Title: "Echo", Description: "Echo."})
	require.True(t, client.HasCode(err, "agent_not_found"), err)
	stop()
	require.NoError(t, <-ended)
}
