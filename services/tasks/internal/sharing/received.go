package sharing

import (
	"cmp"
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

const (
	// receivedPerPage is small, since each share can have 50 offers with their descriptions.
	receivedPerPage = 20
	beforeAllIDs    = "00000000-0000-0000-0000-000000000000"
)

// ListReceivedShares returns a page of the shares whose guest is the caller's workspace, oldest first.
// It tells no more than GetAgentCard would, so it leaves out an agent that is not shared now.
func (s *Server) ListReceivedShares(
	ctx context.Context, req *tasksv1.ListReceivedSharesRequest,
) (*tasksv1.ListReceivedSharesResponse, error) {
	afterID, isID := ids.Parse(cmp.Or(req.GetCursor(), beforeAllIDs))
	if !isID {
		return nil, input.Refuse("cursor", paging.BadCursor)
	}
	shares, err := s.Store.ListReceivedShares(ctx, store.ListReceivedSharesParams{
		GuestWorkspaceID: principal.From(ctx).GetWorkspaceId(),
		AfterID:          afterID,
		MaxRows:          receivedPerPage + 1, // The extra row tells whether there are more.
	})
	if err != nil {
		return nil, fmt.Errorf("list the received shares: %w", err)
	}
	res := &tasksv1.ListReceivedSharesResponse{}
	if len(shares) > receivedPerPage {
		shares = shares[:receivedPerPage]
		res.NextCursor = shares[receivedPerPage-1].ID
	}

	hostIDs := rpc.Map(shares, func(share store.TasksShare) string { return share.WorkspaceID })
	handles, err := s.Directory.Handles(ctx, hostIDs)
	if err != nil {
		return nil, fmt.Errorf("look up the hosts' handles: %w", err)
	}
	for _, share := range shares {
		received, err := s.receivedShare(ctx, share, handles[share.WorkspaceID])
		if fault.Is(err, "agent_not_found") || fault.Is(err, "not_found") {
			continue
		}
		if err != nil {
			return nil, err
		}
		res.Shares = append(res.Shares, received)
	}
	return res, nil
}

// receivedShare converts a share for its guest. It refuses one whose agent is not shared now.
func (s *Server) receivedShare(
	ctx context.Context, share store.TasksShare, hostHandle string,
) (*tasksv1.ReceivedShare, error) {
	agent, err := s.Directory.Agent(ctx, share.AgentID)
	if err != nil {
		return nil, fmt.Errorf("look up the agent of share %s: %w", share.ID, err)
	}
	// A revoked agent's name may have passed to another.
	if agent.GetRevoked() || hostHandle == "" {
		return nil, directory.ErrNotShared
	}
	host, err := s.Directory.FindSharedAgent(ctx, hostHandle, agent.GetName())
	if err != nil {
		return nil, fmt.Errorf("find the shared agent of share %s: %w", share.ID, err)
	}

	received := &tasksv1.ReceivedShare{
		Address: "@" + hostHandle + "/" + host.GetName(),
		Status:  statusOf(share, host),
	}
	if received.GetStatus() != approved {
		return received, nil
	}
	offers, err := s.Store.DescribeOffers(ctx, share.OfferIds)
	if err != nil {
		return nil, fmt.Errorf("list the offers of share %s: %w", share.ID, err)
	}
	received.Description = host.Description
	received.DailyCap = &share.DailyCap
	received.Offers = rpc.Map(offers, func(offer store.DescribeOffersRow) *tasksv1.Offer {
		return &tasksv1.Offer{
			Name:         offer.Name,
			Description:  offer.Description,
			ExpectFiles:  offer.ExpectFiles,
			AcceptsFiles: offer.AcceptsFiles,
		}
	})
	return received, nil
}
