package worker

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

// codeFence matches output that is all in one fence. Models put JSON in one even when told not to.
var codeFence = regexp.MustCompile("(?s)^```[A-Za-z]*\r?\n(.*)\n```$")

// result is one reading of a program's output.
type result struct {
	text string
	// isJSON means that text is the JSON of the result. Otherwise the result is a string, and text is its value.
	isJSON bool
}

// completeFunc asks the relay to complete the task with a result.
type completeFunc func(result) error

// submit sends a program's output as JSON, or as a string where the schema wants that.
// It returns the problems for which the output was refused, or none if it was accepted.
func submit(output string, schema []byte, complete completeFunc) (problems []string, err error) {
	if !utf8.ValidString(output) {
		return []string{"the output is not UTF-8"}, nil
	}
	if trim(output) == "" {
		return []string{"the output is empty"}, nil
	}
	unfenced := unfence(output)
	isJSON := json.Valid([]byte(unfenced))
	isJSONString := isJSON && strings.HasPrefix(unfenced, `"`)
	if outlineOf(schema).wantsString() && !isJSONString {
		return submitText(output, complete)
	}
	if isJSON {
		return submitJSON(unfenced, output, complete)
	}
	problems, err = submitText(output, complete)
	if err != nil {
		return nil, err
	}
	if len(problems) > 0 {
		problems = slices.Insert(problems, 0, "the output is not JSON, so it was sent as a string")
	}
	return problems, nil
}

// submitJSON sends JSON text. If the schema turns out to want a string, it sends the whole output as one.
func submitJSON(text, output string, complete completeFunc) (problems []string, err error) {
	problems, err = problemsOf(complete(result{text: text, isJSON: true}))
	if err != nil {
		return nil, err
	}
	asksForString := func(problem string) bool { return strings.HasPrefix(problem, "must be string") }
	if slices.ContainsFunc(problems, asksForString) {
		return submitText(output, complete)
	}
	return problems, nil
}

// submitText sends the output as a string. Several lines go exactly, since a patch or a file needs every byte.
// One line is trimmed, and so are several that the schema refuses as they are.
func submitText(output string, complete completeFunc) (problems []string, err error) {
	trimmed := trim(output)
	severalLines := strings.Contains(strings.TrimSuffix(output, "\n"), "\n")
	if severalLines && output != trimmed {
		err := complete(result{text: output})
		if !client.Refused(err, "result_schema_mismatch") {
			return problemsOf(err)
		}
	}
	return problemsOf(complete(result{text: trimmed}))
}

// unfence returns the output without the space around it, and without a code fence that holds all of it.
func unfence(output string) string {
	return codeFence.ReplaceAllString(strings.TrimSpace(trim(output)), "$1")
}

// trim removes a byte order mark, empty lines at the start, and all space at the end.
// The first line keeps its indentation.
func trim(output string) string {
	output = strings.TrimLeft(output, "\uFEFF\r\n")
	return strings.TrimRightFunc(output, unicode.IsSpace)
}

// problemsOf turns a refusal that another try may mend into its problems. Any other error stays an error.
func problemsOf(err error) ([]string, error) {
	refusal, ok := errors.AsType[*client.RefusalError](err)
	if !ok {
		return nil, err
	}
	switch refusal.Code {
	case "result_schema_mismatch":
		return refusal.Violations(), nil
	case "missing_file", "too_large", "validation_error", "validation_too_expensive":
		return []string{refusal.Message}, nil
	}
	return nil, err
}
