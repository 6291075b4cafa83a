package rest

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/services/gateway/internal/backend"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// mailbox stands in for the services. It notes the ids of the call that reads, and of the one that is cancelled.
type mailbox struct {
	grpc.ClientConnInterface
	afterReading func()
	readBy       string
	cancelled    string
}

func (m *mailbox) Invoke(ctx context.Context, _ string, req, res any, _ ...grpc.CallOption) error {
	if ctx.Err() != nil {
		return context.Canceled
	}
	if proof, ok := res.(*authv1.AuthenticateResponse); ok {
		proof.Principal = &principal.Principal{Kind: principal.Agent}
	}
	switch req := req.(type) {
	case *tasksv1.ListMessagesRequest:
		m.readBy = req.GetCall().GetId()
		m.afterReading()
	case *tasksv1.CancelCallRequest:
		m.cancelled = req.GetCallId()
	}
	return nil
}

// connection is a response that tells when it has been sent.
type connection struct {
	*httptest.ResponseRecorder
	send func() error
}

func (c connection) FlushError() error { return c.send() }

func TestOnlyAReplyThatReachesNobodyHasItsReadingUndone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name          string
		hangsUpBefore bool
		sendingFails  error
		isUndone      bool
	}{
		{name: "the client hangs up once it has the reply"},
		{name: "the client hangs up before the reply", hangsUpBefore: true, isUndone: true},
		{name: "the reply cannot be sent", sendingFails: io.ErrClosedPipe, isUndone: true},
	} {
		ctx, hangUp := context.WithCancel(t.Context())
		services := &mailbox{afterReading: func() {}}
		if c.hangsUpBefore {
			services.afterReading = hangUp
		}
		log := slog.New(slog.DiscardHandler)
		relay := &operation.Relay{Services: backend.Over(services), Log: log, Running: t.Context()}
		observer := telemetry.New("gateway", prometheus.NewRegistry(), nil, log)
		handler := API{Desk: caller.Desk{Relay: relay}}.Tools(observer)
		req := httptest.NewRequestWithContext(ctx, http.MethodPost, "/api/v1/tools/list_messages", http.NoBody)
		req.SetPathValue("name", "list_messages")
		req.Header.Set("Authorization", "Bearer "+principal.AgentKeyMark+"key")
		res := connection{ResponseRecorder: httptest.NewRecorder(), send: func() error {
			hangUp()
			return c.sendingFails
		}}

		handler.ServeHTTP(res, req)
		hangUp()
		require.NotEmpty(t, services.readBy, "%s: %s", c.name, res.Body)
		require.Equal(t, c.isUndone, services.cancelled == services.readBy, c.name)
	}
}
