package backup

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/replyslip-go/replyslip/pkg/diskspace"
)

// A backup stops before it has filled its disk, since the relay's Postgres may be on the same one.
// It leaves maxSpareBytes free, or one part in spareParts if that is less.
const (
	maxSpareBytes = 256 << 20
	spareParts    = 20
)

// SaveAs makes a new file, for this user alone, of what write writes. The file appears whole or not at all.
// It returns the file's size.
func SaveAs(path string, write func(io.Writer) error) (int64, error) {
	if err := requireFree(path); err != nil {
		return 0, err
	}
	folder := filepath.Dir(path)
	draft, err := os.CreateTemp(folder, DraftPattern)
	if err != nil {
		return 0, fmt.Errorf("cannot write in the folder %s: %w", folder, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	defer draft.Close()

	sparing := &sparingWriter{file: draft}
	buffered := bufio.NewWriterSize(sparing, partBytes)
	if err := write(buffered); err != nil {
		return 0, err
	}
	if err := errors.Join(buffered.Flush(), draft.Sync(), draft.Close()); err != nil {
		return 0, fmt.Errorf("write the backup: %w", err)
	}
	if err := publish(draft.Name(), path); err != nil {
		return 0, err
	}
	SyncFolder(folder)
	return sparing.written, nil
}

// DraftPattern matches the name of a backup that is being written, or whose process was killed.
const DraftPattern = "replyslip-backup-*.unfinished"

func requireFree(path string) error {
	found, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case found.IsDir():
		return fmt.Errorf("%s is a folder: name a file, such as %s", path, filepath.Join(path, "relay.tar.gz"))
	}
	return fmt.Errorf("%s exists already, and a backup replaces nothing: choose another name", path)
}

// publish gives the draft its name. Unlike a rename, a link replaces no file that has appeared meanwhile.
func publish(draft, path string) error {
	if err := os.Link(draft, path); err == nil {
		return nil
	}
	// Some file systems have no links.
	if err := requireFree(path); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// SyncFolder makes the names in a folder outlast a power cut, on the systems that can.
func SyncFolder(path string) {
	folder, err := os.Open(path)
	if err != nil {
		return
	}
	defer folder.Close()
	_ = folder.Sync()
}

// sparingWriter writes to a file while its disk has room to spare, or cannot be measured.
type sparingWriter struct {
	file    *os.File
	written int64
}

func (w *sparingWriter) Write(content []byte) (int, error) {
	folder := filepath.Dir(w.file.Name())
	space, err := diskspace.Of(folder)
	if err == nil && space.Free-int64(len(content)) < min(maxSpareBytes, space.Total/spareParts) {
		return 0, fmt.Errorf("the disk of %s has no room for the backup", folder)
	}
	count, err := w.file.Write(content)
	w.written += int64(count)
	return count, err
}
