//go:build !unix

package localpg

import (
	"context"
	"fmt"
	"io/fs"
	"runtime"
)

// Server is never started on this operating system.
type Server struct{}

// Start always fails here: the server relies on Unix sockets and signals.
func Start(context.Context, Config) (*Server, error) {
	return nil, fmt.Errorf("cannot run a local Postgres on %s: install Postgres and set DATABASE_URL", runtime.GOOS)
}

func (*Server) URL(string) string       { return "" }
func (*Server) BinDir() string          { return "" }
func (*Server) Exited() <-chan struct{} { return nil }
func (*Server) Stop() error             { return nil }

// Find never finds a cluster here.
func Find(context.Context, string) (Existing, error) { return Existing{}, fs.ErrNotExist }
