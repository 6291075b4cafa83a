// Package a2a_test tries the relay's A2A servers with outside programs: the protocol's test kit, and the official
// JavaScript SDK.
package a2a_test

import (
	"context"
	"errors"
	"net"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

var errNoDNS = errors.New("these tests have no DNS")

func TestMain(m *testing.M) {
	// The kit registers pushes to example.com, and the relays run in this process.
	// This resolver reaches no server, so it knows only the names in the hosts file, such as localhost.
	net.DefaultResolver = &net.Resolver{
		PreferGo: true,
		Dial:     func(context.Context, string, string) (net.Conn, error) { return nil, errNoDNS },
	}
	rt.Main(m)
}

// runBeside runs a program, and has the agent play each task that has news for it until the program ends.
// It returns the program's output, and whether it succeeded.
func runBeside(t *testing.T, cmd *exec.Cmd, agent rt.Agent, play func(task rt.Reply)) (output string, ok bool) {
	t.Helper()
	transcript := &proc.Transcript{}
	cmd.Stdout = transcript
	cmd.Stderr = transcript
	require.NoError(t, cmd.Start())
	defer func() { _ = cmd.Process.Kill() }() // It has ended, unless the test has failed.
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()

	ctx, cancel := context.WithTimeout(t.Context(), 5*proc.Patience)
	defer cancel()
	for {
		select {
		case err := <-ended:
			return transcript.String(), err == nil
		case <-ctx.Done():
			require.FailNow(t, "the program has not ended", transcript.String())
		default:
		}
		news := agent.Call("wait", rt.JSON{"timeout_seconds": 1}).OK()
		for _, id := range news.Strings("tasks.#.id") {
			task := agent.Task(id)
			if task.At("task.status") == "open" {
				play(task)
			}
		}
	}
}
