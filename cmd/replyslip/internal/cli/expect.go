package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// maxQuotedValue is how many characters of a value a message repeats.
const maxQuotedValue = 200

// expectation is one --expect: the value that a result must have at one place.
type expectation struct {
	// pointer is "" for the whole result.
	pointer string
	value   json.RawMessage
}

// parseExpectation reads /POINTER=VALUE, or for the whole result VALUE or =VALUE. A VALUE that is not JSON is a string.
func parseExpectation(typed string) (expectation, error) {
	typed = strings.TrimSpace(typed)
	pointer, value, hasPointer := strings.Cut(typed, "=")
	if !hasPointer && strings.HasPrefix(typed, "/") {
		return expectation{}, fmt.Errorf("--expect %s needs a value, as in /verdict=approve", typed)
	}
	if !hasPointer || json.Valid([]byte(typed)) {
		pointer, value = "", typed
	}
	pointer = strings.TrimSpace(pointer)
	value = strings.TrimSpace(value)
	if !jsonvalue.IsPointer(pointer) {
		return expectation{}, fmt.Errorf("--expect: %q is not a JSON Pointer, such as /verdict or /findings/0/level",
			pointer)
	}
	// An empty value comes from a script whose variable is not set.
	if value == "" {
		return expectation{}, fmt.Errorf(`--expect %q has no value; write "" for the empty string`, typed)
	}
	if json.Valid([]byte(value)) {
		return expectation{pointer: pointer, value: json.RawMessage(value)}, nil
	}
	quoted, _ := exactjson.Marshal(value) // A string always encodes.
	return expectation{pointer: pointer, value: quoted}, nil
}

// place names what the pointer points at.
func (e expectation) place() string {
	if e.pointer == "" {
		return "the result"
	}
	return e.pointer
}

// mismatch says how a result differs from what is expected. It is "" if it does not.
func (e expectation) mismatch(result json.RawMessage) string {
	found := jsonvalue.At(result, e.pointer)
	if found == nil {
		return fmt.Sprintf("the result has nothing at %s, where %s was expected", e.pointer, e.value)
	}
	if e.is(found) {
		return ""
	}
	return fmt.Sprintf("%s is %s, not %s", e.place(), input.Cut(string(found), maxQuotedValue), e.value)
}

func (e expectation) is(value json.RawMessage) bool { return isSameValue(e.value, value) }

// isSameValue compares as a group's agree_on does: 3 equals 3.0, but not "3".
func isSameValue(a, b []byte) bool {
	return bytes.Equal(jsonvalue.Canonical(a), jsonvalue.Canonical(b))
}

// checkAgainst refuses an expectation that the schema plainly rules out, so that a typo costs nobody's work.
// It follows properties only, and lets through whatever it cannot judge.
func (e expectation) checkAgainst(schema json.RawMessage) error {
	rules := readRules(schema)
	for _, token := range jsonvalue.Tokens(e.pointer) {
		member, isDescribed := rules.Properties[token]
		hasMembers := rules.allowsType("object") || rules.allowsType("array")
		isClosed := !rules.allowsType("array") && string(rules.AdditionalProperties) == "false" &&
			rules.PatternProperties == nil
		if !hasMembers || (isClosed && !isDescribed) {
			return fmt.Errorf("--expect can never hold: the schema allows nothing at %s; --schema sets it", e.pointer)
		}
		rules = readRules(member)
	}
	if rules.Enum != nil && !slices.ContainsFunc(rules.Enum, e.is) {
		choices := rpc.Map(rules.Enum, func(choice json.RawMessage) string { return string(choice) })
		return fmt.Errorf("--expect can never hold: %s is not among the schema's values for %s: %s",
			e.value, e.place(), input.Cut(strings.Join(choices, ", "), maxQuotedValue))
	}
	valueType := typeOf(e.value)
	if rules.allowsType(valueType) {
		return nil
	}
	refusal := fmt.Errorf("--expect can never hold: %s is a JSON %s, and the schema wants %s to be of type %s",
		e.value, valueType, e.place(), rules.Type)
	if rules.allowsType("string") {
		return fmt.Errorf(`%w; for the string, write '%s="%s"'`, refusal, e.pointer, e.value)
	}
	return refusal
}

// schemaRules is the keywords of a schema that checkAgainst goes by.
type schemaRules struct {
	Ref                  string                     `json:"$ref"`
	Type                 json.RawMessage            `json:"type"`
	Enum                 []json.RawMessage          `json:"enum"`
	Properties           map[string]json.RawMessage `json:"properties"`
	PatternProperties    json.RawMessage            `json:"patternProperties"`
	AdditionalProperties json.RawMessage            `json:"additionalProperties"`
}

// readRules returns no rules for a schema that is missing or malformed, or whose $ref may override its other keywords.
func readRules(schema json.RawMessage) schemaRules {
	var rules schemaRules
	err := json.Unmarshal(schema, &rules)
	if err != nil || rules.Ref != "" {
		return schemaRules{}
	}
	return rules
}

// allowsType reads type as text, since it can be a name or a list of them.
func (r schemaRules) allowsType(name string) bool {
	names := func(name string) bool { return bytes.Contains(r.Type, []byte(`"`+name+`"`)) }
	return r.Type == nil || names(name) || (name == "number" && names("integer"))
}

// typeOf returns JSON Schema's name for the type of a value.
func typeOf(value json.RawMessage) string {
	switch value[0] {
	case '"':
		return "string"
	case '{':
		return "object"
	case '[':
		return "array"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}
