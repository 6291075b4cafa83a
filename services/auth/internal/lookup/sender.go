package lookup

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

var errTokenEnded = fault.Forbidden.New("token_ended", "The API token has been revoked, or has expired.")

// LookUpSender returns the rights that a member has at this moment, by herself or through one of her tokens.
func (s *Server) LookUpSender(
	ctx context.Context, req *authv1.LookUpSenderRequest,
) (*authv1.LookUpSenderResponse, error) {
	member, err := s.Store.LookUpSender(ctx, store.LookUpSenderParams{
		MemberID: req.GetMemberId(),
		TokenID:  rpc.OptionalText(req.GetTokenId()),
		Now:      s.Now(),
	})
	if err != nil {
		return nil, fmt.Errorf("read member %s: %w", req.GetMemberId(), postgres.OrMissing(err, "member"))
	}
	sender := &principal.Principal{
		Kind:        principal.Person,
		UserId:      member.UserID,
		WorkspaceId: member.WorkspaceID,
		Plan:        member.Plan,
		MemberId:    req.GetMemberId(),
		MemberName:  member.Name,
		// She is not there, so this must not give the rights of her browser.
		Via: principal.ViaCLI,

		WorkspaceHandle:        member.Handle,
		DefaultDeadlineSeconds: member.DefaultDeadlineSeconds,
	}
	if req.GetTokenId() == "" {
		sender.Role, _ = permission.ParseRole(member.Role) // An unknown role ranks below all others.
		return &authv1.LookUpSenderResponse{Sender: sender}, nil
	}

	if member.TokenRole == nil {
		return nil, errTokenEnded
	}
	sender.Role, _ = credential.LowestRole(member.Role, *member.TokenRole) // As above.
	sender.Via = principal.ViaToken
	sender.TokenId = req.GetTokenId()
	sender.TokenName = *member.TokenName
	return &authv1.LookUpSenderResponse{Sender: sender}, nil
}
