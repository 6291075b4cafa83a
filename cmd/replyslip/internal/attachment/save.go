package attachment

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

// Saved is a file of the relay's, and where it is on this machine.
type Saved struct {
	api.File
	Path string `json:"path"`
}

// Folder is a folder into which files are saved. Nothing in it is ever overwritten, and no link in it is followed.
type Folder struct {
	root *os.Root
}

// OpenFolder opens the folder at path, and makes it if there is none.
func OpenFolder(path string) (*Folder, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	return &Folder{root: root}, nil
}

func (f *Folder) Close() error { return f.root.Close() }

// Save downloads a file under its own name, or with a number if that is taken.
// A file that an earlier Save has put there is not fetched again. bar may be nil.
func (f *Folder) Save(ctx context.Context, relay *client.Client, file api.File, bar *Bar) (Saved, error) {
	name, found := f.findCopy(file)
	if !found {
		var err error
		name, err = f.download(ctx, relay, file, bar)
		if err != nil {
			return Saved{}, fmt.Errorf("save %s: %w", file.Name, err)
		}
	}
	return Saved{File: file, Path: filepath.Join(f.root.Name(), name)}, nil
}

// findCopy looks for the file's very bytes under the names that it may have been given before.
func (f *Folder) findCopy(file api.File) (name string, found bool) {
	for n := 1; ; n++ {
		name := numbered(diskName(file.Name), n)
		info, err := f.root.Lstat(name)
		if err != nil {
			return "", false
		}
		if info.Mode().IsRegular() && info.Size() == file.Size && f.holds(name, file) {
			return name, true
		}
	}
}

func (f *Folder) holds(name string, file api.File) bool {
	local, err := open(f.root, name)
	if err != nil {
		return false
	}
	defer local.Close()
	return local.isCopyOf(file)
}

// download fills a draft, and gives it its name only once it is whole and checked.
func (f *Folder) download(
	ctx context.Context, relay *client.Client, file api.File, bar *Bar,
) (name string, err error) {
	draftName := ".replyslip-" + rand.Text() + ".part"
	draft, err := f.createNew(draftName)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.root.Remove(draftName) }() // After a success it has gone already.
	defer draft.Close()

	progress := bar.start(file.Name, file.Size)
	defer progress.Close()
	if err := relay.Download(ctx, file, io.MultiWriter(draft, progress)); err != nil {
		return "", err
	}
	if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
		return "", err
	}
	name, err = f.reserveName(diskName(file.Name))
	if err != nil {
		return "", err
	}
	if err := f.root.Rename(draftName, name); err != nil {
		_ = f.root.Remove(name) // The failure to rename is the one to report.
		return "", err
	}
	return name, nil
}

// reserveName creates an empty file under the first form of the name that is free.
// Only the file system can tell which that is, since it may ignore letter case, and others may be saving too.
func (f *Folder) reserveName(wanted string) (string, error) {
	for n := 1; ; n++ {
		name := numbered(wanted, n)
		// Windows gives another error than ErrExist for a name that a folder has.
		if _, err := f.root.Lstat(name); err == nil {
			continue
		}
		placeholder, err := f.createNew(name)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		return name, placeholder.Close()
	}
}

// createNew fails if anything has the name, even a link that leads nowhere.
func (f *Folder) createNew(name string) (*os.File, error) {
	return f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}
