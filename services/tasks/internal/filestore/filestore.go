// Package filestore keeps the bytes of files. It knows nothing of their names, owners or limits.
package filestore

import (
	"context"
	"errors"
	"io"
)

// UnknownSize stands for the size of content that has declared none.
const UnknownSize = -1

// ErrNoObject says that the store works, and does not have the bytes.
var ErrNoObject = errors.New("there is no such object")

// Store keeps bytes under keys. A key is a UUID, and is put at most once.
// No method needs more than a few megabytes, or holds a database connection while it waits for its caller.
type Store interface {
	// Name is recorded with each file, to say where its bytes are. It holds no secret, and never changes.
	Name() string

	// Put reads content to its end, and stores it. The content has size bytes, unless that is UnknownSize.
	// The bytes are durable once Put has returned.
	// Any error of content but io.EOF fails Put. After a failure, Delete removes whatever was stored.
	Put(ctx context.Context, key string, content io.Reader, size int64) error

	// Read returns length bytes from offset. The range has at least one byte, and lies within what was put.
	// If bytes are missing, Read or its reader fails: the reader never ends early with io.EOF.
	Read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error)

	// Delete removes all that is under the key, also what a Put that crashed has left. An unknown key is no error.
	Delete(ctx context.Context, key string) error
}
