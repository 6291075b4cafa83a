package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWrongNumberOfArgumentsShowsTheUsage(t *testing.T) {
	t.Parallel()
	cmd := backupCommand()
	for _, args := range [][]string{nil, {"my", "backup.tar.gz"}} {
		require.Contains(t, explain(cmd, cmd.ValidateArgs(args)), "; usage: backup FILE", args)
	}
}
