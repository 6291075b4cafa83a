package dashboard

import (
	"slices"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

type sharingPage struct {
	Approvals []concern
	// Agents has those that are not revoked.
	Agents []listedAgent
	// Received is what other workspaces share with this one.
	Received operation.ReceivedSharesReply
}

func loadSharing(v *visit) (any, error) {
	agents, err := v.agents()
	if err != nil {
		return nil, err
	}
	pending, err := ask(v, operation.ListPendingShares, &tasksv1.ListPendingSharesRequest{})
	if err != nil {
		return nil, err
	}
	received, err := ask(v, operation.ListReceivedShares, &tasksv1.ListReceivedSharesRequest{Cursor: v.Query("cursor")})
	if err != nil {
		return nil, err
	}
	shown := sharingPage{Approvals: approvals(pending.Shares, agents), Received: received}
	shown.Agents = slices.DeleteFunc(agents, func(agent listedAgent) bool { return agent.RevokedAt != nil })
	return shown, nil
}

type agentSharingPage struct {
	Agent  listedAgent
	Offers []view.Offer
	Guests []guestRow
	// Forms has one for each offer, and ends with that of a new one.
	Forms []schemaForm
}

// AcceptingFiles names the offers of a share with which its guest can send files.
func (p agentSharingPage) AcceptingFiles(share view.Share) []string {
	granted := offerNames(share)
	var names []string
	for _, offer := range p.Offers {
		if offer.AcceptsFiles && slices.Contains(granted, offer.Name) {
			names = append(names, offer.Name)
		}
	}
	return names
}

func loadAgentSharing(v *visit) (any, error) {
	id, err := v.pathID()
	if err != nil {
		return nil, err
	}
	host, err := v.agentPage(id)
	if err != nil {
		return nil, err
	}
	// An approval names the version of the share that was read, and a change of an offer gives the share a new one.
	// So with the shares read first, nobody approves an offer that differs from the one on the page.
	shares, err := v.shares()
	if err != nil {
		return nil, err
	}
	offers, err := ask(v, operation.ListOffers, &tasksv1.ListOffersRequest{Id: id})
	if err != nil {
		return nil, err
	}
	v.loadTeam()
	v.Title = "Sharing " + host.Agent.Name
	forms := rpc.Map(offers.Offers, offerForm)
	for i := range forms {
		forms[i].OnlyOfferOf = guestsWithOnly(forms[i].OfferID, shares)
	}
	forms = append(forms, schemaForm{Action: "create-offer"})
	return agentSharingPage{
		Agent:  host.Agent,
		Offers: offers.Offers,
		Guests: rpc.Map(shares, v.guestRow),
		Forms:  v.keepTyped(forms),
	}, nil
}

func offerForm(offer view.Offer) schemaForm {
	return schemaForm{
		Action:       "update-offer",
		OfferID:      offer.ID,
		Name:         offer.Name,
		Description:  offer.Description,
		ResultSchema: indented(offer.ResultSchema),
		InputSchema:  indented(offer.InputSchema),
		ExpectFiles:  patternsText(offer.ExpectFiles),
		AcceptsFiles: offer.AcceptsFiles,
		Stored:       true,
	}
}
