package task

import (
	"slices"

	"github.com/replyslip-go/replyslip/pkg/wake"
)

// The statuses of a task.
const (
	Open      = "open"
	NeedsInfo = "needs_info"
	Done      = "done"
	Failed    = "failed"
)

// Statuses lists every status.
var Statuses = []string{Open, NeedsInfo, Done, Failed}

// Unfinished lists the statuses that can still change.
var Unfinished = []string{Open, NeedsInfo}

// Step is one row of the lifecycle: a move from some statuses to another.
type Step struct {
	Name string
	// By is empty for a step that the relay takes.
	By Side
	// From is empty for the step that creates the task.
	From     []string
	To       string
	FailCode string
	// WakesSender and WakesRecipient are empty for a party that is not woken. Nor is a party woken for a step that it
	// takes itself, though it is when a person takes the step for it.
	WakesSender    wake.Reason
	WakesRecipient wake.Reason
}

// Lifecycle is the table of all that can happen to a task.
var Lifecycle = []Step{
	StepCreate, StepAsk, StepAnswer, StepComplete, StepFail, StepRetry, StepLastAttempt, StepGiveBack, StepCancel,
	StepExpire, StepParentFails, StepParentFailsUnheard, StepGroupSettles,
	StepRelease, StepLastLapse, StepLastAttemptLapses,
	StepSenderRevoked, StepRecipientRevoked, StepAccessRevoked, StepSenderLeaves, StepRecipientLeaves,
}

// The steps that a party takes.
var (
	StepCreate = Step{
		Name:           "create_task",
		By:             Sender,
		To:             Open,
		WakesRecipient: wake.ForTask,
	}
	StepAsk = Step{
		Name:        "ask",
		By:          Recipient,
		From:        Unfinished,
		To:          NeedsInfo,
		WakesSender: wake.ForQuestion,
	}
	StepAnswer = Step{
		Name:           "answer_task",
		By:             Sender,
		From:           []string{NeedsInfo},
		To:             Open,
		WakesRecipient: wake.ForAnswer,
	}
	StepComplete = Step{
		Name:        "complete_task",
		By:          Recipient,
		From:        Unfinished,
		To:          Done,
		WakesSender: wake.ForResult,
	}
	StepFail = Step{
		Name:        "fail_task",
		By:          Recipient,
		From:        Unfinished,
		To:          Failed,
		FailCode:    "declined",
		WakesSender: wake.ForFailure,
	}
	// StepRetry and StepGiveBack wake nobody themselves. The task is delivered anew once their delay has passed.
	StepRetry = Step{
		Name: "fail_task (retryable)",
		By:   Recipient,
		From: Unfinished,
		To:   Open,
	}
	StepLastAttempt = Step{
		Name:        "fail_task (last attempt)",
		By:          Recipient,
		From:        Unfinished,
		To:          Failed,
		FailCode:    "attempts_exhausted",
		WakesSender: wake.ForFailure,
	}
	StepGiveBack = Step{
		Name: "claim_task (release)",
		By:   Recipient,
		From: []string{Open},
		To:   Open,
	}
	StepCancel = Step{
		Name:           "cancel_task",
		By:             Sender,
		From:           Unfinished,
		To:             Failed,
		FailCode:       "cancelled",
		WakesSender:    wake.ForFailure,
		WakesRecipient: wake.ForCancellation,
	}
)

// The steps that the relay takes.
var (
	StepExpire = Step{
		Name:           "the deadline passes",
		From:           Unfinished,
		To:             Failed,
		FailCode:       "expired",
		WakesSender:    wake.ForFailure,
		WakesRecipient: wake.ForCancellation,
	}
	// StepParentFails does not wake the sender, which is the parent's recipient and hears of the parent's end.
	StepParentFails = Step{
		Name:           "its parent fails",
		From:           Unfinished,
		To:             Failed,
		FailCode:       "cancelled",
		WakesRecipient: wake.ForCancellation,
	}
	StepParentFailsUnheard = Step{
		Name:           "its parent fails, and its sender does not hear of that",
		From:           Unfinished,
		To:             Failed,
		FailCode:       "cancelled",
		WakesSender:    wake.ForFailure,
		WakesRecipient: wake.ForCancellation,
	}
	StepGroupSettles = Step{
		Name:           "its group settles",
		From:           Unfinished,
		To:             Failed,
		FailCode:       "cancelled",
		WakesRecipient: wake.ForCancellation,
	}
	StepRelease = Step{
		Name: "a lease lapses or its holder is revoked",
		From: Unfinished,
		To:   Open,
	}
	StepLastLapse = Step{
		Name:           "the third lease lapses",
		From:           []string{Open},
		To:             Failed,
		FailCode:       "expired",
		WakesSender:    wake.ForFailure,
		WakesRecipient: wake.ForCancellation,
	}
	StepLastAttemptLapses = Step{
		Name:           "the last attempt's lease lapses",
		From:           []string{Open},
		To:             Failed,
		FailCode:       "attempts_exhausted",
		WakesSender:    wake.ForFailure,
		WakesRecipient: wake.ForCancellation,
	}
	StepSenderRevoked = Step{
		Name:           "the sender is revoked",
		From:           Unfinished,
		To:             Failed,
		FailCode:       "agent_revoked",
		WakesRecipient: wake.ForFailure,
	}
	StepRecipientRevoked = Step{
		Name:        "the recipient is revoked",
		From:        Unfinished,
		To:          Failed,
		FailCode:    "agent_revoked",
		WakesSender: wake.ForFailure,
	}
	StepAccessRevoked = Step{
		Name:        "the guest's access ends",
		From:        Unfinished,
		To:          Failed,
		FailCode:    "access_revoked",
		WakesSender: wake.ForFailure,
	}
	StepSenderLeaves = Step{
		Name:           "the person who sent it leaves, or becomes a viewer",
		From:           Unfinished,
		To:             Failed,
		FailCode:       "member_left",
		WakesRecipient: wake.ForFailure,
	}
	StepRecipientLeaves = Step{
		Name:        "the last person who could answer leaves, or becomes a viewer",
		From:        Unfinished,
		To:          Failed,
		FailCode:    "member_left",
		WakesSender: wake.ForFailure,
	}
)

// Allows reports whether the step can be taken from status.
func (s Step) Allows(status string) bool { return slices.Contains(s.From, status) }

// Closes reports whether nothing can follow the step.
func (s Step) Closes() bool { return !slices.Contains(Unfinished, s.To) }
