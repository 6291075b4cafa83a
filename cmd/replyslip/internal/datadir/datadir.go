// Package datadir is the folder in which serve keeps its database and its secrets.
package datadir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/safefile"
)

// LockFile is locked by the process that has the directory.
const LockFile = "serve.lock"

// ErrInUse says that another process has the directory.
var ErrInUse = errors.New("is in use by another replyslip serve")

// Dir is a data directory that this process has to itself.
type Dir struct {
	Path string
	lock *flock.Flock
}

// Open creates and locks the directory. An empty path means the default for this user.
func Open(path string) (*Dir, error) {
	path, err := Resolve(path)
	if err != nil {
		return nil, err
	}
	mode := fs.FileMode(0o700)
	if os.Geteuid() == 0 {
		mode = 0o711 // Postgres runs as another user, who must pass through.
	}
	if err := os.MkdirAll(path, mode); err != nil {
		return nil, fmt.Errorf("cannot create the data directory; choose another with --data-dir: %w", err)
	}
	lock := flock.New(filepath.Join(path, LockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot write in the data directory; choose another with --data-dir: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("the data directory %s %w: stop that one, or pass another --data-dir", path, ErrInUse)
	}
	return &Dir{Path: path, lock: lock}, nil
}

// Close releases the directory. So does the end of the process, however it ends.
func (d *Dir) Close() error {
	return errors.Join(os.RemoveAll(filepath.Join(d.Path, runningFile)), d.lock.Unlock())
}

// Secret returns the named secret, 32 random bytes in base64, which it makes on first use.
func (d *Dir) Secret(name string) (string, error) {
	return safefile.EnsureSecret(SecretPath(d.Path, name), safefile.RandomKey())
}

// StoredSecret returns the named secret of the directory at path, or "" if it has none.
func StoredSecret(path, name string) (string, error) {
	secret, err := os.ReadFile(SecretPath(path, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read a secret: %w", err)
	}
	return strings.TrimSpace(string(secret)), nil
}

// SecretPath returns the file of the named secret.
func SecretPath(dir, name string) string { return filepath.Join(dir, "secrets", name) }

// Resolve returns the absolute path of the directory. An empty path means the default for this user.
func Resolve(path string) (string, error) {
	path, err := meantPath(path)
	if err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("find the data directory: %w", err)
	}
	return absolute, nil
}

func meantPath(typed string) (string, error) {
	if typed == "" {
		return defaultPath()
	}
	// 0.1.0 took ~ for a folder's name, and a relay that has its data there must still find it.
	_, err := os.Stat(filepath.Join(typed, LockFile))
	if err == nil {
		return typed, nil
	}
	return safefile.ExpandHome(typed)
}

func defaultPath() (string, error) {
	const noDefault = "pass --data-dir, since there is no default"
	if os.Geteuid() == 0 {
		return "/var/lib/replyslip", nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		configDir, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf("%s: %w", noDefault, err)
		}
		return filepath.Join(configDir, "replyslip"), nil
	}
	homeDir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%s: %w", noDefault, err)
	}
	dataHome := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(homeDir, ".local", "share"))
	return filepath.Join(dataHome, "replyslip"), nil
}
