package sharing

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/replyslip-go/replyslip/pkg/directory"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

// ListOffers returns an agent's offers, oldest first.
func (s *Server) ListOffers(ctx context.Context, req *tasksv1.ListOffersRequest) (*tasksv1.ListOffersResponse, error) {
	agent, err := s.checkAndFindAgent(ctx, &input.Check{}, req.GetId(), "")
	if err != nil {
		return nil, err
	}
	offers, err := s.Store.ListOffers(ctx, agent.GetId())
	if err != nil {
		return nil, fmt.Errorf("list the offers of agent %s: %w", agent.GetId(), err)
	}
	return &tasksv1.ListOffersResponse{Offers: rpc.Map(offers, offerProto)}, nil
}

// ListShares returns an agent's shares, oldest first: all of them to a person, and a page of them to an agent.
func (s *Server) ListShares(ctx context.Context, req *tasksv1.ListSharesRequest) (*tasksv1.ListSharesResponse, error) {
	var check input.Check
	paging.Bytes(&check, req.PageBytes)
	agent, err := s.checkAndFindAgent(ctx, &check, req.GetId(), req.GetAgent())
	if err != nil {
		return nil, err
	}
	shares, err := s.Store.ListShares(ctx, agent.GetId())
	if err != nil {
		return nil, fmt.Errorf("list the shares of agent %s: %w", agent.GetId(), err)
	}
	more := false
	if byAgentKey(agent.caller) {
		shares, more = pageAfter(shares, req.GetCursor())
	}
	converted, err := s.shareProtos(ctx, agent.Agent, shares...)
	if err != nil {
		return nil, err
	}
	return &tasksv1.ListSharesResponse{Shares: converted, More: more}, nil
}

// pageAfter returns the shares that follow the one whose id is cursor. Any other cursor gives the first page.
func pageAfter(shares []store.TasksShare, cursor string) (page []store.TasksShare, more bool) {
	start := 1 + slices.IndexFunc(shares, func(share store.TasksShare) bool { return share.ID == cursor })
	end := min(start+paging.MaxItems, len(shares))
	return shares[start:end], end < len(shares)
}

// ListPendingShares returns the shares that wait for approval in the caller's workspace.
func (s *Server) ListPendingShares(
	ctx context.Context, _ *tasksv1.ListPendingSharesRequest,
) (*tasksv1.ListPendingSharesResponse, error) {
	shares, err := s.Store.ListPendingShares(ctx, store.ListPendingSharesParams{
		WorkspaceID: principal.From(ctx).GetWorkspaceId(),
		MaxRows:     paging.MaxItems,
	})
	if err != nil {
		return nil, fmt.Errorf("list the pending shares: %w", err)
	}

	res := &tasksv1.ListPendingSharesResponse{}
	for _, share := range shares {
		agent, err := s.Directory.Agent(ctx, share.AgentID)
		if err != nil {
			return nil, fmt.Errorf("look up the agent of share %s: %w", share.ID, err)
		}
		if agent.GetRevoked() {
			continue
		}
		converted, err := s.shareProtos(ctx, agent, share)
		if err != nil {
			return nil, err
		}
		res.Shares = append(res.Shares, converted...)
	}
	return res, nil
}

// shareProtos converts shares of one agent, with the current names of their offers and handles of their guests.
func (s *Server) shareProtos(
	ctx context.Context, agent *directory.Agent, shares ...store.TasksShare,
) ([]*tasksv1.Share, error) {
	offers, err := s.Store.ListOfferNames(ctx, agent.GetId())
	if err != nil {
		return nil, fmt.Errorf("list the offers of agent %s: %w", agent.GetId(), err)
	}
	guestIDs := rpc.Map(shares, func(share store.TasksShare) string { return share.GuestWorkspaceID })
	handles, err := s.Directory.Handles(ctx, guestIDs)
	if err != nil {
		return nil, fmt.Errorf("look up the guests' handles: %w", err)
	}

	converted := make([]*tasksv1.Share, len(shares))
	for i, share := range shares {
		handle := handles[share.GuestWorkspaceID]
		if handle == "" {
			handle = share.GuestHandle // The guest has given up its handle since it was invited.
		}
		converted[i] = &tasksv1.Share{
			Id:               share.ID,
			AgentId:          share.AgentID,
			Status:           statusOf(share, agent),
			DailyCap:         share.DailyCap,
			GuestWorkspaceId: share.GuestWorkspaceID,
			GuestHandle:      handle,
			Offers:           grantedOffers(share, offers),
			CreatedAt:        timestamppb.New(share.CreatedAt),
			UpdatedAt:        timestamppb.New(share.UpdatedAt),
		}
	}
	return converted, nil
}

// grantedOffers picks those of an agent's offers that the share grants.
func grantedOffers(share store.TasksShare, offers []store.ListOfferNamesRow) []*tasksv1.GrantedOffer {
	var granted []*tasksv1.GrantedOffer
	for _, offer := range offers {
		if slices.Contains(share.OfferIds, offer.ID) {
			granted = append(granted, &tasksv1.GrantedOffer{Id: offer.ID, Name: offer.Name})
		}
	}
	return granted
}

func offerProto(offer store.TasksOffer) *tasksv1.Offer {
	return &tasksv1.Offer{
		Id:           offer.ID,
		Name:         offer.Name,
		Description:  offer.Description,
		ResultSchema: offer.ResultSchema,
		InputSchema:  offer.InputSchema,
		ExpectFiles:  offer.ExpectFiles,
		AcceptsFiles: offer.AcceptsFiles,
		CreatedAt:    timestamppb.New(offer.CreatedAt),
	}
}
