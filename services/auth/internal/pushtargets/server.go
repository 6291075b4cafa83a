// Package pushtargets judges and encrypts the targets of A2A pushes. The tasks service and the outbox store them, and
// only auth can read them.
package pushtargets

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/urlguard"
	"github.com/replyslip-go/replyslip/services/auth/internal/secrets"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// Server implements PushTargetService.
type Server struct {
	authv1.UnimplementedPushTargetServiceServer
	Store *store.Store
	Keys  *secrets.Keyring
	Guard urlguard.Guard
}

// CheckPushTarget refuses what SealPushTarget would refuse.
func (s *Server) CheckPushTarget(
	_ context.Context, req *authv1.CheckPushTargetRequest,
) (*authv1.CheckPushTargetResponse, error) {
	if _, err := s.check(req); err != nil {
		return nil, err
	}
	return &authv1.CheckPushTargetResponse{}, nil
}

// SealPushTarget checks a target, and encrypts it for one task.
func (s *Server) SealPushTarget(
	ctx context.Context, req *authv1.SealPushTargetRequest,
) (*authv1.SealPushTargetResponse, error) {
	target, err := s.check(req)
	if err != nil {
		return nil, err
	}
	key, err := s.keyFor(ctx, req.GetAgentId())
	if err != nil {
		return nil, err
	}
	plain, err := proto.Marshal(target)
	if err != nil {
		return nil, fmt.Errorf("encode the target: %w", err)
	}
	sealed, err := proto.Marshal(&authv1.SealedPushTarget{
		AgentId:    req.GetAgentId(),
		Ciphertext: key.Seal(req.GetAgentId()+req.GetTaskId(), plain),
	})
	if err != nil {
		return nil, fmt.Errorf("encode the sealed target: %w", err)
	}
	return &authv1.SealPushTargetResponse{Sealed: sealed}, nil
}

// OpenPushTarget reverses SealPushTarget, until the target's agent is revoked.
func (s *Server) OpenPushTarget(
	ctx context.Context, req *authv1.OpenPushTargetRequest,
) (*authv1.OpenPushTargetResponse, error) {
	var sealed authv1.SealedPushTarget
	if err := proto.Unmarshal(req.GetSealed(), &sealed); err != nil {
		return nil, fmt.Errorf("decode the sealed target: %w", err)
	}
	key, err := s.keyFor(ctx, sealed.GetAgentId())
	if err != nil {
		return nil, err
	}
	plain, err := key.Open(sealed.GetAgentId()+req.GetTaskId(), sealed.GetCiphertext())
	if err != nil {
		// No later attempt could open it.
		return nil, fault.Missing("push target")
	}
	var target authv1.PushTarget
	if err := proto.Unmarshal(plain, &target); err != nil {
		return nil, fmt.Errorf("decode the target: %w", err)
	}
	return &authv1.OpenPushTargetResponse{Target: &target}, nil
}

// keyFor returns the key of an unrevoked agent's workspace, and makes it on first use.
func (s *Server) keyFor(ctx context.Context, agentID string) (*secrets.Key, error) {
	found, err := s.Store.FindPushKey(ctx, agentID)
	if postgres.NoRows(err) {
		return nil, fault.Missing("agent")
	}
	if err != nil {
		return nil, fmt.Errorf("find the push key for agent %s: %w", agentID, err)
	}
	if found.SealedKey == nil {
		found.SealedKey, err = s.Store.CreatePushKey(ctx, store.CreatePushKeyParams{
			WorkspaceID: found.WorkspaceID,
			SealedKey:   s.Keys.NewDataKey(found.WorkspaceID),
		})
		if err != nil {
			return nil, fmt.Errorf("make the push key of workspace %s: %w", found.WorkspaceID, err)
		}
	}
	key, err := s.Keys.OpenDataKey(found.WorkspaceID, found.SealedKey)
	if err != nil {
		return nil, fmt.Errorf("open the push key of workspace %s: %w", found.WorkspaceID, err)
	}
	return key, nil
}
