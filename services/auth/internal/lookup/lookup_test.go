package lookup_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fresh"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/authtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func aboutKey(key, recipient string) *authv1.Question {
	return &authv1.Question{About: &authv1.Question_AgentKey{AgentKey: key}, RecipientName: recipient}
}

func aboutName(workspaceID, name string) *authv1.Question {
	req := &authv1.FindAgentRequest{WorkspaceId: workspaceID, Name: name}
	return &authv1.Question{About: &authv1.Question_Name{Name: req}}
}

func aboutID(id string, withWebhook bool) *authv1.Question {
	req := &authv1.LookUpAgentRequest{Id: id, WithWebhook: withWebhook}
	return &authv1.Question{About: &authv1.Question_Id{Id: req}}
}

func resolve(t *testing.T, s *authtest.Service, questions ...*authv1.Question) []*authv1.Resolution {
	t.Helper()
	res, err := s.Directory.Resolve(s.AsService(), &authv1.ResolveRequest{Questions: questions})
	require.NoError(t, err)
	require.Len(t, res.GetResolutions(), len(questions))
	return res.GetResolutions()
}

func TestEachQuestionOfACallGetsItsOwnAnswer(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	planner := s.Register(owner, "Planner")
	formerCoder := s.Register(owner, "Coder")
	s.Revoke(owner, formerCoder)
	coder := s.Register(owner, "Coder")
	stranger := s.SignIn("stranger")
	foreignCoder := s.Register(stranger, "Coder")
	retired := s.Register(owner, "Retired")
	s.Revoke(owner, retired)
	var nobody authtest.Caller

	cases := []struct {
		question *authv1.Question
		holder   authtest.Caller
		agent    authtest.Caller
	}{
		{aboutKey(planner.Secret, ""), planner, nobody},
		{aboutKey(planner.Secret, "Coder"), planner, coder},
		{aboutKey(foreignCoder.Secret, "Coder"), foreignCoder, foreignCoder},
		{aboutKey(foreignCoder.Secret, "Planner"), foreignCoder, nobody},
		{aboutKey(planner.Secret, "coder"), planner, nobody},
		{aboutKey(planner.Secret, "Cod\x00er"), planner, nobody},
		{aboutKey(formerCoder.Secret, "Coder"), nobody, nobody},
		{aboutKey(owner.Secret, "Coder"), nobody, nobody},
		{aboutName(owner.GetWorkspaceId(), "Coder"), nobody, coder},
		{aboutName(stranger.GetWorkspaceId(), "Planner"), nobody, nobody},
		{aboutName(owner.GetWorkspaceId(), "Cod\x00er"), nobody, nobody},
		{aboutID(formerCoder.GetAgentId(), false), nobody, formerCoder},
		{aboutID(retired.GetAgentId(), false), nobody, retired},
		{aboutKey(planner.Secret, "Retired"), planner, nobody},
		{aboutID("no id", false), nobody, nobody},
		{&authv1.Question{}, nobody, nobody},
	}
	var questions []*authv1.Question
	for _, tc := range cases {
		questions = append(questions, tc.question)
	}

	together := resolve(t, s, questions...)
	for i, tc := range cases {
		alone := resolve(t, s, tc.question)[0]
		for _, got := range []*authv1.Resolution{together[i], alone} {
			require.Equal(t, tc.holder.GetAgentId(), got.GetPrincipal().GetAgentId(), "case %d", i)
			require.Equal(t, tc.agent.GetAgentId(), got.GetAgent().GetId(), "case %d", i)
		}
	}
}

func TestAWebhookIsRevealedOnlyToWhoeverAsksForIt(t *testing.T) {
	t.Parallel()
	const hook = "https://example.com/hook"
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	coder := s.Register(owner, "Coder")
	s.SetWebhook(owner, coder, hook)
	id := coder.GetAgentId()
	questions := []*authv1.Question{aboutID(id, true), aboutID(id, false), aboutKey(coder.Secret, "Coder")}

	urls := rpc.Map(resolve(t, s, questions...), func(got *authv1.Resolution) string {
		return got.GetAgent().GetWebhook().GetUrl()
	})
	require.Equal(t, []string{hook, "", ""}, urls)

	// A webhook that does not open fails only the caller who needs it.
	s.Exec("update auth.agents set sealed_webhook = 'damaged'")
	names := rpc.Map(resolve(t, s, questions...), func(got *authv1.Resolution) string {
		return got.GetAgent().GetName()
	})
	require.Equal(t, []string{"", "Coder", "Coder"}, names)
	require.Equal(t, "internal_error", authtest.Outcome(s.Directory.LookUpAgent(s.AsService(), questions[0].GetId())))
}

