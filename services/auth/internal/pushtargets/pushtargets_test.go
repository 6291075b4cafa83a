package pushtargets_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/services/auth/internal/authtest"
)

// Auth only judges this URL, and never dials it.
const loopbackURL = "http://127.0.0.1:9/hook"

var allowPrivate = authtest.Settings{"REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS": "1"}

func TestMain(m *testing.M) { pgtest.Main(m) }

func requestFor(agent authtest.Caller) *authv1.SealPushTargetRequest {
	return &authv1.SealPushTargetRequest{
		AgentId: agent.GetAgentId(),
		TaskId:  ids.New(),
		Target:  &authv1.PushTarget{Url: " " + loopbackURL, Token: "a-token ", Scheme: "Bearer", Credentials: "a-key"},
	}
}

func TestATargetOpensForItsTaskAcrossARotationUntilItsAgentIsRevoked(t *testing.T) {
	t.Parallel()
	before := authtest.Start(t, allowPrivate)
	owner := before.SignIn("owner")
	planner := before.Register(owner, "Planner")
	req := requestFor(planner)
	sealed, err := before.PushTargets.SealPushTarget(before.AsService(), req)
	require.NoError(t, err)
	require.NotRegexp(t, "a-token|a-key|hook", string(sealed.GetSealed()))

	newKey := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("n", 32)))
	during := before.Replica(authtest.Settings{
		"ENCRYPTION_KEY":                     newKey,
		"REPLYSLIP_ACCEPTED_ENCRYPTION_KEYS": authtest.EncryptionKey,
	})
	_, err = during.Operator.Reseal(during.AsOperator(), &authv1.ResealRequest{})
	require.NoError(t, err)
	after := before.Replica(authtest.Settings{"ENCRYPTION_KEY": newKey})
	open := func(taskID string) (*authv1.OpenPushTargetResponse, error) {
		req := &authv1.OpenPushTargetRequest{TaskId: taskID, Sealed: sealed.GetSealed()}
		return after.PushTargets.OpenPushTarget(after.AsService(), req)
	}

	opened, err := open(req.GetTaskId())
	require.NoError(t, err)
	require.Equal(t, loopbackURL, opened.GetTarget().GetUrl())
	require.Equal(t, "a-token", opened.GetTarget().GetToken())
	_, err = open(ids.New())
	require.Equal(t, "not_found", authtest.CodeOf(err))
	after.Revoke(owner, planner)
	_, err = open(req.GetTaskId())
	require.Equal(t, "not_found", authtest.CodeOf(err))
}

func TestABadTargetIsRefusedByItsField(t *testing.T) {
	t.Parallel()
	open := authtest.Start(t, allowPrivate)
	planner := open.Register(open.SignIn("owner"), "Planner")
	type request = authv1.SealPushTargetRequest
	for want, spoil := range map[string]func(*request){
		"guest's push never reaches":        func(r *request) { r.Guest = true },
		"url must be absolute":              func(r *request) { r.Target = nil },
		"url must be at most":               func(r *request) { r.Target.Url += strings.Repeat("a", 2048) },
		"token must be one line":            func(r *request) { r.Target.Token = "a\nb" },
		"credentials must be at most":       func(r *request) { r.Target.Credentials = strings.Repeat("a", 4097) },
		"scheme must be one word":           func(r *request) { r.Target.Scheme = "" },
		"id must be at most 128 characters": func(r *request) { r.SettingId = "a/b" },
	} {
		req := requestFor(planner)
		spoil(req)
		_, err := open.PushTargets.SealPushTarget(open.AsService(), req)
		require.ErrorContains(t, err, want)
	}

	closed := open.Replica(authtest.Settings{"REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS": "0"})
	_, err := closed.PushTargets.SealPushTarget(closed.AsService(), requestFor(planner))
	require.ErrorContains(t, err, "REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS")
}
