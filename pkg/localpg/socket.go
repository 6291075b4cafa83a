//go:build unix

package localpg

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
)

const (
	port       = "5432" // only names the socket file; nothing listens on TCP
	socketName = ".s.PGSQL." + port

	socketLinkName = "socket"

	maxSocketPath = 103 // the limit on macOS; Linux allows 107
)

// socket is where the server listens: always in a folder of mode 0700.
type socket struct {
	dir       string // as clients name it
	serverDir string // as Postgres names it
	link      string // set when dir is temporary: a symlink that remembers it
}

// placeSocket prefers the cluster's own folder, which keeps the URL the same
// across restarts, and falls back on a temporary one.
func placeSocket(c *cluster) (socket, error) {
	link := filepath.Join(c.dir, socketLinkName)
	if abandoned, err := os.Readlink(link); err == nil {
		socket{dir: abandoned, link: link}.remove()
	}
	if canHoldSocket(c.dataDir()) {
		return socket{dir: c.dataDir(), serverDir: "."}, nil
	}
	for _, parent := range []string{os.TempDir(), "/tmp"} {
		dir, err := os.MkdirTemp(parent, "replyslip-pg-")
		if err != nil {
			continue
		}
		s := socket{dir: dir, serverDir: dir, link: link}
		if !canHoldSocket(dir) || c.owner.checkReach(parent) != nil {
			s.remove()
			continue
		}
		err = c.owner.adopt(dir)
		if err == nil {
			err = os.Symlink(dir, link)
		}
		if err != nil {
			s.remove()
			return socket{}, err
		}
		return s, nil
	}
	return socket{}, fmt.Errorf("the path %s is too long for a socket or has a comma, "+
		"and no temporary folder can stand in: choose a shorter path or set TMPDIR to one", c.dataDir())
}

// canHoldSocket reports whether clients could name a socket in dir. They would read a comma as a list of hosts.
func canHoldSocket(dir string) bool {
	shortEnough := len(filepath.Join(dir, socketName)) <= maxSocketPath
	return filepath.IsAbs(dir) && shortEnough && !strings.Contains(dir, ",")
}

func (s socket) answers(ctx context.Context) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(s.dir, socketName))
	if err != nil {
		return false
	}
	conn.Close()
	return true
}

// remove deletes a temporary folder, file by file so that a wrong link can do
// no harm. Whatever stays behind is only clutter.
func (s socket) remove() {
	if s.link == "" {
		return
	}
	file := filepath.Join(s.dir, socketName)
	for _, path := range []string{file, file + ".lock", s.dir, s.link} {
		_ = os.Remove(path)
	}
}
