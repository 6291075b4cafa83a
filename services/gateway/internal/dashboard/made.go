package dashboard

import (
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// made is the parts of the operations' replies that pages show.
type made struct {
	JoinCode   view.JoinCode
	Key        view.NewKey
	WatcherKey view.NewWatcherKey
	Token      view.NewToken
	Agent      view.Agent
	Terminal   view.WaitingTerminal
	Approval   operation.ApprovalReply
	// WorkspaceID is of the workspace that the visitor has made, joined or switched to.
	WorkspaceID string
	// TaskID is of the task that she has sent.
	TaskID string
	// ScheduleID is of the schedule that she has saved.
	ScheduleID string
	// Logged says that a sign-in code went to the relay's log.
	Logged bool
}

func madeBy(reply any) made {
	switch reply := reply.(type) {
	case operation.JoinCodeReply:
		return made{JoinCode: reply.JoinCode}
	case operation.NewKeyReply:
		return made{Key: reply.Key}
	case operation.NewWatcherKeyReply:
		return made{WatcherKey: reply.WatcherKey}
	case operation.NewTokenReply:
		return made{Token: reply.Token}
	case operation.AgentReply:
		return made{Agent: reply.Agent}
	case view.WaitingTerminal:
		return made{Terminal: reply}
	case operation.ApprovalReply:
		return made{Approval: reply}
	case operation.WorkspaceReply:
		return made{WorkspaceID: reply.Workspace.ID}
	case operation.SwitchedReply:
		return made{WorkspaceID: reply.Workspace.ID}
	case operation.AcceptedReply:
		return made{WorkspaceID: reply.Workspace.ID}
	case operation.SentTaskReply:
		return made{TaskID: reply.Task.ID}
	case operation.ScheduleReply:
		return made{ScheduleID: reply.Schedule.ID}
	case operation.CodeRequestedReply:
		return made{Logged: reply.Logged}
	}
	return made{}
}
