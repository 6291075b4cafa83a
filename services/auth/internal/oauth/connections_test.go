package oauth_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/services/auth/internal/authtest"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

func TestAnAgentsMemberAndAdminsListAndEndItsConnections(t *testing.T) {
	t.Parallel()
	a := start(t)
	kept := a.connect()
	a.Advance(time.Minute)
	ended := a.connect()
	a.code()
	require.True(t, a.works(ended))

	listed := a.connections()
	require.Len(t, listed, 2, "a code that nobody has traded is no connection yet")
	require.Equal(t, "Notes", listed[0].GetClient().GetName())
	require.Equal(t, a.owner.GetMemberName(), listed[0].GetMember().GetName())
	require.Equal(t, a.Now(), listed[0].GetLastUsedAt().AsTime())
	require.Nil(t, listed[1].GetLastUsedAt())

	disconnect := func(by, agent authtest.Caller) string {
		req := &authv1.DisconnectRequest{Id: agent.GetAgentId(), ConnectionId: listed[0].GetId()}
		return authtest.Outcome(a.OAuth.Disconnect(by.Ctx, req))
	}
	member := a.addMember("member", permission.Member)
	admin := a.addMember("admin", permission.Admin)
	list := &authv1.ListConnectionsRequest{Id: a.agent.GetAgentId()}
	require.Equal(t, "forbidden", authtest.Outcome(a.OAuth.ListConnections(member.Ctx, list)))
	require.Equal(t, "forbidden", disconnect(member, a.agent))
	require.Equal(t, "not_found", disconnect(member, a.Register(member, "Hers")))
	require.Equal(t, "not_found", disconnect(a.SignIn("stranger"), a.agent))

	require.Empty(t, disconnect(admin, a.agent))
	require.False(t, a.works(ended))
	require.Equal(t, "invalid_grant", a.refresh(ended.Refresh).Error)
	require.True(t, a.works(kept))
	require.Equal(t, "not_found", disconnect(admin, a.agent))
	require.Equal(t, []string{"person disconnected"}, a.endings())
}

func TestARefreshThatRacesADisconnectLeavesNoToken(t *testing.T) {
	t.Parallel()
	a := start(t)
	for _, refreshIsFirst := range []bool{true, false} {
		tokens := a.connect()
		req := &authv1.DisconnectRequest{Id: a.agent.GetAgentId(), ConnectionId: a.connections()[0].GetId()}
		first := func() string { return a.refresh(tokens.Refresh).Error }
		second := func() string { return authtest.Outcome(a.OAuth.Disconnect(a.owner.Ctx, req)) }
		if !refreshIsFirst {
			first, second = second, first
		}
		a.Queue("select from auth.connections for update", first, second)
		require.Zero(t, a.rowsOf("access_tokens"))
		require.Zero(t, a.rowsOf("refresh_tokens"))
	}
}

func TestConnectionsEndWithTheirAgentMemberOrWorkspace(t *testing.T) {
	t.Parallel()
	founder := start(t)
	for _, c := range []struct {
		name string
		end  func(a app) error
	}{
		{"revoked", func(a app) error {
			a.Revoke(a.owner, a.agent)
			return nil
		}},
		{"revoked-by-first-release", func(a app) error {
			a.Exec("update auth.agents set revoked_at = $1 where id = $2", a.Now(), a.agent.GetAgentId())
			return nil
		}},
		{"removed", func(a app) error {
			req := &authv1.RemoveMemberRequest{Id: a.owner.GetMemberId(), Agents: "keep"}
			_, err := a.Members.RemoveMember(founder.owner.Ctx, req)
			return err
		}},
		{"demoted", func(a app) error {
			req := &authv1.UpdateMemberRequest{Id: a.owner.GetMemberId(), Role: new("viewer"), Agents: "keep"}
			_, err := a.Members.UpdateMember(founder.owner.Ctx, req)
			return err
		}},
		{"deleted", func(a app) error {
			req := &authv1.DeleteWorkspaceRequest{WorkspaceId: a.owner.GetWorkspaceId()}
			_, err := a.Operator.DeleteWorkspace(a.AsOperator(), req)
			return err
		}},
	} {
		a := founder
		a.owner = a.addMember(c.name, permission.Member)
		a.agent = a.Register(a.owner, c.name)
		tokens := a.connect()
		code := a.code()
		require.Equal(t, []string{"Notes as " + c.name}, a.heldConnections())

		require.NoError(t, c.end(a), c.name)
		require.False(t, a.works(tokens), c.name)
		require.Equal(t, "invalid_grant", a.refresh(tokens.Refresh).Error, c.name)
		require.Equal(t, "invalid_grant", a.trade(code).Error, c.name)
	}
}

// heldConnections returns what the preview of the member's removal says of her connections.
func (a app) heldConnections() []string {
	res, err := a.Members.ListHoldings(a.owner.Ctx, &authv1.ListHoldingsRequest{Id: a.owner.GetMemberId()})
	require.NoError(a.t, err)
	for _, holding := range res.GetHoldings() {
		if holding.GetKind() == "connections" {
			return holding.GetNames()
		}
	}
	return nil
}

func TestAConnectionLastsWhileItIsRefreshed(t *testing.T) {
	t.Parallel()
	a := start(t)
	tokens := a.connect()
	sweep := func() {
		_, err := store.New(a.Pool).DeleteOldConnections(t.Context(), a.Now())
		require.NoError(t, err)
		_, err = store.New(a.Pool).DeleteOldClients(t.Context(), a.Now())
		require.NoError(t, err)
	}
	for range 4 {
		a.Advance(30*day - time.Second)
		sweep()
		tokens = a.refresh(tokens.Refresh)
		require.True(t, a.works(tokens))
	}

	a.Advance(30 * day)
	require.Equal(t, "invalid_grant", a.refresh(tokens.Refresh).Error)
	a.Advance(time.Second)
	sweep()
	require.Zero(t, a.rowsOf("connections"))
	require.Equal(t, 1, a.rowsOf("oauth_clients"), "the client can ask again under its id")
	a.Advance(60 * day)
	sweep()
	require.Zero(t, a.rowsOf("oauth_clients"))
}
