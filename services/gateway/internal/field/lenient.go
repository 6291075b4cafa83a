package field

import (
	"bytes"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replyslip-go/replyslip/pkg/input"
)

// Models and their clients fill in arguments that they do not use, and get types wrong. The functions here return
// what was plainly meant. They change only a value that would be refused, and return any other as it is.

// MeantArguments returns the object of a tool's arguments, which some clients send inside a string.
func MeantArguments(value jsontext.Value) jsontext.Value {
	if value.Kind() == '{' {
		return value
	}
	if input.IsPlaceholder(value) {
		return jsontext.Value("{}")
	}
	inner := insideString(value)
	if inner.Kind() == '{' {
		return inner
	}
	return value
}

// meantValue returns what was meant for one input, or nil if it was meant to be left out.
func meantValue(in Input, value jsontext.Value) jsontext.Value {
	if in.Type == AnyJSONType {
		return value
	}
	if isPlaceholderFor(in, value) {
		return nil
	}
	switch in.Type {
	case TextType:
		return meantText(value)
	case TimeType:
		return meantTime(meantText(value))
	case IntegerType, BooleanType, TextListType:
		return unquoted(in, value)
	}
	return value
}

// isPlaceholderFor reports whether value only stands in for an optional input, which cannot take it.
func isPlaceholderFor(in Input, value jsontext.Value) bool {
	if in.IsRequired || in.IsCap || !input.IsPlaceholder(value) {
		return false
	}
	switch in.Type {
	case TextType, TimeType:
		return value.Kind() != '"'
	case IntegerType:
		return value.Kind() != '0' || in.Minimum > 0
	case TextListType, ObjectListType:
		return value.Kind() != '['
	case SchemaType, ObjectType, TextMapType:
		return value.Kind() != '{'
	}
	return true
}

// meantText returns a number as a string of the same characters.
func meantText(value jsontext.Value) jsontext.Value {
	if value.Kind() != '0' {
		return value
	}
	return jsontext.Value(`"` + string(value) + `"`)
}

// unquoted returns the number, boolean or list that a string holds. One of the wrong type is refused as the string is.
func unquoted(in Input, value jsontext.Value) jsontext.Value {
	inner := insideString(value)
	switch {
	case inner == nil:
		return value
	case isPlaceholderFor(in, inner):
		return nil
	}
	return inner
}

// insideString returns the JSON that a string holds, or nil. It takes Python's True and False too.
func insideString(value jsontext.Value) jsontext.Value {
	var content string
	if value.Kind() != '"' || json.Unmarshal(value, &content, lenientSurrogates) != nil {
		return nil
	}
	inner := jsontext.Value(strings.TrimSpace(content))
	if bytes.EqualFold(inner, []byte("true")) || bytes.EqualFold(inner, []byte("false")) {
		return bytes.ToLower(inner)
	}
	if !inner.IsValid(lenientSurrogates, jsontext.AllowDuplicateNames(true)) {
		return nil
	}
	return inner
}

// timeLayouts are the forms of ISO 8601 that programs print. Parsing takes a fraction of a second in any of them.
var timeLayouts = func() []string {
	layouts := []string{time.DateOnly, "20060102"}
	for _, moment := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "20060102T150405"} {
		for _, offset := range []string{"Z07:00", "Z0700", "Z07", ""} {
			layouts = append(layouts, moment+offset)
		}
	}
	return layouts
}()

// maxTimeBytes is more than any of timeLayouts takes.
const maxTimeBytes = 64

var withoutSpelledZone = strings.NewReplacer(" ", "", "UTC", "Z")

// meantTime returns a time in RFC 3339, the one form that the services take. Without an offset it is in UTC.
func meantTime(value jsontext.Value) jsontext.Value {
	var text string
	if len(value) > maxTimeBytes || json.Unmarshal(value, &text) != nil {
		return value
	}
	text = strings.ToUpper(strings.TrimSpace(text))
	// SQL and Python put a space between the date and the time.
	date, rest, hasSpace := strings.Cut(text, " ")
	if hasSpace && len(date) == len(time.DateOnly) {
		text = date + "T" + rest
	}
	text = withoutSpelledZone.Replace(text)
	for _, layout := range timeLayouts {
		parsed, err := time.Parse(layout, text)
		if err == nil {
			return jsontext.Value(`"` + parsed.Format(time.RFC3339Nano) + `"`)
		}
	}
	return value
}
