//go:build unix

package localpg

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// fakeInstall makes programs that only report a version. Its callers are not
// parallel: a fork while a program is open for writing makes it "busy".
func fakeInstall(t *testing.T, version string, programs ...string) string {
	t.Helper()
	dir := reachableDir(t)
	for _, program := range programs {
		path := filepath.Join(dir, program)
		createFile(t, path, "#!/bin/sh\necho 'postgres (PostgreSQL) "+version+"'\n")
		require.NoError(t, os.Chmod(path, 0o755))
	}
	return dir
}

func fakeServer(t *testing.T, version string) string {
	t.Helper()
	return fakeInstall(t, version, "initdb", "postgres")
}

func TestSearchPicksTheNewestUsableServer(t *testing.T) {
	tooOld, older, newer := fakeServer(t, "13.9"), fakeServer(t, "14.2 (Debian 14.2-1)"), fakeServer(t, "16beta1")
	dirs := []string{tooOld, fakeInstall(t, "18.0", "psql"), fakeInstall(t, "18.0", "postgres"), older, newer}
	runner := mustAccount(t)

	require.Equal(t, newer, newestServer(t.Context(), dirs, runner, anyMajor))
	require.Equal(t, older, newestServer(t.Context(), dirs, runner, 14), "a cluster keeps its version")
	require.Empty(t, newestServer(t.Context(), dirs, runner, 15))
	require.Empty(t, newestServer(t.Context(), dirs[:3], runner, anyMajor))
}

func TestSearchCoversPATH(t *testing.T) {
	future := fakeServer(t, "99.0")
	t.Setenv("PATH", future)
	require.Equal(t, future, realBinDir(t))
}

func TestUnusableBinariesAreExplained(t *testing.T) {
	for name, tc := range map[string]struct{ binDir, clusterVersion, want string }{
		"client tools only":   {fakeInstall(t, "17.0", "psql"), "", "has no Postgres server"},
		"too old":             {fakeServer(t, "13.9"), "", "has Postgres 13, but 14 or newer is needed"},
		"another version":     {fakeServer(t, "16.1"), "15", "the cluster needs Postgres 15, but"},
		"version not at hand": {"", "98", "install Postgres 98, name its folder"},
		"cluster too old":     {"", "9.6", "does not name a supported Postgres version"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := Config{Dir: reachableDir(t), BinDir: tc.binDir}
			if tc.clusterVersion != "" {
				createFile(t, filepath.Join(cfg.Dir, "data", "PG_VERSION"), tc.clusterVersion+"\n")
			}
			_, err := Start(t.Context(), cfg)
			require.ErrorContains(t, err, tc.want)
		})
	}
}

func TestBlockingFolderIsNamed(t *testing.T) {
	t.Parallel()
	stranger := account{name: "stranger", uid: 54321, gid: 54321}
	open, private := reachableDir(t), reachableDir(t)
	inside := filepath.Join(private, "a", "b")
	require.NoError(t, stranger.makeReachableDir(inside))
	require.NoError(t, stranger.checkReach(inside))

	require.NoError(t, os.Chmod(private, 0o700))
	link := filepath.Join(open, "link")
	require.NoError(t, os.Symlink(inside, link))
	for _, dir := range []string{inside, link} {
		err := stranger.checkReach(dir)
		require.ErrorContains(t, err, "cannot enter "+private+" ")
		require.ErrorContains(t, err, "chmod o+x")
	}
}

func TestPinnedArchives(t *testing.T) {
	t.Parallel()
	for platform := range pinnedBuilds {
		archive, err := Archive{}.orPinned(platform)
		require.NoError(t, err)
		require.Regexp(t, `^https://.+/postgresql-17\.[\w.-]+\.tar\.gz$`, archive.URL)
		require.Regexp(t, `^[0-9a-f]{64}$`, archive.SHA256)
	}

	mirror, err := Archive{URL: "https://mirror.example/pg.tar.gz"}.orPinned("linux/amd64")
	require.NoError(t, err)
	require.Equal(t, Archive{"https://mirror.example/pg.tar.gz", pinnedBuilds["linux/amd64"].sha256}, mirror)

	_, err = Archive{}.orPinned("freebsd/amd64")
	require.ErrorContains(t, err, "no Postgres download for freebsd/amd64")
}
