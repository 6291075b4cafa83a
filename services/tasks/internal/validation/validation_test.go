package validation

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
	"github.com/replyslip-go/replyslip/services/tasks/internal/schema"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

func newValidator() Validator {
	memory := jsonvalue.NewMemory(64 << 20)
	return Validator{Schemas: schema.NewChecker(memory), Memory: memory}
}

// storedOrCode returns the text that would be stored, or the code of the refusal.
func storedOrCode(stored []byte, err error) string {
	if refusal, refused := errors.AsType[*fault.Error](err); refused {
		return refusal.Code
	}
	return string(stored)
}

func TestASchemaMayComeInsideAString(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`{ "type": "object" }`:      `{"type":"object"}`,
		`" {\"type\": \"object\"}"`: `{"type":"object"}`,
		`"{\"type\": "`:             "invalid_result_schema",
		`{"type":"thing"}`:          "invalid_result_schema",
		`null`:                      "validation_error",
	} {
		require.Equal(t, want, storedOrCode(newValidator().Schema(t.Context(), "payer", []byte(text), false)), text)
	}
}

func TestAStringIsReadAsJSONOnlyIfItDoesNotMatch(t *testing.T) {
	t.Parallel()
	const quoted = `"{\"n\": 1}"`
	cases := []struct {
		schema string
		exact  bool
		want   string
	}{
		{schema: `{"type":"object"}`, want: `{"n":1}`},
		{schema: `{}`, want: quoted},
		{schema: `{"type":"object"}`, exact: true, want: "result_schema_mismatch"},
		{schema: `{"type":"array"}`, want: "result_schema_mismatch"},
	}
	for _, c := range cases {
		asked := &task.Task{Request: task.Request{ResultSchema: []byte(c.schema)}}
		sent := Argument{Name: "result", JSON: []byte(quoted), Exact: c.exact}
		require.Equal(t, c.want, storedOrCode(newValidator().Result(t.Context(), asked, sent)), c)
	}
}

func TestAMismatchIsAboutWhatTheSenderMeant(t *testing.T) {
	t.Parallel()
	for resultSchema, keyword := range map[string]string{
		`{"type":"object","required":["a"]}`: "required",
		`{"type":"string","maxLength":1}`:    "maxLength",
	} {
		asked := &task.Task{Request: task.Request{ResultSchema: []byte(resultSchema)}}
		_, err := newValidator().Result(t.Context(), asked, Argument{Name: "result", JSON: []byte(`"{}"`)})
		refusal, _ := errors.AsType[*fault.Error](err)
		var violations Violations
		require.NoError(t, json.Unmarshal(refusal.Details, &violations))
		require.Equal(t, keyword, violations.Errors[0].Keyword)
	}
}

func TestAnInputThatIsLeftOutIsJudgedAsNull(t *testing.T) {
	t.Parallel()
	validator := newValidator()
	stored, err := validator.Input(t.Context(), "payer", []byte(`{"type":["object","null"]}`), nil)
	require.NoError(t, err)
	require.Nil(t, stored)
	require.Equal(t, "input_schema_mismatch",
		storedOrCode(validator.Input(t.Context(), "payer", []byte(`{"type":"object"}`), nil)))
}

func TestATaskOfTheFirstReleaseKeepsItsReading(t *testing.T) {
	t.Parallel()
	cases := []struct {
		schema      string
		plainDraft7 bool
		want        string
	}{
		{schema: `{"prefixItems":[false]}`, want: "result_schema_mismatch"},
		{schema: `{"prefixItems":[false]}`, plainDraft7: true, want: `[1]`},
		// The release copies an offer's schema unread, even one that only a later release could have saved.
		{schema: `{"type":"ARRAY"}`, plainDraft7: true, want: `[1]`},
		{schema: `{"type":"STRING"}`, plainDraft7: true, want: "result_schema_mismatch"},
	}
	for _, c := range cases {
		asked := &task.Task{Request: task.Request{ResultSchema: []byte(c.schema), PlainDraft7: c.plainDraft7}}
		sent := Argument{Name: "result", JSON: []byte(`[1]`)}
		require.Equal(t, c.want, storedOrCode(newValidator().Result(t.Context(), asked, sent)), c)
	}
}

func TestOnlyASchemaThatTheFirstReleaseMisreadsBarsIt(t *testing.T) {
	t.Parallel()
	validator := newValidator()
	for resultSchema, bars := range map[string]bool{`{"type":"array"}`: false, `{"prefixItems":[false]}`: true} {
		asked := task.Request{ResultSchema: []byte(resultSchema)}
		want := task.Request{ResultSchema: asked.ResultSchema, BarsFirstRelease: bars}
		sent, err := validator.Request(t.Context(), "payer", asked)
		require.NoError(t, err)
		require.Equal(t, want, sent)
		saved, err := validator.SavedRequest(t.Context(), "payer", asked)
		require.NoError(t, err)
		require.Equal(t, want, saved)
	}
}

func TestSchemasThatOnlyTheFirstReleaseCouldSaveStillWork(t *testing.T) {
	t.Parallel()
	saved := []byte(`{"type":"object","dependentRequired":"nonsense"}`)
	asked := task.Request{ResultSchema: saved, InputSchema: saved, Input: []byte(`{}`)}
	request, err := newValidator().SavedRequest(t.Context(), "payer", asked)
	require.NoError(t, err)
	require.True(t, request.PlainDraft7)

	asked.Input = []byte(`1`)
	_, err = newValidator().SavedRequest(t.Context(), "payer", asked)
	require.True(t, fault.Is(err, "input_schema_mismatch"), err)
}
