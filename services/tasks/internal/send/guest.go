package send

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/tasks/internal/sharing"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// addressToHost makes another workspace's shared agent the recipient of next, and validates the input by its offer.
func (s Service) addressToHost(ctx context.Context, call TaskCall, next *outgoing, to string) error {
	address, err := sharing.ParseAddress(to)
	if err != nil {
		return fmt.Errorf("read the recipient's address: %w", err)
	}
	if err := checkGuestCall(call); err != nil {
		return err
	}
	host, err := s.Directory.FindSharedAgent(ctx, address.Handle, address.Name)
	if err != nil {
		return fmt.Errorf("find the shared agent: %w", err)
	}
	guestWorkspaceID := next.Sender.WorkspaceID
	if host.GetWorkspaceId() == guestWorkspaceID {
		return task.InvalidRecipient("That agent is in your own workspace. Send to %s, with a result_schema.",
			address.Name)
	}

	// The offer is needed now for its schemas. lockShare checks the access again.
	offer, err := sharing.OfferFor(ctx, s.Store.Queries, host, guestWorkspaceID, call.Offer, s.Now())
	if err != nil {
		return fmt.Errorf("find the host's offer: %w", err)
	}
	if err := next.followFileTerms(offer); err != nil {
		return err
	}
	payer := payerOf(guestWorkspaceID, host.GetWorkspaceId())
	request := next.Request
	request.Input = call.Request.Input
	request.InputSchema = offer.InputSchema
	request.ResultSchema = offer.ResultSchema
	request.AssertFormats = false
	if request.Priority != 0 {
		// A guest has no say in the order of its host's work.
		request.Priority = 0
		warning.Add(ctx, "A task for another workspace always has normal priority.")
	}
	next.Request, err = s.Validator.SavedRequest(ctx, payer, request)
	if err != nil {
		return err
	}

	next.Recipient = partyOf(host)
	next.Recipient.Handle = address.Handle
	next.candidates = []*directory.Agent{host}
	next.toHost = true
	return nil
}

// followFileTerms refuses files unless the offer accepts them, and has the task expect the files that the offer does.
func (o *outgoing) followFileTerms(offer store.TasksOffer) error {
	if len(o.Files) > 0 && !offer.AcceptsFiles {
		refusal := fault.Forbidden.New("files_not_accepted",
			"The offer %s takes no files. Send the task without them, or ask its owner to turn on accepts_files.",
			offer.Name)
		return refusal.About("files", "cannot go with this offer, which takes none")
	}
	o.Request.ExpectFiles = offer.ExpectFiles
	return nil
}

// payerOf says who pays for the checks of a new task. For a guest's task the host wrote the schema and the guest the
// rest. They pay as a pair, so neither can use up the other's turns.
func payerOf(senderWorkspaceID, recipientWorkspaceID string) string {
	if senderWorkspaceID == recipientWorkspaceID {
		return senderWorkspaceID
	}
	return senderWorkspaceID + " " + recipientWorkspaceID
}

// checkGuestCall requires an offer, and refuses what only an offer may decide. A group that also has recipients in its
// own workspace may bring a schema for those.
func checkGuestCall(call TaskCall) error {
	bringsSchema := call.Request.ResultSchema != nil || call.Request.AssertFormats || call.Template != ""
	if bringsSchema && call.onlyToHosts() {
		return fault.Invalid.New("result_schema_forbidden",
			"A shared agent's offer decides the schema. Leave out result_schema, assert_formats and template.")
	}
	if len(call.Request.ExpectFiles) > 0 && call.onlyToHosts() {
		return input.Refuse("expect_files", "is decided by a shared agent's offer; leave it out")
	}
	if call.Offer == "" {
		return fault.Invalid.New("offer_required",
			"Name one of the agent's offers in offer. Call get_agent_card to see them.")
	}
	return nil
}

// lockShares locks the share of each task that goes to a host. It goes by the hosts' ids, so that two groups cannot
// deadlock.
func (s Service) lockShares(
	ctx context.Context, tx *store.Queries, caller *principal.Principal, offerName string, tasks []*outgoing,
) error {
	byRecipient := slices.Clone(tasks)
	slices.SortFunc(byRecipient, func(a, b *outgoing) int { return cmp.Compare(a.Recipient.ID, b.Recipient.ID) })
	for _, next := range byRecipient {
		if !next.toHost {
			continue
		}
		if err := s.lockShare(ctx, tx, caller, offerName, next); err != nil {
			return err
		}
	}
	return nil
}

// lockShare locks the share under which a guest's task goes, and gives the task the offer's terms for its result.
func (s Service) lockShare(
	ctx context.Context, tx *store.Queries, caller *principal.Principal, offerName string, next *outgoing,
) error {
	host := next.candidates[0]
	share, offer, err := sharing.Admit(ctx, tx, host, caller.GetWorkspaceId(), offerName, s.Now)
	if err != nil {
		return fmt.Errorf("admit a guest's task: %w", err)
	}
	if !bytes.Equal(offer.InputSchema, next.Request.InputSchema) {
		return fault.Conflict.New("offer_changed",
			"The offer has just been changed. Call get_agent_card, then send the task again.")
	}
	if err := next.followFileTerms(offer); err != nil {
		return err
	}
	next.Guest = task.Guest{
		ShareID:      share.ID,
		SharingEpoch: host.GetSharingEpoch(),
		OfferID:      offer.ID,
		OfferName:    offer.Name,
	}
	next.Sender.Handle = cmp.Or(caller.GetWorkspaceHandle(), share.GuestHandle)
	if !bytes.Equal(offer.ResultSchema, next.Request.ResultSchema) {
		// The host has just changed it. No schema is compiled under a lock, so this assumes that 0.1.0 misreads it.
		next.Request.ResultSchema = offer.ResultSchema
		next.Request.PlainDraft7 = false
		next.Request.BarsFirstRelease = true
	}
	return nil
}
