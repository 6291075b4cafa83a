package agents

import (
	"context"
	"fmt"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/delivery"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// GetDelivery returns how an agent is woken, with every secret masked.
func (s *Server) GetDelivery(ctx context.Context, req *authv1.GetDeliveryRequest) (*authv1.GetDeliveryResponse, error) {
	agent, err := GetManaged(ctx, s.Store.Queries, req.GetId())
	if err != nil {
		return nil, err
	}
	settings, err := s.Delivery.Read(agent)
	if err != nil {
		return nil, fmt.Errorf("read the delivery: %w", err)
	}
	return &authv1.GetDeliveryResponse{Delivery: settings.Masked()}, nil
}

// SetDelivery changes how an agent is woken.
func (s *Server) SetDelivery(ctx context.Context, req *authv1.SetDeliveryRequest) (*authv1.SetDeliveryResponse, error) {
	agent, err := s.editSettings(ctx, req.GetId(), func(tx *change.Tx, agent store.AuthAgent) (store.AuthAgent, error) {
		return s.changeDelivery(ctx, tx, agent, req)
	})
	if err != nil {
		return nil, err
	}
	return &authv1.SetDeliveryResponse{Agent: agent}, nil
}

// changeDelivery gives a locked agent the delivery that req asks for.
func (s *Server) changeDelivery(
	ctx context.Context, tx *change.Tx, agent store.AuthAgent, req *authv1.SetDeliveryRequest,
) (store.AuthAgent, error) {
	current, err := s.Delivery.Read(agent)
	if err != nil {
		return store.AuthAgent{}, fmt.Errorf("read the delivery: %w", err)
	}
	kept := current
	if req.Url != nil && delivery.SetBy(agent) != tx.Actor.ID {
		// Otherwise she could read another member's secrets, by having them sent to a server of her own.
		kept.Webhook = nil
	}
	next, err := s.Delivery.Change(kept, req)
	if err != nil {
		return store.AuthAgent{}, fmt.Errorf("check the new delivery: %w", err)
	}
	choice := deliveryChoice{Settings: next, keepsDestination: delivery.KeepsDestination(current, next, req)}
	saved, err := s.saveDelivery(ctx, tx, agent, choice)
	if err != nil {
		return store.AuthAgent{}, err
	}
	if !current.Equal(next) || delivery.SetBy(agent) != delivery.SetBy(saved) {
		tx.Record(audit.DeliveryChanged, targetOf(agent), deliveryDetails(current, next))
	}
	return saved, nil
}

// deliveryDetails says where the wakes go now, without any secret.
func deliveryDetails(previous, next delivery.Settings) audit.Details {
	details := audit.Details{"mode": next.ModeName(), "previous_mode": previous.ModeName()}
	if next.Mode == directory.ModeLocal {
		details["driver"] = next.Driver
		details["target"] = next.Target
		details["watcher_key_id"] = next.WatcherKeyID
	}
	if next.Webhook != nil {
		_, host, _ := strings.Cut(next.Masked().GetOrigin(), "://")
		details["host"] = host
	}
	return details
}

func (s *Server) saveDelivery(
	ctx context.Context, tx *change.Tx, agent store.AuthAgent, choice deliveryChoice,
) (store.AuthAgent, error) {
	setBy, err := choice.chooser(ctx, tx, agent)
	if err != nil {
		return store.AuthAgent{}, err
	}
	settings := choice.Settings
	sealed, err := s.Delivery.Seal(agent.ID, settings)
	if err != nil {
		return store.AuthAgent{}, fmt.Errorf("seal the delivery: %w", err)
	}
	saved, err := tx.SetDelivery(ctx, store.SetDeliveryParams{
		ID:                  agent.ID,
		DeliveryMode:        settings.ModeName(),
		Driver:              rpc.OptionalText(settings.Driver),
		Target:              rpc.OptionalText(settings.Target),
		WatcherKeyID:        settings.WatcherKeyID,
		SealedWebhook:       sealed,
		PollIntervalSeconds: settings.PollIntervalSeconds,
		BatchWindowMs:       settings.BatchWindowMs,
		DeliverySetBy:       setBy,
	})
	if err != nil {
		return store.AuthAgent{}, fmt.Errorf("save the delivery: %w", err)
	}
	return saved, nil
}
