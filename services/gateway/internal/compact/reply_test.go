package compact

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

func trimmed(t *testing.T, op *operation.Operation, arguments string, reply any) *Reply {
	t.Helper()
	call, err := Read(op, []byte(arguments))
	require.NoError(t, err)
	shown, err := call.Trim(reply, nil)
	require.NoError(t, err)
	return shown
}

func TestArgumentsBecomeThoseOfTheOperation(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		op         *operation.Operation
		sent, want string
	}{
		{operation.CreateTask.Operation, `{"input_json":" [null] ","offer":null,"x":1}`, `{"input":[null],"x":1}`},
		{operation.CreateTask.Operation, `{"input_json":"","input":1,"template":""}`, `{"input":1}`},
		{operation.CreateTask.Operation, `"{\"input_json\":\"7\"}"`, `{"input":7}`},
		{operation.CompleteTask.Operation, `{"result":null,"result_json":null}`, `{"result":null}`},
		{operation.Wait.Operation, `{"page_bytes":"2000000"}`, `{"page_bytes":24576}`},
		{operation.Wait.Operation, `{"page_bytes":2000}`, `{"page_bytes":2000}`},
		{operation.ReadFile.Operation, `{"max_bytes":1e6,"part":"text"}`, `{"max_bytes":16384}`},
	} {
		call, err := Read(c.op, []byte(c.sent))
		require.NoError(t, err)
		require.JSONEq(t, c.want, string(call.Arguments), c.sent)
	}
	for sent, cause := range map[string]string{
		`{"input_json":"1,\"to\":\"x\""}`: "must be JSON text",
		`{"input_json":"1","input":2}`:    "send only one",
		`{"to":"a","to":"b"}`:             "given twice",
	} {
		_, err := Read(operation.CreateTask.Operation, []byte(sent))
		require.ErrorContains(t, err, cause)
	}
}

func TestEveryPartOfAGuestsTaskIsMarkedUntrusted(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 30_000)
	task := view.TaskOf(&tasksv1.Task{Id: "t", Description: long, Result: []byte(`"` + long + long + `"`)})
	task.Untrusted = true
	read := operation.ReadTaskReply{TaskWithThread: view.TaskWithThread{
		Task:     task,
		Messages: slices.Repeat([]view.Message{{ID: "m", Body: long[:300]}}, 100),
	}}
	for _, part := range []string{"", "task.result", "task.description@24000", "messages", "task.result@-1", "none"} {
		text := trimmed(t, operation.GetTask.Operation, `{"id":"t","part":"`+part+`"}`, read).Text()
		require.LessOrEqual(t, len(text), MaxReplyBytes, part)
		require.Contains(t, text, `"untrusted":true`, part)
		require.True(t, json.Valid([]byte(text)), part)
	}
}

func TestALargeImageComesOnlyWhenItIsAskedFor(t *testing.T) {
	t.Parallel()
	op := operation.ReadFile.Operation
	large := make([]byte, 30_000)
	plain := trimmed(t, op, `{"id":"f"}`, operation.ReadFileReply{})
	require.True(t, plain.AdmitImage(large[:1000]))
	require.False(t, plain.AdmitImage(large))
	require.Contains(t, plain.Text(), `"rest":[{"tool":"read_file","arguments":{"id":"f","part":"image"}}]`)
	require.True(t, trimmed(t, op, `{"id":"f","part":"image"}`, operation.ReadFileReply{}).AdmitImage(large))
}

func TestARefusalIsCutToItsStart(t *testing.T) {
	t.Parallel()
	require.JSONEq(t, `{"error":"e"}`, Refusal(`{"error":"e","details":null}`))
	problems := strings.Repeat(`{"allowed":null},`, 10_000) + "{}"
	message := strings.Repeat("語", 20_000)
	text := Refusal(`{"error":"e","message":"` + message + `","details":{"all":[` + problems + `]}}`)
	require.LessOrEqual(t, len(text), MaxReplyBytes)
	for _, kept := range []string{`"error":"e"`, "語…", `[{"allowed":null},`, "cut short"} {
		require.Contains(t, text, kept)
	}
}
