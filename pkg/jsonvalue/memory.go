package jsonvalue

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/budget"
)

const (
	// negligibleBytes of decoded JSON need no reservation, because the limit on calls bounds their sum.
	negligibleBytes = 256 << 10

	maxQueued = 4096
	maxWait   = 10 * time.Second
)

// Memory admits the decoding of JSON by the bytes that its values will hold, which can be 80 times those of the text.
type Memory struct{ *budget.Budget }

// NewMemory returns a budget of so many bytes, which workspaces share.
func NewMemory(bytes int64) Memory {
	return Memory{budget.New(budget.Limits{Size: bytes, MaxQueued: maxQueued, MaxWait: maxWait})}
}

// Reserve waits until the workspace has room to decode text. It can fail with the overloaded refusal.
func (m Memory) Reserve(ctx context.Context, workspaceID string, text []byte) (release func(), err error) {
	size := decodedSize(text)
	if size <= negligibleBytes {
		return func() {}, nil
	}
	release, err = m.Take(ctx, workspaceID, size)
	if err != nil {
		return nil, fmt.Errorf("reserve memory to decode JSON: %w", err)
	}
	return release, nil
}

// decodedSize estimates the bytes that text will hold once decoded.
// It errs on the high side, since it also counts the punctuation inside strings.
func decodedSize(text []byte) int64 {
	const (
		perByte   = 3
		perObject = 400
		perValue  = 80
	)
	objects := bytes.Count(text, []byte("{"))
	values := bytes.Count(text, []byte(",")) + bytes.Count(text, []byte("["))
	return int64(perByte*len(text) + perObject*objects + perValue*values)
}
