package a2a

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/urlguard"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/push"
)

// fixedAuth opens every target alike.
type fixedAuth struct {
	authv1.PushTargetServiceClient
	target *authv1.PushTarget
	err    error
}

func (a fixedAuth) OpenPushTarget(
	context.Context, *authv1.OpenPushTargetRequest, ...grpc.CallOption,
) (*authv1.OpenPushTargetResponse, error) {
	return &authv1.OpenPushTargetResponse{Target: a.target}, a.err
}

func completion(guest bool) push.Attempt {
	at := time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)
	change := push.Wake{TaskID: new("a-task"), Reason: "TASK_STATE_COMPLETED", CreatedAt: at, Guest: guest}
	return push.Attempt{Wakes: []push.Wake{change}}
}

func TestAPushIsAStatusUpdateAndAGuestsReachesNoPrivateAddress(t *testing.T) {
	type request struct {
		header http.Header
		body   string
	}
	received := make(chan request, 2)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A short body fails the comparison below.
		received <- request{r.Header, string(body)}
	}))
	defer receiver.Close()
	target := &authv1.PushTarget{Url: receiver.URL, Token: "t", Scheme: "Bearer", Credentials: "c", ContextId: "talk"}
	sender := Sender{
		Auth:        fixedAuth{target: target},
		Client:      push.NewHTTPClient(urlguard.New(true, "")),
		GuestClient: push.NewHTTPClient(urlguard.Guard{}),
	}

	require.Empty(t, sender.Send(t.Context(), completion(false)).Failure)
	got := <-received
	require.JSONEq(t, `{"statusUpdate": {"taskId": "a-task", "contextId": "talk",
		"status": {"state": "TASK_STATE_COMPLETED", "timestamp": "2027-03-01T12:00:00Z"}}}`, got.body)
	require.Equal(t, "Bearer c", got.header.Get("Authorization"))
	require.Equal(t, "t", got.header.Get("A2A-Notification-Token"))
	require.Equal(t, "t", got.header.Get("X-A2A-Notification-Token"))

	require.Equal(t, "blocked private address", sender.Send(t.Context(), completion(true)).Failure)
	require.Empty(t, received)
}

func TestAPushWaitsForAuthButEndsWithItsSender(t *testing.T) {
	sender := Sender{Auth: fixedAuth{err: errors.New("auth is down")}, Log: slog.New(slog.DiscardHandler)}
	require.Equal(t, push.Outcome{Wait: authRest}, sender.Send(t.Context(), completion(false)))
	sender.Auth = fixedAuth{err: fault.Missing("agent")}
	require.Equal(t, push.Outcome{Failure: senderGone, Final: true}, sender.Send(t.Context(), completion(false)))
}
