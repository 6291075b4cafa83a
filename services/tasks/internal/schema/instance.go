package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// maxSpareMembers is how many members fit a map of the smallest size.
const maxSpareMembers = 8

// spareObjects holds empty maps. Even the smallest takes over 300 bytes, so maps are most of a decoded list of records.
// Each is used again before a new one is made, so together they never hold more than the budget of memory has admitted.
var spareObjects = sync.Pool{New: func() any { return map[string]any{} }}

// decodeInstance returns the value that the library's UnmarshalJSON would, for JSON that repeats no key.
// Its names, strings and numbers share the memory of text, which must not change while they are in use.
func decodeInstance(text []byte) (any, error) {
	r := instanceReader{
		// AllowInvalidUTF8 admits escaped lone surrogates, which JavaScript writes.
		decoder: jsontext.NewDecoder(bytes.NewBuffer(text),
			jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)),
		source: unsafe.String(unsafe.SliceData(text), len(text)),
	}
	value, err := r.value()
	if err != nil {
		return nil, fmt.Errorf("read JSON: %w", err)
	}
	return value, nil
}

// recycle empties the objects in a decoded value, and keeps them for the next. Nothing may use the value afterwards.
func recycle(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			recycle(item)
		}
	case map[string]any:
		for _, member := range value {
			recycle(member)
		}
		if len(value) <= maxSpareMembers {
			clear(value)
			spareObjects.Put(value)
		}
	}
}

type instanceReader struct {
	decoder *jsontext.Decoder
	source  string
	// items holds those of the arrays that are being read, the innermost last.
	items []any
}

func (r *instanceReader) value() (any, error) {
	switch r.decoder.PeekKind() {
	case '{':
		return r.object()
	case '[':
		return r.array()
	case '"':
		return r.text()
	}
	literal, err := r.literal()
	switch literal {
	case "null":
		return nil, err
	case "true", "false":
		return literal == "true", err
	}
	return json.Number(literal), err
}

func (r *instanceReader) object() (any, error) {
	object := spareObjects.Get().(map[string]any)
	if err := r.bracket(); err != nil {
		return nil, err
	}
	for r.decoder.PeekKind() != '}' {
		name, err := r.text()
		if err != nil {
			return nil, err
		}
		object[name], err = r.value()
		if err != nil {
			return nil, err
		}
	}
	return object, r.bracket()
}

func (r *instanceReader) array() (any, error) {
	if err := r.bracket(); err != nil {
		return nil, err
	}
	first := len(r.items)
	for r.decoder.PeekKind() != ']' {
		item, err := r.value()
		if err != nil {
			return nil, err
		}
		if len(r.items) == cap(r.items) {
			// append would grow a long list by only a quarter, and so copy it many times.
			r.items = slices.Grow(r.items, len(r.items))
		}
		r.items = append(r.items, item)
	}
	array := append([]any{}, r.items[first:]...)
	r.items = r.items[:first]
	return array, r.bracket()
}

// text reads a string. Only one with an escape is copied.
func (r *instanceReader) text() (string, error) {
	quoted, err := r.literal()
	if err != nil {
		return "", err
	}
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1], nil
	}
	// The only error left is for a lone surrogate, which has become U+FFFD.
	unquoted, _ := jsontext.AppendUnquote(nil, quoted)
	return string(unquoted), nil
}

// literal returns the next value as it is written.
func (r *instanceReader) literal() (string, error) {
	written, err := r.decoder.ReadValue()
	end := int(r.decoder.InputOffset())
	return r.source[end-len(written) : end], err //nolint:wrapcheck // decodeInstance wraps it
}

func (r *instanceReader) bracket() error {
	_, err := r.decoder.ReadToken()
	return err //nolint:wrapcheck // decodeInstance wraps it
}
