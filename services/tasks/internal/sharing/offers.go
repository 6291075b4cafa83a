package sharing

import (
	"context"
	"errors"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

const maxOffersPerAgent = 100

var (
	errTooManyOffers = fault.Conflict.New("too_many_offers",
		"An agent can have %d offers. Delete one first.", maxOffersPerAgent)
	errOfferInUse = fault.Conflict.New("offer_in_use",
		"An unfinished task uses this offer. Close those tasks, then delete it.")
)

// CreateOffer adds an offer to an agent, for a person.
func (s *Server) CreateOffer(
	ctx context.Context, req *tasksv1.CreateOfferRequest,
) (*tasksv1.CreateOfferResponse, error) {
	var check input.Check
	change := checkWholeOffer(&check, req)
	agent, err := s.checkAndFindAgent(ctx, &check, req.GetId(), "")
	if err != nil {
		return nil, err
	}
	offer, err := s.changeOffer(ctx, agent, change, func(e *edit) (store.TasksOffer, error) {
		return e.blankOffer(ctx)
	})
	if err != nil {
		return nil, err
	}
	return &tasksv1.CreateOfferResponse{Offer: offerProto(offer)}, nil
}

// UpdateOffer changes some fields of an offer, for a person.
func (s *Server) UpdateOffer(
	ctx context.Context, req *tasksv1.UpdateOfferRequest,
) (*tasksv1.UpdateOfferResponse, error) {
	var check input.Check
	change := checkPartialOffer(&check, req)
	agent, err := s.checkAndFindAgent(ctx, &check, req.GetId(), "")
	if err != nil {
		return nil, err
	}
	offer, err := s.changeOffer(ctx, agent, change, func(e *edit) (store.TasksOffer, error) {
		return e.findOffer(ctx, req.GetOfferId(), "")
	})
	if err != nil {
		return nil, err
	}
	return &tasksv1.UpdateOfferResponse{Offer: offerProto(offer)}, nil
}

// UpsertOffer adds an offer or replaces the one of that name, for an agent.
func (s *Server) UpsertOffer(
	ctx context.Context, req *tasksv1.UpsertOfferRequest,
) (*tasksv1.UpsertOfferResponse, error) {
	var check input.Check
	change := checkWholeOffer(&check, req)
	agent, err := s.checkAndFindAgent(ctx, &check, "", req.GetAgent())
	if err != nil {
		return nil, err
	}
	created := false
	offer, err := s.changeOffer(ctx, agent, change, func(e *edit) (store.TasksOffer, error) {
		existing, err := e.findOffer(ctx, "", req.GetName())
		if errors.Is(err, errNoSuchOffer) {
			created = true
			return e.blankOffer(ctx)
		}
		return existing, err
	})
	if err != nil {
		return nil, err
	}
	return &tasksv1.UpsertOfferResponse{Offer: offerProto(offer), Created: created}, nil
}

// changeOffer applies a change to the offer that find returns, and saves it if that makes a difference.
func (s *Server) changeOffer(
	ctx context.Context, agent managedAgent, change offerChange, find func(*edit) (store.TasksOffer, error),
) (store.TasksOffer, error) {
	// Validation can take long, so it comes before the transaction.
	change, err := s.validateOffer(ctx, agent.GetWorkspaceId(), change)
	if err != nil {
		return store.TasksOffer{}, err
	}
	var changed store.TasksOffer
	err = s.inEdit(ctx, agent, func(e *edit) error {
		old, err := find(e)
		if err != nil {
			return err
		}
		changed = change.applyTo(old)
		if sameTerms(old, changed) {
			return nil
		}
		if err := e.saveOffer(ctx, old, changed); err != nil {
			return err
		}
		return e.recordOffer(ctx, old, changed)
	})
	if err != nil {
		return store.TasksOffer{}, err
	}
	return changed, nil
}

// blankOffer returns a new offer with no name or terms yet, unless the agent has too many.
func (e *edit) blankOffer(ctx context.Context) (store.TasksOffer, error) {
	offers, err := e.tx.ListOfferNames(ctx, e.agent.GetId())
	if err != nil {
		return store.TasksOffer{}, fmt.Errorf("count the offers: %w", err)
	}
	if len(offers) >= maxOffersPerAgent {
		return store.TasksOffer{}, errTooManyOffers
	}
	return store.TasksOffer{
		ID:          ids.New(),
		WorkspaceID: e.agent.GetWorkspaceId(),
		AgentID:     e.agent.GetId(),
		CreatedAt:   e.now,
	}, nil
}

// saveOffer stores a new or changed offer. Each share that grants it counts as changed too.
func (e *edit) saveOffer(ctx context.Context, old, offer store.TasksOffer) error {
	err := e.tx.SaveOffer(ctx, store.SaveOfferParams(offer))
	if postgres.Violates(err, "offers_name") {
		return fault.Conflict.New("offer_taken", "This agent already has an offer named %s.", offer.Name)
	}
	if err != nil {
		return fmt.Errorf("save offer %s: %w", offer.ID, err)
	}
	return e.changeSharesOf(ctx, offer.ID, func(share *store.TasksShare) {
		// What narrows a share needs no approval.
		if !onlyStopsFiles(old, offer) {
			noteOfferChange(share, e.agent.caller)
		}
	})
}

// DeleteOffer deletes an offer that no unfinished task uses, and takes it out of the shares that grant it.
func (s *Server) DeleteOffer(
	ctx context.Context, req *tasksv1.DeleteOfferRequest,
) (*tasksv1.DeleteOfferResponse, error) {
	var check input.Check
	if req.GetOfferId() == "" {
		check.Trimmed("name", req.GetName(), maxNameLength)
	}
	agent, err := s.checkAndFindAgent(ctx, &check, req.GetId(), req.GetAgent())
	if err != nil {
		return nil, err
	}
	err = s.inEdit(ctx, agent, func(e *edit) error {
		offer, err := e.findOffer(ctx, req.GetOfferId(), req.GetName())
		if err != nil {
			return err
		}
		if err := e.deleteUnusedOffer(ctx, offer.ID); err != nil {
			return err
		}
		return e.record(ctx, audit.OfferDeleted, audit.Target{ID: offer.ID, Name: offer.Name}, audit.Details{})
	})
	if err != nil {
		return nil, err
	}
	return &tasksv1.DeleteOfferResponse{}, nil
}

func (e *edit) deleteUnusedOffer(ctx context.Context, offerID string) error {
	inUse, err := e.tx.OfferInUse(ctx, store.OfferInUseParams{
		AgentID:    e.agent.GetId(),
		OfferID:    offerID,
		Unfinished: task.Unfinished,
	})
	if err != nil {
		return fmt.Errorf("look for tasks that use offer %s: %w", offerID, err)
	}
	if inUse {
		return errOfferInUse
	}
	if err := e.tx.DeleteOffer(ctx, offerID); err != nil {
		return fmt.Errorf("delete offer %s: %w", offerID, err)
	}
	return e.changeSharesOf(ctx, offerID, func(share *store.TasksShare) { removeOffer(share, offerID) })
}