func TestAnAgentThatWasJustReadIsReusedOnlyWithItsAge(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	planner := s.Register(owner, "Planner")
	coder := s.Register(owner, "Coder")
	questions := []*authv1.Question{aboutID(planner.GetAgentId(), false), aboutID(coder.GetAgentId(), true)}
	askKnowingAge := func() []*authv1.Resolution {
		res, err := s.Directory.Resolve(s.AsService(), &authv1.ResolveRequest{Questions: questions, KnowsAge: true})
		require.NoError(t, err)
		return res.GetResolutions()
	}

	// On a busy machine, an answer can run out between two calls.
	bothAreReused := func() bool {
		resolve(t, s, aboutKey(planner.Secret, "Coder"))
		got := askKnowingAge()
		return got[0].GetAgeNanoseconds() > 0 && got[1].GetAgeNanoseconds() > 0
	}
	require.Eventually(t, bothAreReused, time.Minute, fresh.Lifetime)

	s.Exec("update auth.agents set paused = true")
	for _, got := range resolve(t, s, questions...) {
		require.True(t, got.GetAgent().GetPaused(), "a caller that knows no ages gets what is stored")
		require.Zero(t, got.GetAgeNanoseconds())
	}
	s.Revoke(owner, coder)
	require.True(t, askKnowingAge()[1].GetAgent().GetRevoked())
}

func TestAnUnknownNameIsRefusedWithItsWorkspacesCloseNames(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	s.Register(owner, "Coder")
	s.Register(s.SignIn("stranger"), "Codex")

	_, err := s.Directory.FindAgent(s.AsService(), aboutName(owner.GetWorkspaceId(), "coder").GetName())

	require.EqualError(t, err, `agent_not_found: No agent in your workspace is named "coder" `+
		`(names are case-sensitive). Did you mean Coder? Call list_agents to see them all.`)
}

func TestAPoolHasItsWorkspacesUnrevokedAgents(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	s.SetWebhook(owner, s.Register(owner, "Worker"), "https://example.com/hook")
	s.Register(owner, "Coder")
	s.Revoke(owner, s.Register(owner, "Former"))
	s.Register(s.SignIn("stranger"), "Foreign")
	s.Exec("update auth.agents set pools = '{review}', paused = (name = 'Worker')")
	s.Register(owner, "Outsider")
	findPool := func(name string) (*authv1.FindPoolResponse, error) {
		req := &authv1.FindPoolRequest{WorkspaceId: owner.GetWorkspaceId(), Name: name}
		return s.Directory.FindPool(s.AsService(), req)
	}

	res, err := findPool("Review ")
	require.NoError(t, err)
	members := rpc.Map(res.GetMembers(), func(agent *authv1.AgentEntry) string {
		return fmt.Sprintf("%s %s %t", agent.GetName(), agent.GetReachability(), agent.GetPaused())
	})
	require.Equal(t, []string{"Coder manual false", "Worker push true"}, members)

	_, err = findPool("reviews")
	require.Equal(t, "agent_not_found", authtest.CodeOf(err))
	require.ErrorContains(t, err, "Did you mean pool:review?")
}

func TestAnAddressNeedsTheCurrentHandleAndASharedAgent(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	s.Register(owner, "Shared")
	s.Exec("update auth.agents set shared = true")
	s.Register(owner, "Private")
	for _, handle := range []string{`"former"`, `"acme"`} {
		_, err := s.Accounts.UpdateWorkspace(owner.Ctx, &authv1.UpdateWorkspaceRequest{Handle: []byte(handle)})
		require.NoError(t, err)
	}
	find := func(handle, name string) string {
		req := &authv1.FindSharedAgentRequest{Handle: handle, Name: name}
		return authtest.Outcome(s.Directory.FindSharedAgent(s.AsService(), req))
	}
	require.Empty(t, find("acme", "Shared"))
	require.Equal(t, "agent_not_found", find("acme", "Private"))
	require.Equal(t, "agent_not_found", find("former", "Shared"))

	for handle, want := range map[string]string{
		"acme":   owner.GetWorkspaceId() + " true",
		"former": owner.GetWorkspaceId() + " false",
		"unused": " false",
	} {
		res, err := s.Directory.FindHandleOwner(s.AsService(), &authv1.FindHandleOwnerRequest{Handle: handle})
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprintf("%s %t", res.GetWorkspaceId(), res.GetCurrent()))
	}
}
