package jsonvalue

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// IsPointer reports whether text is a JSON Pointer, as RFC 6901 defines it.
func IsPointer(text string) bool { return jsontext.Pointer(text).IsValid() }

// Tokens returns the keys and indexes that a pointer names, without their escapes.
func Tokens(pointer string) []string { return slices.Collect(jsontext.Pointer(pointer).Tokens()) }

// Index returns the position in an array that a token names. It reports false for a token such as "-", "01" or "a".
func Index(token string) (int, bool) {
	index, err := strconv.Atoi(token)
	return index, err == nil && index >= 0 && strconv.Itoa(index) == token
}

// At returns the exact text of the value that a pointer names in a JSON text, or nil if there is no such value.
// It builds no values, so it needs no reserved memory.
func At(text []byte, pointer string) []byte {
	// AllowInvalidUTF8 admits escaped lone surrogates, which JavaScript writes.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for _, token := range Tokens(pointer) {
		if !enter(decoder, token) {
			return nil
		}
	}
	value, err := decoder.ReadValue()
	if err != nil {
		return nil
	}
	return bytes.Clone(value)
}

// enter reads into the next value, up to its member that token names. It reports whether there is one.
func enter(decoder *jsontext.Decoder, token string) bool {
	opening, err := decoder.ReadToken()
	switch {
	case err != nil:
		return false
	case opening.Kind() == '{':
		return skipToKey(decoder, token)
	case opening.Kind() == '[':
		index, isIndex := Index(token)
		return isIndex && skipItems(decoder, index)
	default:
		return false
	}
}

func skipToKey(decoder *jsontext.Decoder, wanted string) bool {
	for {
		key, err := decoder.ReadToken()
		if err != nil || key.Kind() == '}' {
			return false
		}
		if key.String() == wanted {
			return true
		}
		if err := decoder.SkipValue(); err != nil {
			return false
		}
	}
}

// skipItems reports whether the array has another item after those that it has skipped.
func skipItems(decoder *jsontext.Decoder, count int) bool {
	for range count {
		if decoder.PeekKind() == ']' {
			return false
		}
		if err := decoder.SkipValue(); err != nil {
			return false
		}
	}
	return decoder.PeekKind() != ']'
}
