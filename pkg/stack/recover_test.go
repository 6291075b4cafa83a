package stack

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

func recovering(work func() error) (err error) {
	defer Recover(&err)
	return work()
}

func TestAPanicBecomesAnErrorThatSaysWhereItBegan(t *testing.T) {
	t.Parallel()
	err := recovering(func() error { panic("out of ink") })
	require.ErrorContains(t, err, "panic: out of ink")
	require.ErrorContains(t, err, t.Name())
}

func TestAnErrorWithoutAPanicIsKept(t *testing.T) {
	t.Parallel()
	require.Equal(t, io.EOF, recovering(func() error { return io.EOF }))
}
