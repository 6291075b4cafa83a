package backup

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"
)

// partBytes is the size of the entries into which a table is cut, since tar needs an entry's size before its content.
const partBytes = 1 << 20

// archiveWriter writes entries, and ends with their checksum.
type archiveWriter struct {
	compressed *gzip.Writer
	entries    *tar.Writer
	checksum   hash.Hash
	takenAt    time.Time
}

func newArchiveWriter(out io.Writer, takenAt time.Time) *archiveWriter {
	compressed, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // Only an unknown level fails.
	return &archiveWriter{
		compressed: compressed,
		entries:    tar.NewWriter(compressed),
		checksum:   sha256.New(),
		takenAt:    takenAt,
	}
}

// addToChecksum makes an entry's name and size count, as its content does.
func addToChecksum(checksum hash.Hash, header *tar.Header) {
	fmt.Fprintf(checksum, "%s\n%d\n", header.Name, header.Size)
}

func (w *archiveWriter) add(name string, size int64, content io.Reader) error {
	header := &tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: w.takenAt}
	if err := w.entries.WriteHeader(header); err != nil {
		return fmt.Errorf("write the backup: %w", err)
	}
	addToChecksum(w.checksum, header)
	if _, err := io.CopyN(io.MultiWriter(w.entries, w.checksum), content, size); err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	return nil
}

func (w *archiveWriter) addBytes(name string, content []byte) error {
	return w.add(name, int64(len(content)), bytes.NewReader(content))
}

func (w *archiveWriter) finish() error {
	if err := w.addBytes(checksumEntry, fmt.Appendf(nil, "%x", w.checksum.Sum(nil))); err != nil {
		return err
	}
	if err := errors.Join(w.entries.Close(), w.compressed.Close()); err != nil {
		return fmt.Errorf("write the backup: %w", err)
	}
	return nil
}

// partWriter makes numbered entries of what is written to it.
type partWriter struct {
	archive *archiveWriter
	folder  string
	parts   int
	pending bytes.Buffer
}

func (w *partWriter) Write(content []byte) (int, error) {
	w.pending.Write(content)
	if w.pending.Len() < partBytes {
		return len(content), nil
	}
	return len(content), w.flush()
}

func (w *partWriter) flush() error {
	if w.pending.Len() == 0 {
		return nil
	}
	defer w.pending.Reset()
	w.parts++
	return w.archive.addBytes(fmt.Sprintf("%s%08d", w.folder, w.parts), w.pending.Bytes())
}
