package connect

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
)

const helpTimeout = 20 * time.Second

// Environment returns this process's variables for a command that acts as agent. It adds no key.
func Environment(agent home.Agent) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		// REPLYSLIP_URL would send a saved key to a relay other than its own. A key in the environment needs it.
		return name == home.AgentVariable || (name == "REPLYSLIP_URL" && !agent.FromEnvironment)
	})
	return append(inherited, home.AgentVariable+"="+agent.Name)
}

// Arguments returns the command line that makes program heed its environment.
//
// Codex sessions share one background server, which starts the MCP servers with the variables of whichever session
// came first. Left to that, every Codex would be the same agent.
func Arguments(ctx context.Context, program string, args []string) []string {
	file := strings.ToLower(filepath.Base(program))
	name := strings.TrimSuffix(file, filepath.Ext(file))
	if name != "codex" || slices.ContainsFunc(args[1:], choosesCodexServer) || isOldCodex(ctx, program) {
		return args
	}
	return slices.Insert(slices.Clone(args), 1, "--no-daemon")
}

// isOldCodex reports whether its help shows a version that has neither the shared server nor --no-daemon.
func isOldCodex(ctx context.Context, program string) bool {
	ctx, cancel := context.WithTimeout(ctx, helpTimeout)
	defer cancel()
	help, err := exec.CommandContext(ctx, program, "--help").Output()
	return err == nil && !strings.Contains(string(help), "--no-daemon")
}

// choosesCodexServer reports whether Codex would refuse --no-daemon beside arg.
func choosesCodexServer(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return slices.Contains([]string{"--no-daemon", "--remote", "queue", "agents", "remote-control"}, name)
}
