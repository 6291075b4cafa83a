package client

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyARefusalAboutTheTaskDropsIt(t *testing.T) {
	t.Parallel()
	for code, why := range map[string]string{
		"task_closed":     "it is closed",
		"lease_lost":      "its lease was lost",
		"already_claimed": "its lease was lost",
		"not_found":       "its lease was lost",
		"unauthorized":    "",
	} {
		require.Equal(t, why, whyLost(&Error{Code: code}), code)
	}
}
