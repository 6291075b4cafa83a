package credential

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// AgentKey proves an agent, until the key or the agent is revoked.
var AgentKey = declare(Kind{
	mark:   principal.AgentKeyMark,
	proves: principal.Agent,
	find:   findAgentKeys,
})

// findAgentKeys takes one statement for any number of keys, because every call of an agent depends on it.
func findAgentKeys(ctx context.Context, asked query) (holdersByHash, error) {
	keys, err := asked.db.ByIndex.ListKeyHolders(ctx, store.ListKeyHoldersParams{
		TokenHashes: asked.hashes,
		Recipients:  asked.recipients,
		IsUse:       asked.isUse,
		Now:         asked.now,
		StaleAt:     asked.now.Add(-LastUsedPrecision),
	})
	if err != nil {
		return nil, fmt.Errorf("find agent keys: %w", err)
	}
	return agentsOf(keys, asked), nil
}

// agentsOf returns the agents that keys or access tokens prove.
func agentsOf(keys []store.ListKeyHoldersRow, asked query) holdersByHash {
	holders := make(holdersByHash, len(keys))
	for i := range keys {
		key := &keys[i]
		agent := &key.AuthAgent
		if asked.sawAgent != nil {
			asked.sawAgent(agent)
		}
		role, known := roleOfKey(key)
		isRecipient := agent.ID != key.AgentID
		if !known || isRecipient {
			continue
		}
		holder := &principal.Principal{
			Kind:                   principal.Agent,
			AgentId:                key.AgentID,
			AgentName:              agent.Name,
			WorkspaceId:            agent.WorkspaceID,
			WorkspaceHandle:        key.Handle,
			MemberId:               agent.MemberID,
			Role:                   role,
			Plan:                   key.Plan,
			DefaultDeadlineSeconds: key.DefaultDeadlineSeconds,
			Pools:                  agent.Pools,
			AcceptsFrom:            directory.SenderList(agent.AcceptsFrom),
			Paused:                 agent.Paused,
			TokenOrigin:            key.Origin,
		}
		if agent.DailySendCap != nil {
			holder.DailySendCap = *agent.DailySendCap
		}
		holders[string(key.TokenHash)] = holder
	}
	return holders
}

// roleOfKey returns the lower of the roles of the agent's member and of the key's maker. So an admin who has made a
// key for another's agent, and is then demoted, does not keep her former rights through that key.
// A key that an API token has made is never above that token either.
func roleOfKey(key *store.ListKeyHoldersRow) (role permission.Role, known bool) {
	if key.RoleCap != nil {
		return LowestRole(key.Role, key.MakerRole, *key.RoleCap)
	}
	return LowestRole(key.Role, key.MakerRole)
}
