package operator

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// Reseal puts one page of the stored webhooks under the current ENCRYPTION_KEY.
func (s *Server) Reseal(ctx context.Context, req *authv1.ResealRequest) (*authv1.ResealResponse, error) {
	webhooks, err := s.Store.ListSealedWebhooks(ctx, pageStart(req.GetAfterId()))
	if err != nil {
		return nil, fmt.Errorf("list the sealed webhooks: %w", err)
	}
	res := &authv1.ResealResponse{Checked: int32(len(webhooks))}
	for _, webhook := range webhooks {
		resealed, err := s.reseal(ctx, webhook)
		if err != nil {
			return nil, err
		}
		if resealed {
			res.Resealed++
		}
		res.LastId = webhook.ID
	}
	return res, nil
}

// reseal reports whether it rewrote the webhook. It leaves one that is under the current key, or has just changed.
func (s *Server) reseal(ctx context.Context, webhook store.ListSealedWebhooksRow) (bool, error) {
	_, err := s.Keys.Current.Open(webhook.ID, webhook.SealedWebhook)
	isCurrent := err == nil
	if isCurrent {
		return false, nil
	}
	data, err := s.Keys.Open(webhook.ID, webhook.SealedWebhook)
	if err != nil {
		return false, fault.Conflict.New("unknown_key",
			"The webhook of %s %s is under a key that this auth service lacks. "+
				"Add it to REPLYSLIP_ACCEPTED_ENCRYPTION_KEYS.", webhook.Holder, webhook.ID)
	}

	params := store.ReplaceSealedWebhookParams{
		ID:       webhook.ID,
		Sealed:   webhook.SealedWebhook,
		Resealed: s.Keys.Seal(webhook.ID, data),
	}
	replaced, err := change.Returning(ctx, s.Changes, func(tx *change.Tx) (int64, error) {
		switch webhook.Holder {
		case "member":
			return tx.ReplaceMemberWebhook(ctx, store.ReplaceMemberWebhookParams(params))
		case "workspace":
			return tx.ReplacePushKey(ctx, store.ReplacePushKeyParams(params))
		default:
			return tx.ReplaceSealedWebhook(ctx, params)
		}
	})
	if err != nil {
		return false, fmt.Errorf("reseal the webhook of %s %s: %w", webhook.Holder, webhook.ID, err)
	}
	return replaced > 0, nil
}
