package worker

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

var fuzzedSchemas = []string{anObject, aList, aNumber, anyText, anything, `{"enum":["a"]}`}

func FuzzOnlyWhatAProgramPrintedIsSent(f *testing.F) {
	for _, output := range []string{
		"I looked.\n" + fenced("json", yes) + "So [1, 2]. See [1].\n**42**", "<think>" + no + "</think>\r\n`a`",
		"\x1b[1m[INFO]\x1b[0m {\"a\":\"}\\\"\"}.\n~~~\n[\n", "\uFEFF" + lines(no, "</think>", `{ok: 1,} "a"`),
		lines(claudeStart, claudeTurn, claudeResult(yes)), lines(codexStart, codexRetry, codexMessage("[]"), codexEnd),
		lines("npm warn", opencodeStart, opencodeText("12")), "\xff",
	} {
		for i := range fuzzedSchemas {
			f.Add(output, uint8(i))
		}
	}
	f.Fuzz(func(t *testing.T, output string, choice uint8) {
		schema := []byte(fuzzedSchemas[int(choice)%len(fuzzedSchemas)])
		answer, err := unwrap(output, schema)
		if err != nil {
			require.True(t, utf8.ValidString(err.Error()))
			return
		}
		relay := &scriptedRelay{refusals: slices.Repeat([]error{mismatch("is wrong")}, 100)}
		problems, err := findAndSubmit(answer, schema, relay.complete)
		require.NoError(t, err)
		require.NotEmpty(t, problems, "all was refused")

		// A text is sent at most twice: as it is, and trimmed.
		require.LessOrEqual(t, len(relay.sent), 2*(1+maxCandidates))
		uncoloured := colourCode.ReplaceAllString(answer, "")
		for _, sent := range relay.sent {
			require.True(t, utf8.ValidString(sent.text))
			require.True(t, !sent.isJSON || json.Valid([]byte(sent.text)), sent.text)
			require.True(t, strings.Contains(answer, sent.text) || strings.Contains(uncoloured, sent.text), sent.text)
		}
	})
}

func FuzzAnAnswerIsFoundWholeHoweverItIsWrapped(f *testing.F) {
	for _, value := range []string{`1.50`, `"}]\"\\"`, "[\n {\"a\": null}\n]", `"</think> [1]."`, "\"```\""} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		answer := `{"value":` + value + `}`
		if !json.Valid([]byte(value)) || !utf8.ValidString(value) {
			return
		}
		prose := "I looked at it.\n\n" + fenced("json", answer) + "\nTell me if you need more.\n"
		for _, output := range []string{
			answer, prose, "It is " + answer + ".", "<think>" + no + "</think>\n" + answer, claudeResult(prose),
			lines(codexStart, codexMessage(answer), codexEnd), lines(opencodeStart, opencodeText(answer), opencodeEnd),
		} {
			require.Equal(t, []result{asJSON(answer)}, sentFor(t, output, anObject, false), output)
		}
	})
}
