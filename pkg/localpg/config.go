// Package localpg runs a private Postgres server as a child process. It uses
// an installed Postgres or downloads one, and works with or without root.
package localpg

import "io"

// Config says where the cluster lives and which Postgres runs it. Only Dir is
// required.
type Config struct {
	// Dir holds the cluster (in Dir/data) and postgres.log, and is created if
	// missing. The caller must hold a lock that keeps other callers out.
	Dir string

	// BinDir is a folder with initdb and postgres. By default the newest
	// installed Postgres is used, or else a downloaded one.
	BinDir string

	// CacheDir is where downloads are unpacked and reused. The default is
	// replyslip in the user's cache folder, or in the system's for root.
	CacheDir string

	// Archive replaces the pinned download.
	Archive Archive

	// IgnoreInstalled skips the search and uses the download.
	IgnoreInstalled bool

	// Settings are extra server settings, such as max_connections. They
	// cannot change where the server listens.
	Settings map[string]string

	// ManageDisk sets up to 128 MiB aside for when the disk runs out, and
	// sizes the write-ahead log to a disk of less than 10 GiB.
	ManageDisk bool

	// Progress receives a line when a download starts, and advice when the
	// disk runs out. It may be nil.
	Progress io.Writer
}

// Archive is a .tar.gz of Postgres with bin, lib and share at its top or one
// folder down. An empty field takes the pinned value, so a mirror needs only URL.
type Archive struct {
	URL    string
	SHA256 string
}

// VersionError says that the cluster was made by another major version of Postgres than the one at hand.
type VersionError struct {
	// Needed is the cluster's major version.
	Needed  int
	problem string
}

func (e *VersionError) Error() string { return e.problem }

// Existing describes a cluster that an earlier Start has made.
type Existing struct {
	// URL leads to its database "postgres". It is empty unless its server is running.
	URL string
	// Mine says that this process's user made the cluster. Starting it as root would take it from any other user.
	Mine bool
}
