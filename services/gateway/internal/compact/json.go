package compact

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// These functions read JSON whose syntax has been checked, and leave each value's text as it is.

func readerOf(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// nextValue returns a piece of text, since the reader's own value is valid only until its next read.
func nextValue(reader *jsontext.Decoder, text []byte) (jsontext.Value, bool) {
	value, err := reader.ReadValue()
	if err != nil {
		return nil, false
	}
	end := int(reader.InputOffset())
	return text[end-len(value) : end : end], true
}

// membersOf yields an object's members in their order.
func membersOf(object jsontext.Value) iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		reader := readerOf(object)
		_, _ = reader.ReadToken()
		for reader.PeekKind() == '"' {
			name, _ := nextValue(reader, object)
			value, ok := nextValue(reader, object)
			if !ok || !yield(plainText(name), value) {
				return
			}
		}
	}
}

func itemsOf(list jsontext.Value) []jsontext.Value {
	reader := readerOf(list)
	_, _ = reader.ReadToken()
	var items []jsontext.Value
	for reader.PeekKind() != ']' {
		item, ok := nextValue(reader, list)
		if !ok {
			break
		}
		items = append(items, item)
	}
	return items
}

// plainText returns what a string holds, and the JSON text of any other value.
func plainText(value jsontext.Value) string {
	if value.Kind() != '"' {
		return string(value)
	}
	text, _ := jsontext.AppendUnquote(nil, value) // half a surrogate pair becomes U+FFFD
	return string(text)
}

func quoted(text string) jsontext.Value {
	value, _ := jsontext.AppendQuote(nil, text) // a byte that is not UTF-8 becomes U+FFFD
	return value
}

// appendMember adds a member to the text of an object that has been opened.
func appendMember(object []byte, name string, value jsontext.Value) []byte {
	if len(object) > len("{") {
		object = append(object, ',')
	}
	object = append(object, quoted(name)...)
	object = append(object, ':')
	return append(object, value...)
}
