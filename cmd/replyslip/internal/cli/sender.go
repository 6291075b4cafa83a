package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
)

// agentMarks are variables that Claude Code, Codex, Cursor, Gemini CLI, opencode and work set for a model's commands.
var agentMarks = []string{
	"CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CURSOR_AGENT", "GEMINI_CLI", "OPENCODE", "REPLYSLIP_TASK_ID",
}

// senderFlags is the flags that say in whose name a task goes out.
type senderFlags struct {
	identity
	asMe bool
}

func (f *senderFlags) addFlags(cmd *cobra.Command) {
	f.identity.addFlags(cmd)
	cmd.Flags().BoolVar(&f.asMe, "as-me", false, "send as yourself, though this machine has agents")
	cmd.MarkFlagsMutuallyExclusive("as", "as-me")
}

// sender returns the client of the agent or the person who sends.
// It takes the saved session unasked only if nothing suggests that an agent was meant, since a task in a person's
// name is trusted as hers.
func (f *senderFlags) sender(cmd *cobra.Command) (*client.Client, error) {
	// An empty --as comes from a script whose variable for the agent's name is not set.
	agentIsNamed := cmd.Flags().Changed("as") || os.Getenv(home.AgentVariable) != "" || keyIsInForce()
	if f.asMe || (givenToken() != "" && !agentIsNamed) {
		person, err := actingPerson(f.url)
		return person.Client, err
	}
	agentNames, _ := home.AgentNames() // signedIn reports the same failure.
	if agentIsNamed || len(agentNames) > 0 || givenKey() != "" {
		_, relay, err := f.asAgent()
		return relay, err
	}

	person, err := signedIn(f.url)
	if errors.Is(err, home.ErrNoLogin) {
		return nil, errors.New("no agent has a key on this machine, and you are not signed in: " +
			"run replyslip login, or replyslip register with a join code")
	}
	if err != nil {
		return nil, err
	}
	for _, mark := range agentMarks {
		if os.Getenv(mark) != "" {
			return nil, fmt.Errorf("no agent has a key on this machine, and %s says that an agent runs this command, "+
				"so nothing was sent as %s. An agent gets a key with replyslip register; a person adds --as-me",
				mark, person.Email)
		}
	}
	return person.Client, nil
}
