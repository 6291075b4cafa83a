package files

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"unicode/utf8"
)

// headBytes is as much as http.DetectContentType looks at.
const headBytes = 512

// summary is what is learnt of a file's bytes as they pass.
type summary struct {
	size int64
	hash hash.Hash
	head []byte
	// binary says that something has been seen that is no text.
	binary bool
	// partial is the start of a character whose rest has yet to come.
	partial []byte
}

func newSummary() *summary { return &summary{hash: sha256.New()} }

func (s *summary) add(data []byte) {
	s.size += int64(len(data))
	s.hash.Write(data)
	s.head = append(s.head, data[:min(len(data), headBytes-len(s.head))]...)
	if !s.binary {
		s.binary = !s.continuesText(data)
	}
}

// continuesText reports whether data is UTF-8 with no NUL, but for a character that is cut at either end.
func (s *summary) continuesText(data []byte) bool {
	if len(s.partial) > 0 {
		data = append(s.partial, data...)
	}
	whole := len(data)
	for start := max(0, len(data)-utf8.UTFMax+1); start < len(data); start++ {
		if !utf8.FullRune(data[start:]) {
			whole = start
			break
		}
	}
	s.partial = bytes.Clone(data[whole:])
	return utf8.Valid(data[:whole]) && bytes.IndexByte(data, 0) < 0
}

func (s *summary) isText() bool { return !s.binary && len(s.partial) == 0 }

func (s *summary) sha256() string { return hex.EncodeToString(s.hash.Sum(nil)) }
