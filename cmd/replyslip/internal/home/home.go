// Package home is the user's ~/.replyslip folder: agents' keys, the login, and watchers' keys and locks.
package home

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/safefile"
	"github.com/replyslip-go/replyslip/pkg/jsonsyntax"
)

// UserDir returns the user's own home folder, in which ours lies.
func UserDir() (string, error) {
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find your home folder: %w", err)
	}
	return dir, nil
}

// Path returns the place of a file in the folder.
func Path(elements ...string) (string, error) {
	userDir, err := UserDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(userDir, ".replyslip", filepath.Join(elements...)), nil
}

// MakeFolderFor creates the folder that is to hold path. It makes that and ~/.replyslip private to this user.
func MakeFolderFor(path string) error {
	root, err := Path()
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("create a private folder: %w", err)
	}
	return errors.Join(os.Chmod(root, 0o700), os.Chmod(dir, 0o700))
}

// Exposed reports whether a file's mode lets other users read or write it.
func Exposed(path string) bool {
	if runtime.GOOS == "windows" {
		return false // Windows has no such modes.
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().Perm()&0o077 != 0
}

// ReadText returns a small file's text without its byte order mark and surrounding space.
func ReadText(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF")), nil
}

// ReadJSON fills value from the file at path.
func ReadJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// It is not trimmed, so that an error's line is the file's.
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if err := json.Unmarshal(text, value); err != nil {
		cause := cmp.Or(jsonsyntax.Check(text), err)
		return fmt.Errorf("%s is not the UTF-8 JSON that was expected: %w", path, cause)
	}
	return nil
}

// WriteJSON saves value in a file that only this user can read.
func WriteJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	if err := MakeFolderFor(path); err != nil {
		return err
	}
	return safefile.Write(path, append(text, '\n'), 0o600)
}

// JSONFiles returns the names, without their ending, of the JSON files in a subfolder.
func JSONFiles(folder string) ([]string, error) {
	dir, err := Path(folder)
	if err != nil {
		return nil, err
	}
	files, err := fs.Glob(os.DirFS(dir), "[^.]*.json")
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", dir, err)
	}
	for i, file := range files {
		files[i] = strings.TrimSuffix(file, ".json")
	}
	return files, nil
}
