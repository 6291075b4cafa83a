package dispatch

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/fixture"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/push"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/store"
)

func TestAnA2APushIsRetriedAndMarksNobodyAsFailing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	receiver := &fixture.Sender{}
	r.dispatcher.Senders[store.ToA2A] = receiver
	id := ids.New()
	r.Exec(`
		insert into wakes.outbox (
			id, task_id, agent_id, workspace_id, reason, guest, channel, way, sealed_target, due_at, created_at)
		values ($1, $1, $1, $2, 'TASK_STATE_WORKING', true, 'a2a', 'a2a', 'sealed', $3, $3)`,
		id, r.WorkspaceID, r.Now())

	receiver.Answer(unavailable)
	require.Empty(t, r.pass())
	attempted := only(t, receiver.Take()).Wakes[0]
	require.True(t, attempted.Guest)
	require.Equal(t, "sealed", string(attempted.SealedTarget))
	require.Zero(t, fixture.Query[int](r.Fixture, "select count(*) from wakes.last_failures"))

	// This is how a dispatcher of 0.1.0 would finish it.
	r.Exec("delete from wakes.outbox")
	r.requireState("pending 1 http 503", id)

	receiver.Answer(push.Outcome{})
	r.passAfter(2 * retryBase)
	only(t, receiver.Take())
	r.requireState("delivered 2", id)
}
