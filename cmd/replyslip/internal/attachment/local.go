package attachment

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
)

// maxFiles is how many files the relay takes on one step.
const maxFiles = 50

var errTooMany = fmt.Errorf("at most %d files can be attached; pack them into an archive", maxFiles)

// Local is an open, regular file of this machine. What is appended to it from now on is left out.
type Local struct {
	name string
	size int64
	file *os.File
}

func (l Local) Close() error { return l.file.Close() }

// content reads the file from its start.
func (l Local) content() io.Reader { return io.NewSectionReader(l.file, 0, l.size) }

// isCopyOf reports whether the file has the same bytes as one of the relay's.
func (l Local) isCopyOf(file api.File) bool {
	if l.size != file.Size {
		return false
	}
	hash := sha256.New()
	_, err := io.Copy(hash, l.content())
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == file.SHA256
}

// Batch is the files for one step.
type Batch []Local

func (b Batch) Close() {
	for _, local := range b {
		_ = local.Close() // It was only read.
	}
}

// OpenPaths opens the files that a person has named. Its error names every path that will not do.
func OpenPaths(paths []string) (Batch, error) {
	if len(paths) > maxFiles {
		return nil, errTooMany
	}
	var (
		batch    Batch
		failures []error
	)
	for _, path := range paths {
		local, err := open(wholeDisk{}, path)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		batch = append(batch, local)
	}
	if len(failures) > 0 {
		batch.Close()
		return nil, errors.Join(failures...)
	}
	return batch, nil
}

// OpenAll opens every regular file below root, in the order of their paths.
// It tells onSkip of anything else, such as a pipe or a link that leads out of root.
func OpenAll(root *os.Root, onSkip func(why error)) (Batch, error) {
	var batch Batch
	err := fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		local, err := open(root, path)
		if err != nil && !entry.Type().IsRegular() {
			onSkip(err)
			return nil
		}
		if err != nil {
			return err
		}
		batch = append(batch, local)
		if len(batch) > maxFiles {
			return errTooMany
		}
		return nil
	})
	if err != nil {
		batch.Close()
		return nil, err
	}
	return batch, nil
}

// opener is an os.Root, or the whole disk.
type opener interface {
	OpenFile(path string, flag int, mode fs.FileMode) (*os.File, error)
}

type wholeDisk struct{}

func (wholeDisk) OpenFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag, mode)
}

// open opens a regular file, and refuses anything else.
func open(from opener, path string) (Local, error) {
	// Without O_NONBLOCK, opening a pipe waits for its writer.
	file, err := from.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	if err != nil {
		return Local{}, fmt.Errorf("cannot read %q: %w", path, err)
	}
	size, err := sizeOfRegular(file, path)
	if err != nil {
		_ = file.Close() // It was never read.
		return Local{}, err
	}
	return Local{name: filepath.Base(path), size: size, file: file}, nil
}

func sizeOfRegular(file *os.File, path string) (int64, error) {
	info, err := file.Stat()
	switch {
	case err != nil:
		return 0, err
	case info.IsDir():
		return 0, fmt.Errorf("%q is a folder; pack it into an archive", path)
	case !info.Mode().IsRegular():
		return 0, fmt.Errorf("%q is a pipe or a device; save its content to a file", path)
	}
	return info.Size(), nil
}
