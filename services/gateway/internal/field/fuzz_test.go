package field

import (
	"encoding/json"
	"errors"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

var fuzzedInputs = []Input{
	Text("to"), Boolean("assert_formats"), Integer("wait_seconds"), AnyJSON("input"), TextList("files"),
}

// plainArguments is fuzzedInputs for encoding/json.
type plainArguments struct {
	to            string
	assertFormats bool
	waitSeconds   float64
	input         json.RawMessage
	files         []string
}

// readPlainly matches names exactly, which decoding into a struct would not.
func readPlainly(t *testing.T, text []byte) (read plainArguments) {
	t.Helper()
	var given map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(text, &given))
	targets := map[string]any{"to": &read.to, "assert_formats": &read.assertFormats, "files": &read.files}
	for name, target := range targets {
		if given[name] != nil {
			require.NoError(t, json.Unmarshal(given[name], target))
		}
	}
	read.input = given["input"]
	var seconds json.Number
	if given["wait_seconds"] != nil {
		require.NoError(t, json.Unmarshal(given["wait_seconds"], &seconds))
	}
	read.waitSeconds, _ = seconds.Float64()
	return read
}

func addArguments(f *testing.F) {
	f.Helper()
	for _, text := range []string{
		`{"to": "Coder", "assert_formats": true, "wait_seconds": 5.0, "input": {"a": [1.50]}, "files": ["a", "b"]}`,
		`{"\u0074o": "\ud83d", "To": 1, "wait_seconds": -1e400, "input": null, "files": [null]}`,
		`{"to": 7, "assert_formats": "True", "wait_seconds": " 5", "files": "[1, \"a\"]"}`,
		`{"to": null, "assert_formats": "", "wait_seconds": {}, "not_before": "2030-01-02 03:04 UTC"}`,
		`"{\"to\": \"A\"}"`, `{"to": "A", "to": "B"}`, `{"to": "A",}`, `[]`, ``, "{\"to\": \"\xe9\\u0000\"}",
	} {
		f.Add([]byte(text))
	}
}

func requireRefusal(t *testing.T, err error) {
	t.Helper()
	refusal, isRefusal := errors.AsType[*fault.Error](err)
	require.True(t, isRefusal && refusal.Kind == fault.Invalid, err)
	require.True(t, utf8.ValidString(refusal.Message))
}

func FuzzArgumentsAreReadAsEncodingJSONWould(f *testing.F) {
	addArguments(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		req := &tasksv1.CreateTaskRequest{}
		if err := Decode(t.Context(), req, text, fuzzedInputs); err != nil {
			requireRefusal(t, err)
			return
		}
		want := readPlainly(t, text)
		require.Equal(t, want.to, req.GetTo())
		require.Equal(t, want.assertFormats, req.GetAssertFormats())
		require.Equal(t, int32(min(max(want.waitSeconds, -1<<31), 1<<31-1)), req.GetWaitSeconds())
		require.Equal(t, string(want.input), string(req.GetInput()))
		require.Equal(t, append([]string{}, want.files...), append([]string{}, req.GetFiles()...))

		lenient := &tasksv1.CreateTaskRequest{}
		require.NoError(t, DecodeLeniently(t.Context(), lenient, text, fuzzedInputs))
		require.True(t, proto.Equal(req, lenient), "leniency changes only what would be refused")
	})
}

func FuzzWhatIsReadLenientlyCouldHaveBeenSentStrictly(f *testing.F) {
	addArguments(f)
	inputs := append([]Input{Time("not_before"), Schema("result_schema")}, fuzzedInputs...)
	f.Fuzz(func(t *testing.T, text []byte) {
		req := &tasksv1.CreateTaskRequest{}
		if err := DecodeLeniently(t.Context(), req, text, inputs); err != nil {
			requireRefusal(t, err)
			return
		}
		_, err := proto.Marshal(req)
		require.NoError(t, err)
		again := &tasksv1.CreateTaskRequest{}
		require.NoError(t, Decode(t.Context(), again, Encode(req, inputs), inputs))
		require.True(t, proto.Equal(req, again), "%v became %v", req, again)
	})
}
