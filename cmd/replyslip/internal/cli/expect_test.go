package cli

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnExpectationComparesAsJSON(t *testing.T) {
	t.Parallel()
	const result = `{"verdict":"approve","ok":true,"n":3.0,"text":"3","none":null,"a/b":["x=y"],"id":9007199254740993}`
	for _, test := range []struct{ typed, result, mismatch string }{
		{"/verdict=approve", result, ""},
		{` /verdict = "approve" `, result, ""},
		{"/verdict=Approve", result, `/verdict is "approve", not "Approve"`},
		{"/ok=true", result, ""},
		{`/ok="true"`, result, `/ok is true, not "true"`},
		{"/n=3", result, ""},
		{"/text=3", result, `/text is "3", not 3`},
		{`/text="3"`, result, ""},
		{"/none=null", result, ""},
		{"/missing=null", result, "the result has nothing at /missing, where null was expected"},
		{"/a~1b/0=x=y", result, ""},
		{"/id=9007199254740992", result, "/id is 9007199254740993, not 9007199254740992"},
		{"approve", `"approve"`, ""},
		{"=a=b", `"a=b"`, ""},
		{`{"a":"b=c"}`, `{"a": "b=c"}`, ""},
		{"true", "false", "the result is false, not true"},
	} {
		expected, err := parseExpectation(test.typed)
		require.NoError(t, err)
		require.Equal(t, test.mismatch, expected.mismatch(json.RawMessage(test.result)), test.typed)
	}
}

func TestAMalformedExpectationIsRefused(t *testing.T) {
	t.Parallel()
	for typed, complaint := range map[string]string{
		"":                "has no value",
		"/verdict=":       "has no value",
		"/verdict":        "needs a value",
		"verdict=approve": "not a JSON Pointer",
		"/a~2=1":          "not a JSON Pointer",
	} {
		_, err := parseExpectation(typed)
		require.ErrorContains(t, err, complaint, typed)
	}
}

func TestAnExpectationThatTheSchemaRulesOutIsRefused(t *testing.T) {
	t.Parallel()
	const schema = `{"type": "object", "additionalProperties": false, "properties": {
		"verdict": {"enum": ["approve", "reject"]}, "n": {"type": ["integer", "null"]}, "text": {"type": "string"},
		"list": {"type": "array"}, "open": {"type": "object"}, "other": {"$ref": "#/x", "type": "string"}}}`
	for _, test := range []struct{ typed, schema, complaint string }{
		{"/verdict=approve", schema, ""},
		{"/n=3", schema, ""},
		{"/list/0/a=3", schema, ""},
		{"/open/a=3", schema, ""},
		{"/other=3", schema, ""},
		{"/verdict=approve", "", ""},
		{"/verdict=approve", "true", ""},
		{"/verdict=approve", defaultSchema, "allows nothing at /verdict"},
		{"/verdikt=approve", schema, "allows nothing at /verdikt"},
		{"/verdict=aprove", schema, `"approve", "reject"`},
		{"/n=three", schema, "is a JSON string"},
		{"/text=3", schema, `write '/text="3"'`},
	} {
		expected, err := parseExpectation(test.typed)
		require.NoError(t, err)
		err = expected.checkAgainst(json.RawMessage(test.schema))
		if test.complaint == "" {
			require.NoError(t, err, test.typed)
		} else {
			require.ErrorContains(t, err, test.complaint, test.typed)
		}
	}
}
