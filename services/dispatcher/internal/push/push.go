// Package push is what the dispatcher and a channel that it pushes agree on: one attempt, and its outcome.
// Retries, batches, pauses and the history are the dispatcher's, and the same for every channel.
package push

import (
	"cmp"
	"context"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/wake"
)

// DefaultTimeout bounds an attempt, unless the agent's webhook has a timeout of its own.
const DefaultTimeout = wake.DefaultTimeoutSeconds * time.Second

// mailTimeout covers a mail's wait for its turn in auth, and the provider's own time.
const mailTimeout = 15 * time.Second

// TimeoutFor returns how long an attempt at the agent may take.
func TimeoutFor(agent *directory.Agent) time.Duration {
	if agent.GetChannel() == wake.ByMail {
		return mailTimeout
	}
	seconds := agent.GetWebhook().GetOptions().GetTimeoutSeconds()
	return cmp.Or(time.Duration(seconds)*time.Second, DefaultTimeout)
}

// The failures that any channel can have.
const (
	// TimedOut also makes the dispatcher postpone the agent's backlog.
	TimedOut = "timeout"
	// Failed is for a failure that has no more precise text.
	Failed = "delivery failed"
)

// Sender is a channel's way to wake an agent. It must be safe for concurrent use.
type Sender interface {
	// Send tries once, and returns when ctx ends at the latest. A failing receiver is an outcome, not an error.
	Send(ctx context.Context, attempt Attempt) Outcome
}

// Attempt is one try at waking an agent or a person.
// Every attempt at a wake has the same Wakes and Notice, except that a person's leaves out those cancelled meanwhile.
type Attempt struct {
	// Agent has its settings of this moment, with their secrets.
	// The values of a channel's declared fields are in ChannelSettings.
	Agent *directory.Agent
	// Wakes are those that the attempt stands for, oldest first. There is at least one.
	Wakes []Wake
	// Batched says that the agent asked for its wakes in batches, even if this batch has only one.
	Batched bool
	// Notice is the fixed text for the agent to read.
	Notice string
	Now    time.Time
}

// Wake says that something happened, and never what.
type Wake struct {
	ID        string
	Reason    string
	TaskID    *string
	CreatedAt time.Time
	// From names the other party, in a person's wake.
	From string
	// Guest says that the task crosses workspaces.
	Guest bool
	// SealedTarget is where an A2A push goes. Its Reason is the new state of its task.
	SealedTarget []byte
}

// Outcome is how an attempt went. The zero value is a delivery.
type Outcome struct {
	// Failure is empty on success. It is logged and shown, so it must be a fixed text, free of addresses and secrets.
	Failure string
	// StatusCode is that of the receiver's response, or 0 when there was none.
	StatusCode int
	// RetryAfter is the rest that the receiver asked for, if any.
	RetryAfter time.Duration
	// Final says that the receiver wants no further attempt.
	Final bool
	// Wait, if above zero, says that the channel sent nothing and will not until then. That costs no attempt.
	Wait time.Duration
}
