package agents_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/authtest"
)

func TestPoolNamesAreCleanedOrRefused(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	coder := s.Register(owner, "Coder")
	setPools := func(poolsJSON string) string {
		req := &authv1.SetPoolsRequest{Id: coder.GetAgentId(), Pools: []byte(poolsJSON)}
		return authtest.Outcome(s.Agents.SetPools(owner.Ctx, req))
	}
	var names []string
	for i := range 20 {
		names = append(names, fmt.Sprintf(`"p%d"`, i))
	}
	twenty := strings.Join(names, ",")

	require.Empty(t, setPools(`[" Review\r\n", "build_2", "review"]`))
	for _, refused := range []string{
		``, `null`, `"review"`, `[1]`, `[null]`, `[" "]`, `["pool:review"]`,
		`["` + strings.Repeat("a", 65) + `"]`, `[` + twenty + `,"one-more"]`,
	} {
		require.Equal(t, "validation_error", setPools(refused), refused)
	}
	require.Equal(t, []string{"build_2", "review"}, s.Holder(principal.Agent, coder.Secret).GetPools())

	require.Empty(t, setPools(`[`+twenty+`,"P0"]`), "a name that is given twice counts once")
	require.Empty(t, setPools(`[]`))
	require.Empty(t, s.Holder(principal.Agent, coder.Secret).GetPools())
}

func TestEachBrakeIsSetWithoutTheOther(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	coder := s.Register(owner, "Coder")
	setBrakes := func(paused *bool, capJSON string) string {
		req := &authv1.SetBrakesRequest{Id: coder.GetAgentId(), Paused: paused, DailySendCap: []byte(capJSON)}
		return authtest.Outcome(s.Agents.SetBrakes(owner.Ctx, req))
	}
	brakes := func() string {
		holder := s.Holder(principal.Agent, coder.Secret)
		return fmt.Sprint(holder.GetPaused(), holder.GetDailySendCap())
	}

	for _, refused := range []string{"", "0", "10001", "1.5", `"7"`} {
		require.Equal(t, "validation_error", setBrakes(nil, refused), refused)
	}
	require.Empty(t, setBrakes(nil, "10000"))
	require.Empty(t, setBrakes(new(true), ""))
	require.Equal(t, "true 10000", brakes())
	require.Empty(t, setBrakes(nil, "null"))
	require.Equal(t, "true 0", brakes())
}

func TestTasksHearsWhenSharingEndsOrAnAgentReopensIt(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	coder := s.Register(owner, "Coder")
	share := func(by authtest.Caller, shared bool) string {
		req := &authv1.SetSharingRequest{Id: coder.GetAgentId(), Agent: " Coder ", Shared: &shared}
		return authtest.Outcome(s.Agents.SetSharing(by.Ctx, req))
	}
	stranger := s.SignIn("stranger")
	require.Equal(t, "not_found", share(stranger, true))
	require.Equal(t, "not_found", share(s.Register(stranger, "Other"), true))
	require.Equal(t, "handle_required", share(owner, true))
	s.Exec("update auth.workspaces set handle = 'acme' where id = $1", owner.GetWorkspaceId())

	require.Empty(t, share(owner, true))
	require.Empty(t, share(coder, true), "it is shared already, so nothing changes")
	require.Empty(t, share(coder, false))
	require.Empty(t, share(coder, true))

	events := rpc.Map(s.Events(), func(event *authv1.Event) string {
		return fmt.Sprint(event.GetKind(), " ", event.GetSharingEpoch())
	})
	require.Equal(t, []string{"EVENT_KIND_AGENT_UNSHARED 2", "EVENT_KIND_AGENT_REOPENED 3"}, events)
	require.Equal(t, 3, authtest.Query[int](s, "select reopened_epoch from auth.agents where name = 'Coder'"))
}

func TestTheEndOfAWaitSparesTheNextOne(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	coder := s.Register(s.SignIn("owner"), "Coder")
	begin := func() (end func() (reachability string)) {
		begun, err := s.Agents.SetWaiting(coder.Ctx, &authv1.SetWaitingRequest{Seconds: 300})
		require.NoError(t, err)
		return func() string {
			_, err := s.Agents.SetWaiting(coder.Ctx, &authv1.SetWaitingRequest{OnlyIfEndsAt: begun.GetEndsAt()})
			require.NoError(t, err)
			res, err := s.Agents.GetSelf(coder.Ctx, &authv1.GetSelfRequest{})
			require.NoError(t, err)
			return res.GetAgent().GetReachability()
		}
	}

	endFirst := begin()
	s.Advance(time.Second)
	endSecond := begin()
	require.Equal(t, directory.Waiting, endFirst())
	require.Equal(t, directory.Manual, endSecond())
}

func TestAShortWaitDoesNotEndALongerOne(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	coder := s.Register(s.SignIn("owner"), "Coder")
	wait := func(seconds int32) string {
		return authtest.Outcome(s.Agents.SetWaiting(coder.Ctx, &authv1.SetWaitingRequest{Seconds: seconds}))
	}
	reachability := func() string {
		res, err := s.Agents.GetSelf(coder.Ctx, &authv1.GetSelfRequest{})
		require.NoError(t, err)
		return res.GetAgent().GetReachability()
	}

	require.Equal(t, "validation_error", wait(301))
	require.Empty(t, wait(300))
	require.Empty(t, wait(1))
	s.Advance(time.Minute)
	require.Equal(t, directory.Waiting, reachability())
	require.Empty(t, wait(0))
	require.Equal(t, directory.Manual, reachability())
}
