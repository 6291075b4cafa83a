package schemaform

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/jsonlimit"
)

// formSeeds are schemas, each with a value.
var formSeeds = [][2]string{
	{
		`{"properties":{"a":{"type":"string"},"b":{"type":"integer"},"c":{"type":"boolean"}},"required":["a"]}`,
		`{"a":"x\ny","b":12,"c":false,"<d>":[1]}`,
	},
	{`{"type":"array","items":{"anyOf":[{"type":"number"},{"type":"null"}]},"minItems":1}`, `[1.50,null]`},
	{`{"type":"array","items":{"enum":["a",1,{}]},"title":"<script>"}`, `[1,"a"]`},
	{`{"prefixItems":[{"const":"k"},{"type":"string","format":"date-time"}]}`, `["k","2030-01-02T03:04:05Z"]`},
	{`{"properties":{"a":{"$ref":"#"},"b":{"format":"email","type":"string"}}}`, `{"a":{"b":"a@example.com"}}`},
	{`{"allOf":[{"type":"object"},{"properties":{"a":{"type":"string","default":"d"}}}]}`, `{"a":" \ud800"}`},
}

// leavesOf returns the strings, numbers and booleans in a value. It leaves out the empty string, which looks blank.
func leavesOf(n *node) []string {
	if n.is('n') || n.raw == `""` {
		return nil
	}
	if !n.is('[') && !n.is('{') {
		return []string{n.identity()}
	}
	var leaves []string
	for _, item := range n.items {
		leaves = append(leaves, leavesOf(item)...)
	}
	return leaves
}

func requireCompactJSON(t *testing.T, answer string) {
	t.Helper()
	compact, err := jsonlimit.Compact("answer", []byte(answer))
	require.NoError(t, err, answer)
	require.Equal(t, answer, string(compact))
}

func FuzzAFormLosesNothingOfAValue(f *testing.F) {
	for _, seed := range formSeeds {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, schema, value string) {
		given, err := parse([]byte(value))
		if err != nil {
			return
		}
		b := openWith(t, schema, value)
		require.Empty(t, all(b.page, "script", "img", "iframe", "style", "form"))
		answer := b.send(nil)
		if answer == "" {
			// The value lacks something that the schema requires.
			require.NotEmpty(t, b.summary())
			return
		}
		requireCompactJSON(t, answer)
		returned, err := parse([]byte(answer))
		require.NoError(t, err)
		require.Subset(t, leavesOf(returned), leavesOf(given), answer)
	})
}

func FuzzWhateverIsPostedGivesJSONOrAProblem(f *testing.F) {
	for _, seed := range formSeeds {
		schema, value := seed[0], seed[1]
		query := openWith(f, schema, value).values().Encode()
		f.Add(schema, query)
		f.Add(schema, strings.ReplaceAll(query, "=1", "=%2B1+000"))
	}
	f.Fuzz(func(t *testing.T, schema, query string) {
		b := openWith(t, schema, "")
		posted, _ := url.ParseQuery(query) // It returns all that it could read.
		posted.Set(b.options.Name+digestSuffix, b.form.digest)
		b.form.Post(posted)
		answer, err := b.form.Value()
		require.Equal(t, err != nil, b.form.HasProblems())
		b.draw()
		require.Empty(t, all(b.page, "script", "img", "iframe", "style", "form"))
		if err == nil {
			requireCompactJSON(t, string(answer))
		}
	})
}
