// Package lookup implements DirectoryService, which answers the other services' questions about credentials and agents.
package lookup

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/fresh"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
	"github.com/replyslip-go/replyslip/services/auth/internal/delivery"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

var errUnknownCredential = fault.Unauthorized.New("unauthorized", "The credential is unknown, expired or revoked.")

// Server implements DirectoryService.
type Server struct {
	authv1.UnimplementedDirectoryServiceServer
	service.Host
	Store       *store.Store
	Credentials credential.Checker
	Delivery    delivery.Rules

	// recent holds, by id, the agents that Resolve has just read. One task has several services ask about its agents.
	recent fresh.Cache[string, *store.AuthAgent]
}

// Authenticate returns who holds a credential, if that is the kind of caller that the request expects.
func (s *Server) Authenticate(
	ctx context.Context, req *authv1.AuthenticateRequest,
) (*authv1.AuthenticateResponse, error) {
	holder, err := s.holderOf(ctx, req)
	if err != nil {
		return nil, err
	}
	if holder == nil || (!req.GetKnowsRoles() && permission.IsLesserPerson(holder)) {
		return nil, errUnknownCredential
	}
	return &authv1.AuthenticateResponse{Principal: holder}, nil
}

// holderOf returns nil if the credential proves nobody.
func (s *Server) holderOf(ctx context.Context, req *authv1.AuthenticateRequest) (*principal.Principal, error) {
	if len(req.GetCredentialHash()) > 0 {
		holder, err := s.Credentials.HolderOfHash(ctx, req.GetKind(), req.GetCredentialHash())
		if err != nil {
			return nil, fmt.Errorf("check a credential's hash: %w", err)
		}
		return holder, nil
	}
	holders, err := s.Credentials.Holders(ctx, credential.Shown{
		As:      req.GetKind(),
		Secrets: []string{req.GetCredential()},
	})
	if err != nil {
		return nil, fmt.Errorf("check a credential: %w", err)
	}
	return holders[0], nil
}
