//go:build unix

package localpg

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
)

// Find looks at the cluster of a Config.Dir, and changes nothing. If there is none, the error is fs.ErrNotExist.
func Find(ctx context.Context, dir string) (Existing, error) {
	if _, err := os.Stat(filepath.Join(dataDirIn(dir), "PG_VERSION")); err != nil {
		return Existing{}, err
	}
	// Unlike the cluster, this folder belongs to the user who called Start, also when that is root.
	folder, err := os.Stat(dir)
	if err != nil {
		return Existing{}, err
	}
	found := Existing{Mine: int(folder.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()}

	sock := socket{dir: dataDirIn(dir)}
	temporary, err := os.Readlink(filepath.Join(dir, socketLinkName))
	if err == nil {
		sock.dir = temporary
	}
	if sock.answers(ctx) {
		found.URL = sock.url("postgres")
	}
	return found, nil
}
