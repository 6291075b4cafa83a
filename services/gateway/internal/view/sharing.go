package view

import (
	"encoding/json"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// CardOffer is an offer as a guest sees it.
type CardOffer struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	ResultSchema json.RawMessage `json:"result_schema"`
	InputSchema  json.RawMessage `json:"input_schema"`
	ExpectFiles  []string        `json:"expect_files,omitempty"`
	AcceptsFiles bool            `json:"accepts_files"`
}

func CardOfferOf(offer *tasksv1.Offer) CardOffer {
	return CardOffer{
		Name:         offer.GetName(),
		Description:  offer.GetDescription(),
		ResultSchema: orNull(offer.GetResultSchema()),
		InputSchema:  orNull(offer.GetInputSchema()),
		ExpectFiles:  offer.GetExpectFiles(),
		AcceptsFiles: offer.GetAcceptsFiles(),
	}
}

type Card struct {
	Address     string      `json:"address"`
	Name        string      `json:"name"`
	Description *string     `json:"description"`
	Offers      []CardOffer `json:"offers"`
}

type Offer struct {
	ID string `json:"id"`
	CardOffer
	CreatedAt Time `json:"created_at" null:"never"`
}

func OfferOf(offer *tasksv1.Offer) Offer {
	return Offer{ID: offer.GetId(), CardOffer: CardOfferOf(offer), CreatedAt: timeOf(offer.GetCreatedAt())}
}

type Share struct {
	ID               string         `json:"id"`
	AgentID          string         `json:"agent_id"`
	GuestWorkspaceID string         `json:"guest_workspace_id"`
	GuestHandle      string         `json:"guest_handle"`
	Status           string         `json:"status" oneof:"ShareStatus"`
	DailyCap         int32          `json:"daily_cap"`
	Offers           []GrantedOffer `json:"offers"`
	CreatedAt        Time           `json:"created_at" null:"never"`
	UpdatedAt        Time           `json:"updated_at" null:"never"`
}

type GrantedOffer struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func grantedOfferOf(offer *tasksv1.GrantedOffer) GrantedOffer {
	return GrantedOffer{ID: offer.GetId(), Name: offer.GetName()}
}

func ShareOf(share *tasksv1.Share) Share {
	return Share{
		ID:               share.GetId(),
		AgentID:          share.GetAgentId(),
		GuestWorkspaceID: share.GetGuestWorkspaceId(),
		GuestHandle:      share.GetGuestHandle(),
		Status:           share.GetStatus(),
		DailyCap:         share.GetDailyCap(),
		Offers:           rpc.Map(share.GetOffers(), grantedOfferOf),
		CreatedAt:        timeOf(share.GetCreatedAt()),
		UpdatedAt:        timeOf(share.GetUpdatedAt()),
	}
}

type RevokedShare struct {
	Share       Share `json:"share"`
	FailedTasks int32 `json:"failed_tasks"`
}

func RevokedShareOf(res *tasksv1.RevokeShareResponse) RevokedShare {
	return RevokedShare{Share: ShareOf(res.GetShare()), FailedTasks: res.GetFailedTasks()}
}

// ReceivedShare is a share as its guest sees it. It has terms only while it is approved.
type ReceivedShare struct {
	Address     string          `json:"address"`
	Status      string          `json:"status" oneof:"ShareStatus"`
	Description *string         `json:"description"`
	DailyCap    *int32          `json:"daily_cap"`
	Offers      []ReceivedOffer `json:"offers"`
}

type ReceivedOffer struct {
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	ExpectFiles  []string `json:"expect_files,omitempty"`
	AcceptsFiles bool     `json:"accepts_files,omitempty"`
}

func receivedOfferOf(offer *tasksv1.Offer) ReceivedOffer {
	return ReceivedOffer{
		Name:         offer.GetName(),
		Description:  offer.GetDescription(),
		ExpectFiles:  offer.GetExpectFiles(),
		AcceptsFiles: offer.GetAcceptsFiles(),
	}
}

func ReceivedShareOf(share *tasksv1.ReceivedShare) ReceivedShare {
	return ReceivedShare{
		Address:     share.GetAddress(),
		Status:      share.GetStatus(),
		Description: share.Description,
		DailyCap:    share.DailyCap,
		Offers:      rpc.Map(share.GetOffers(), receivedOfferOf),
	}
}
