package worker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
)

// The names in a runFolder.
const (
	schemaName   = "schema.json"
	inputName    = "input"
	outputName   = "output"
	questionName = "question"
	progressName = "progress.json"
)

// runFolder holds the schema, the input and the output of one run of the program. Only this user can enter it.
type runFolder struct {
	// root is opened before the program starts, so no link that the program makes can move it.
	root *os.Root
	// guard cleans up after a worker that is killed.
	guard guard
}

// newRunFolder makes a folder with the schema in it. The caller must remove it.
func newRunFolder(schema []byte) (runFolder, error) {
	// The program may change its directory, and TMPDIR may be relative.
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return runFolder{}, fmt.Errorf("find the folder for temporary files: %w", err)
	}
	path, err := os.MkdirTemp(parent, "replyslip-task-")
	if err != nil {
		return runFolder{}, fmt.Errorf("create a folder for the task: %w", err)
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return runFolder{}, errors.Join(err, os.Remove(path))
	}
	folder := runFolder{root: root}
	err = errors.Join(
		root.WriteFile(schemaName, schema, 0o600),
		root.Mkdir(inputName, 0o700),
		root.Mkdir(outputName, 0o700),
	)
	if err != nil {
		return runFolder{}, fmt.Errorf("prepare the task's folder: %w", errors.Join(err, folder.remove()))
	}
	return folder, nil
}

func (f runFolder) path(name string) string { return filepath.Join(f.root.Name(), name) }

// openOutput opens the files that the program has left, and tells onSkip of all that is no file of that folder.
func (f runFolder) openOutput(onSkip func(why error)) (attachment.Batch, error) {
	info, err := f.root.Lstat(outputName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, errors.New("output_dir is no longer a folder")
	}
	output, err := f.root.OpenRoot(outputName)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	return attachment.OpenAll(output, onSkip)
}

// remove deletes the folder, even if the program has left read-only folders in it, as unpacking an archive can.
func (f runFolder) remove() error {
	_ = fs.WalkDir(f.root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = f.root.Chmod(path, 0o700) // RemoveAll reports whatever is still in its way.
		}
		return nil
	})
	defer f.guard.dismiss()
	return errors.Join(f.root.Close(), os.RemoveAll(f.root.Name()))
}
