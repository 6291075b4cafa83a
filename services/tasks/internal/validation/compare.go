package validation

import (
	"bytes"
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/jsonlimit"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
)

// Canonical returns one text for all the ways of writing the same value, and nil for a value that is absent.
// It fails only for want of memory.
func (v Validator) Canonical(ctx context.Context, payer string, text []byte) ([]byte, error) {
	if Absent(text) {
		return nil, nil
	}
	compact, err := jsonlimit.Compact("", text)
	if err != nil {
		// Text past a limit is never decoded. It cannot equal anything stored, and its call is refused later.
		return text, nil
	}
	release, err := v.Memory.Reserve(ctx, payer, compact)
	if err != nil {
		return nil, fmt.Errorf("reserve memory to compare JSON: %w", err)
	}
	defer release()
	return jsonvalue.Canonical(compact), nil
}

// CanonicalSchema is Canonical for a schema, which may have been sent inside a string.
func (v Validator) CanonicalSchema(ctx context.Context, payer string, text []byte) ([]byte, error) {
	if quoted, holdsJSON := jsonInString(text); holdsJSON {
		text = quoted
	}
	return v.Canonical(ctx, payer, text)
}

// Equal reports whether two texts have the same value.
func (v Validator) Equal(ctx context.Context, payer string, a, b []byte) (bool, error) {
	if bytes.Equal(a, b) {
		return true, nil
	}
	first, err := v.Canonical(ctx, payer, a)
	if err != nil {
		return false, err
	}
	second, err := v.Canonical(ctx, payer, b)
	if err != nil {
		return false, err
	}
	return bytes.Equal(first, second), nil
}
