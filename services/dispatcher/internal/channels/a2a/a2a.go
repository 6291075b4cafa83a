// Package a2a makes one attempt at an A2A push, which tells the sender of a task its new state.
package a2a

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/push"
)

const (
	// authRest follows a failure of auth, which costs the push no attempt.
	authRest = 2 * time.Second
	// senderGone is the failure of a push whose task was sent by an agent that is now revoked or deleted.
	senderGone = "the sender is gone"
)

// Sender is the channel of A2A pushes.
type Sender struct {
	Auth   authv1.PushTargetServiceClient
	Client *push.HTTPClient
	// GuestClient opens no private address. It shares no connection with Client, which may have one to such an address.
	GuestClient *push.HTTPClient
	Log         *slog.Logger
}

// streamResponse is the protocol's StreamResponse, with all that a status update requires and no text of the task.
type streamResponse struct {
	StatusUpdate statusUpdate `json:"statusUpdate"`
}

type statusUpdate struct {
	TaskID    string `json:"taskId"`
	ContextID string `json:"contextId"`
	Status    status `json:"status"`
}

type status struct {
	State     string    `json:"state"`
	Timestamp time.Time `json:"timestamp"`
}

// Send posts the state of the attempt's one row, since pushes are never merged.
func (s Sender) Send(ctx context.Context, attempt push.Attempt) push.Outcome {
	change := attempt.Wakes[0]
	req := &authv1.OpenPushTargetRequest{TaskId: *change.TaskID, Sealed: change.SealedTarget}
	opened, err := s.Auth.OpenPushTarget(principal.AsService(ctx), req)
	if fault.Is(err, "not_found") {
		return push.Outcome{Failure: senderGone, Final: true}
	}
	if err != nil {
		s.Log.Warn("cannot open a push's target", "wake", change.ID, "error", err)
		return push.Outcome{Wait: authRest}
	}
	target := opened.GetTarget()

	body, _ := json.Marshal(streamResponse{StatusUpdate: statusUpdate{ // Plain data cannot fail to encode.
		TaskID:    *change.TaskID,
		ContextID: target.GetContextId(),
		Status:    status{State: change.Reason, Timestamp: change.CreatedAt.UTC()},
	}})
	client := s.Client
	if change.Guest {
		client = s.GuestClient
	}
	return client.Post(ctx, target.GetUrl(), headerFor(target), body, attempt.Now)
}

func headerFor(target *authv1.PushTarget) http.Header {
	header := http.Header{}
	header.Set("Content-Type", "application/json")
	if target.GetCredentials() != "" {
		header.Set("Authorization", target.GetScheme()+" "+target.GetCredentials())
	}
	if target.GetToken() != "" {
		// The protocol names no header for the token, and the official SDKs differ.
		header.Set("A2A-Notification-Token", target.GetToken())
		header.Set("X-A2A-Notification-Token", target.GetToken())
	}
	return header
}
