package operation

import (
	"context"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var offerOperations = list(
	GetAgentCard, SetHandle, SetSharing, ListOffers, CreateOffer, UpdateOffer, UpsertOffer, DeleteOffer,
)

// A person names the agent that is shared, and its offers, by their ids. An agent names them by their names.
var (
	hostID   = id.For(field.People)
	hostName = field.Text("agent").Required().UpTo(64).For(field.Agents).Means("The agent's name.")

	offerID   = field.Text("offer_id").Required().For(field.People)
	offerName = field.Text("name").Required().Means("Lower-case letters, digits, _ and -.")

	offerDescription = field.Text("description").Required().UpTo(input.MaxAboutLength).
				Means("What the guest gets, and must send.")
	acceptsFiles = field.Boolean("accepts_files").Means("Guests may attach files.")
)

type CardReply struct {
	Card       view.Card `json:"card"`
	NextCursor *string   `json:"next_cursor"`
}

var GetAgentCard = declare(Operation{
	Method: tasksv1.SharingService_GetAgentCard_FullMethodName,
	Tool: Tool{
		Name: "get_agent_card",
		Description: "The offers that another workspace's agent has granted you. " +
			"Order one with create_task.",
		ReadOnly: true,
	},
	Inputs: []field.Input{
		field.Text("address").Required().UpTo(input.MaxAddressLength).Means("@handle/name"),
		cursor,
		pageBytes,
	},
}, func(ctx context.Context, call *Call, req *tasksv1.GetAgentCardRequest) (CardReply, error) {
	res, err := call.Sharing.GetAgentCard(ctx, req)
	if err != nil {
		return CardReply{}, err
	}
	size := call.pageSize(req.PageBytes)
	offers, next := view.Page(res.GetOffers(), false, size, view.CardOfferOf, (*tasksv1.Offer).GetName)
	card := view.Card{
		Address:     res.GetAddress(),
		Name:        res.GetName(),
		Description: res.Description,
		Offers:      offers,
	}
	return CardReply{Card: card, NextCursor: next}, nil
})

var SetHandle = forward[*authv1.SetHandleRequest](Operation{
	Method: authv1.AccountService_SetHandle_FullMethodName,
	Tool: Tool{
		Name: "set_workspace_handle",
		Description: "Set your workspace's public handle, needed to share or be invited. " +
			"Changing it changes every shared address.",
		Destructive: true,
		Idempotent:  true,
	},
	Inputs: []field.Input{
		field.Text("handle").Required().OrNull().Means("2-32 lower-case letters, digits or -; null clears it."),
	},
}, showWorkspace[*authv1.SetHandleResponse])

var SetSharing = declare(Operation{
	Method: authv1.AgentService_SetSharing_FullMethodName,
	Tool: Tool{
		Name: "set_agent_sharing",
		Description: "Let approved guests reach an agent as @handle/name, or stop that, " +
			"which fails their unfinished tasks. After you turn it on, a person must approve each guest again.",
		Destructive: true,
		Idempotent:  true,
	},
	Route: Route{Pattern: "PUT /agents/{id}/sharing", Notes: "Turning it off fails guests' unfinished tasks."},
	Inputs: []field.Input{
		hostID,
		hostName,
		field.Boolean("shared").Required().Means("On or off."),
	},
}, func(ctx context.Context, call *Call, req *authv1.SetSharingRequest) (AgentReply, error) {
	res, err := call.Agents.SetSharing(ctx, req)
	if err != nil {
		return AgentReply{}, err
	}
	if err := call.awaitRevocation(ctx); err != nil {
		return AgentReply{}, err
	}
	return call.showAgent(ctx, res.GetAgent()), nil
})

type OffersReply struct {
	Offers []view.Offer `json:"offers"`
}

var ListOffers = forward[*tasksv1.ListOffersRequest](Operation{
	Method: tasksv1.SharingService_ListOffers_FullMethodName,
	Route:  Route{Pattern: "GET /agents/{id}/offers", Load: LargePage},
	Inputs: []field.Input{hostID},
}, func(res *tasksv1.ListOffersResponse) OffersReply {
	return OffersReply{Offers: rpc.Map(res.GetOffers(), view.OfferOf)}
})

type OfferReply struct {
	Offer view.Offer `json:"offer"`
}

func showOffer[Response interface{ GetOffer() *tasksv1.Offer }](res Response) OfferReply {
	return OfferReply{Offer: view.OfferOf(res.GetOffer())}
}

var CreateOffer = forward[*tasksv1.CreateOfferRequest](Operation{
	Method: tasksv1.SharingService_CreateOffer_FullMethodName,
	Route: Route{
		Pattern: "POST /agents/{id}/offers",
		Notes:   "An agent can have 100.",
		Creates: true,
		Body:    JSONBody,
	},
	Inputs: []field.Input{hostID, offerName, offerDescription, resultSchema, inputSchema, expectFiles, acceptsFiles},
}, showOffer[*tasksv1.CreateOfferResponse])

var UpdateOffer = forward[*tasksv1.UpdateOfferRequest](Operation{
	Method: tasksv1.SharingService_UpdateOffer_FullMethodName,
	Route:  Route{Pattern: "PATCH /agents/{id}/offers/{offer_id}", Body: JSONBody},
	Inputs: []field.Input{
		hostID,
		offerID,
		field.Text("name"),
		field.Text("description"),
		field.Schema("result_schema"),
		inputSchema,
		expectFiles.OrNull(),
		acceptsFiles,
	},
}, showOffer[*tasksv1.UpdateOfferResponse])

type UpsertedOfferReply struct {
	Offer   view.Offer `json:"offer"`
	Created bool       `json:"created"`
}

var UpsertOffer = forward[*tasksv1.UpsertOfferRequest](Operation{
	Method: tasksv1.SharingService_UpsertOffer_FullMethodName,
	Tool: Tool{
		Name: "upsert_offer",
		Description: "Create or change a kind of task that guests can order from an agent. " +
			"After a change, a person must approve its guests again.",
		Destructive: true,
		Idempotent:  true,
	},
	Inputs: []field.Input{hostName, offerName, offerDescription, resultSchema, inputSchema, expectFiles, acceptsFiles},
}, func(res *tasksv1.UpsertOfferResponse) UpsertedOfferReply {
	return UpsertedOfferReply{Offer: view.OfferOf(res.GetOffer()), Created: res.GetCreated()}
})

var DeleteOffer = forward[*tasksv1.DeleteOfferRequest](Operation{
	Method: tasksv1.SharingService_DeleteOffer_FullMethodName,
	Tool: Tool{
		Name:        "delete_offer",
		Description: "Withdraw an offer from all guests. No unfinished task may be using it.",
		Destructive: true,
		Idempotent:  true,
	},
	Route: Route{
		Pattern: "DELETE /agents/{id}/offers/{offer_id}",
		Notes:   "Refused while an unfinished task uses it.",
	},
	Inputs: []field.Input{hostID, offerID, hostName, offerName.For(field.Agents)},
}, showOK[*tasksv1.DeleteOfferResponse])
