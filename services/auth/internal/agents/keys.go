package agents

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// Both limits are for each agent.
const (
	maxLiveKeys    = 100
	maxRevokedKeys = 200
)

// CreateKey gives an unrevoked agent one more key. Its secret is in this answer alone.
func (s *Server) CreateKey(ctx context.Context, req *authv1.CreateKeyRequest) (*authv1.CreateKeyResponse, error) {
	res, err := change.Returning(ctx, s.Changes, func(tx *change.Tx) (*authv1.CreateKeyResponse, error) {
		agent, err := lockLiveAgent(ctx, tx, req.GetId())
		if err != nil {
			return nil, err
		}
		if err := requireRoomForKey(ctx, tx, agent.ID); err != nil {
			return nil, err
		}
		err = tx.DeleteSurplusRevokedKeys(ctx, store.DeleteSurplusRevokedKeysParams{
			AgentID: agent.ID,
			Keep:    maxRevokedKeys,
		})
		if err != nil {
			return nil, fmt.Errorf("delete the oldest revoked keys: %w", err)
		}
		issued, err := issueKey(ctx, tx, agent.ID)
		if err != nil {
			return nil, err
		}
		tx.Record(audit.KeyCreated, targetOf(agent), detailsOfKey(issued.GetKey()))
		return issued, nil
	})
	if err != nil {
		return nil, fmt.Errorf("create a key for agent %s: %w", req.GetId(), err)
	}
	return res, nil
}

// requireRoomForKey needs the agent's row to be locked, which makes the count exact.
func requireRoomForKey(ctx context.Context, tx *change.Tx, agentID string) error {
	live, err := tx.CountLiveKeys(ctx, agentID)
	if err != nil {
		return fmt.Errorf("count the agent's keys: %w", err)
	}
	if live < maxLiveKeys {
		return nil
	}
	return fault.Conflict.New("too_many_keys",
		"This agent has %d live keys, and the limit is %d. Revoke %d of them to make a new one.",
		live, maxLiveKeys, live-maxLiveKeys+1)
}

// issueKey stores a new key as made by the acting member.
func issueKey(ctx context.Context, tx *change.Tx, agentID string) (*authv1.CreateKeyResponse, error) {
	secret := credential.AgentKey.NewSecret()
	key, err := tx.CreateKey(ctx, store.CreateKeyParams{
		ID:        ids.New(),
		AgentID:   agentID,
		MemberID:  tx.Actor.ID,
		TokenHash: secret.Hash,
		Prefix:    secret.Prefix,
		RoleCap:   tx.Actor.RoleCap,
		Now:       tx.Now(),
	})
	if err != nil {
		return nil, fmt.Errorf("store the key: %w", err)
	}
	return &authv1.CreateKeyResponse{Key: keyProto(key), Secret: secret.Text}, nil
}

// ListKeys returns an agent's keys, newest first, the revoked ones too.
func (s *Server) ListKeys(ctx context.Context, req *authv1.ListKeysRequest) (*authv1.ListKeysResponse, error) {
	agent, err := GetManaged(ctx, s.Store.Queries, req.GetId())
	if err != nil {
		return nil, err
	}
	keys, err := s.Store.ListKeys(ctx, agent.ID)
	if err != nil {
		return nil, fmt.Errorf("list the keys of agent %s: %w", agent.ID, err)
	}
	return &authv1.ListKeysResponse{Keys: rpc.Map(keys, keyProto)}, nil
}

// RevokeKey ends one of an agent's keys. Repeating it changes nothing.
func (s *Server) RevokeKey(ctx context.Context, req *authv1.RevokeKeyRequest) (*authv1.RevokeKeyResponse, error) {
	key, err := change.Returning(ctx, s.Changes, func(tx *change.Tx) (*authv1.Key, error) {
		tx.OutlastCaches()
		return revokeKey(ctx, tx, req.GetId(), req.GetKeyId())
	})
	if err != nil {
		return nil, fmt.Errorf("revoke key %s: %w", req.GetKeyId(), err)
	}
	return &authv1.RevokeKeyResponse{Key: key}, nil
}

func revokeKey(ctx context.Context, tx *change.Tx, agentID, keyID string) (*authv1.Key, error) {
	// The agent's lock makes two revocations take turns, so that only one finds the key live.
	agent, err := lockManagedAgent(ctx, tx, agentID)
	if err != nil {
		return nil, err
	}
	key, err := tx.GetKey(ctx, store.GetKeyParams{ID: keyID, AgentID: agent.ID})
	if err != nil {
		return nil, fmt.Errorf("read the key: %w", postgres.OrMissing(err, "key"))
	}
	if key.RevokedAt != nil {
		return keyProto(key), nil
	}
	key, err = tx.RevokeKey(ctx, store.RevokeKeyParams{ID: keyID, AgentID: agent.ID, Now: tx.Now()})
	if err != nil {
		return nil, fmt.Errorf("mark the key as revoked: %w", err)
	}
	revoked := keyProto(key)
	tx.Record(audit.KeyRevoked, targetOf(agent), detailsOfKey(revoked))
	return revoked, nil
}

func detailsOfKey(key *authv1.Key) audit.Details {
	return audit.Details{"key_id": key.GetId(), "prefix": key.GetPrefix()}
}

func keyProto(key store.AuthAgentKey) *authv1.Key {
	return &authv1.Key{
		Id:         key.ID,
		Prefix:     key.Prefix,
		CreatedAt:  timestamppb.New(key.CreatedAt),
		RevokedAt:  rpc.OptionalTime(key.RevokedAt),
		LastUsedAt: rpc.OptionalTime(key.LastUsedAt),
	}
}
