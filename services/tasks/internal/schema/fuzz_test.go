package schema

import (
	"bytes"
	"errors"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/jsonlimit"
)

func FuzzAnInstanceIsDecodedAsTheLibraryWould(f *testing.F) {
	for _, instance := range []string{
		`null`, `-1.50e3`, `[]`, `[[],{},[true,[false]],2]`, ` { "a" : "\u00e9\n" , "\ud800" : { "" : [ "é" ] } } `,
		`"\ud83d\ude00\ud83d\u0041\\"`, "{" + series(9, `"%[1]d":{"a":%[2]d}`) + "}",
	} {
		f.Add([]byte(instance))
	}
	f.Fuzz(func(t *testing.T, instance []byte) {
		if _, err := jsonlimit.Compact("", instance); err != nil {
			return
		}
		want, err := jsonschema.UnmarshalJSON(bytes.NewReader(instance))
		require.NoError(t, err)
		// The second time, its objects are those that the first has left.
		for range 2 {
			got, err := decodeInstance(instance)
			require.NoError(t, err)
			require.Equal(t, want, got)
			recycle(got)
		}
	})
}

// plainVerdict asks the library alone whether an instance matches, with none of this package's rewiring.
func plainVerdict(t *testing.T, schema, instance []byte) bool {
	t.Helper()
	m := &meter{}
	m.start(t.Context(), fullLimits, maxEstimate)
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft7)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine((&patternEngine{meter: m}).compile)
	compiler.AssertFormat()

	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	require.NoError(t, err)
	require.NoError(t, compiler.AddResource(baseURL, doc))
	root, err := compiler.Compile(baseURL)
	require.NoError(t, err)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(instance))
	require.NoError(t, err)
	return root.Validate(value) == nil
}

func FuzzASchemaIsRefusedOrJudgesAsTheLibraryAlone(f *testing.F) {
	for _, w := range append(ordinaryWorkloads(100)[:4], wrongWorkloads(60)...) {
		f.Add([]byte(w.schema), []byte(w.instance))
	}
	for _, schema := range []string{
		`{"properties":{"a":{"type":"integer"},"b":{"type":["string","null"],"minLength":2},"c":false}}`,
		`{"additionalProperties":{"type":"number","multipleOf":2,"maximum":1.0},"propertyNames":{"enum":["a"]}}`,
		`{"properties":{"a":{"$ref":"#/definitions/d"},"b":{"format":"date"}},"definitions":{"d":{"not":{"const":1}}}}`,
		`{"if":{"required":["a"]},"then":{"patternProperties":{"^b":{"maxLength":0}}},"dependencies":{"a":["c"]}}`,
		`{` + draft2020 + `"anyOf":[{"properties":{"a":true}}],"unevaluatedProperties":{"type":"string"}}`,
		`{` + draft2020 + `"prefixItems":[{"type":"integer"}],"contains":{"const":"x"},"unevaluatedItems":false}`,
		`{` + draft2019 + `"$recursiveAnchor":true,"items":[{"$recursiveRef":"#"}],"additionalItems":false}`,
		`{"type":"OBJECT","properties":{"a":{"type":"ARRAY","nullable":true,"minItems":"1"}},"propertyOrdering":["a"]}`,
		`{"type":"json_schema","json_schema":{"name":"n","schema":{"$defs":{"a":{"$id":"#a"}},"$ref":"#a"}}}`,
		`{"items":{"pattern":"(?P<a>x)(?P=a)","minimum":1,"exclusiveMinimum":true},"uniqueItems":true}`,
	} {
		f.Add([]byte(schema), []byte(`{"a":1.0,"b":"x"}`))
		f.Add([]byte(schema), []byte(`[1,"x",null]`))
	}
	f.Fuzz(func(t *testing.T, schema, instance []byte) {
		schema, schemaErr := jsonlimit.Compact("", schema)
		instance, instanceErr := jsonlimit.Compact("", instance)
		if schemaErr != nil || instanceErr != nil {
			return
		}
		c := newChecker()
		c.full.baseSteps = 20_000
		for _, isPlain := range []bool{true, false} {
			s := Schema{JSON: schema, AssertFormats: true, PlainDraft7: isPlain}
			report, err := c.Accept(t.Context(), "acme", s)
			if err == nil {
				err = c.Validate(t.Context(), "acme", s, instance)
			}
			_, isInvalid := errors.AsType[*InvalidError](err)
			if isInvalid || errors.Is(err, ErrTooExpensive) {
				continue
			}
			if err != nil {
				violations := mismatchOf(t, err).Violations
				require.NotEmpty(t, violations)
				require.LessOrEqual(t, len(violations), maxViolations)
				require.Equal(t, err, c.Validate(t.Context(), "acme", s, instance), "a refusal is always the same")
			}
			if !report.BeyondDraft7 {
				require.Equal(t, plainVerdict(t, schema, instance), err == nil, "plain: %v", isPlain)
			}
		}
	})
}
