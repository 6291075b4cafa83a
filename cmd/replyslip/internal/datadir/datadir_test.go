package datadir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATildeIsTheHomeFolderUnlessARelayHasUsedItAsAName(t *testing.T) {
	homeDir, workDir := t.TempDir(), t.TempDir()
	t.Setenv("HOME", homeDir)
	t.Chdir(workDir)
	used := filepath.Join(workDir, "~", "used")
	require.NoError(t, os.MkdirAll(used, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(used, LockFile), nil, 0o600))

	for typed, want := range map[string]string{
		"~":       homeDir,
		"~/relay": filepath.Join(homeDir, "relay"),
		"~relay":  filepath.Join(workDir, "~relay"),
		"~/used":  used,
	} {
		path, err := Resolve(typed)
		require.NoError(t, err, typed)
		require.Equal(t, want, path, typed)
	}
}
