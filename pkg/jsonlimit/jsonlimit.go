// Package jsonlimit judges callers' JSON text before anything builds values from it.
package jsonlimit

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/jsonsyntax"
)

const (
	MaxBytes        = 1 << 20
	maxDepth        = 128
	maxNumberLength = 400
	maxExponent     = 400
)

// Compact returns text without its insignificant space and otherwise unchanged: digits, escapes and key order stay.
// Text that has no such space is returned itself, and not copied.
// It refuses text that is not one JSON value, repeats a key or passes a limit. field names it in the refusal.
func Compact(field string, text []byte) ([]byte, error) {
	if !utf8.Valid(text) {
		return nil, input.Refuse(field, "must be UTF-8")
	}
	compact := withoutSpace(text)
	// The size comes first, since looking for repeated keys takes memory for each.
	if len(compact) > MaxBytes && json.Valid(text) {
		return nil, tooLarge(field, "is "+strconv.Itoa(len(compact))+" bytes of JSON; the limit is 1 MiB (1048576)")
	}
	if err := checkTokens(field, text); err != nil {
		return nil, err
	}
	return compact, nil
}

// checkTokens refuses broken syntax, a repeated key, deep nesting and an outsize number.
func checkTokens(field string, text []byte) error {
	// AllowInvalidUTF8 admits escaped lone surrogates, which JavaScript writes.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true))
	for {
		number, err := skipToken(decoder)
		switch {
		case errors.Is(err, jsontext.ErrDuplicateName):
			return RepeatedKey(field, err)
		case err != nil:
			return unparsable(field, text)
		case decoder.StackDepth() > maxDepth:
			return tooLarge(field, "is nested more than 128 levels deep")
		case number != nil && !ordinaryNumber(number):
			return tooLarge(field, "has a number of more than 400 characters or with an exponent beyond ±400")
		case decoder.StackDepth() > 0:
			continue
		case len(bytes.TrimLeft(text[decoder.InputOffset():], space)) > 0:
			return unparsable(field, text)
		}
		return nil
	}
}

// skipToken reads a token. If that is a number, it returns its text, which is valid until the next read.
//
//nolint:wrapcheck // its caller words these errors
func skipToken(decoder *jsontext.Decoder) (number []byte, err error) {
	if decoder.PeekKind() == '0' {
		return decoder.ReadValue()
	}
	_, err = decoder.ReadToken()
	return nil, err
}

func unparsable(field string, text []byte) error {
	return input.Refuse(field, "does not parse as JSON: %v", jsonsyntax.Check(text))
}

// DeeperThan reports whether text, as far as it parses, is nested more than depth levels.
func DeeperThan(text []byte, depth int) bool {
	if deepestBracket(text) <= depth {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for decoder.StackDepth() <= depth {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// RepeatedKey words a decoder's ErrDuplicateName as a refusal.
func RepeatedKey(field string, err error) error {
	where := ""
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		where = input.Cut(string(syntax.JSONPointer), 200)
	}
	return input.Refuse(field, "has a JSON object that repeats a key, at %q", where)
}

// ordinaryNumber reports whether a number's length and exponent are within the limits.
func ordinaryNumber(number []byte) bool {
	if len(number) > maxNumberLength {
		return false
	}
	mark := bytes.IndexAny(number, "eE")
	if mark < 0 {
		return true
	}
	exponent, err := strconv.Atoi(string(number[mark+1:]))
	return err == nil && -maxExponent <= exponent && exponent <= maxExponent
}

func tooLarge(field, problem string) error {
	return fault.Invalid.New("too_large",
		"%s %s. Nothing was stored; make it smaller and call again.", field, problem).
		About(field, problem)
}
