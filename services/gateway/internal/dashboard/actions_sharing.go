package dashboard

import "github.com/replyslip-go/replyslip/services/gateway/internal/operation"

// sharingActions offer an agent to other workspaces.
var sharingActions = map[string]action{
	"share": {
		operation: operation.SetSharing.Operation,
		arguments: always("shared", true),
		done:      "Sharing is on.",
	},
	"unshare": {
		operation: operation.SetSharing.Operation,
		arguments: always("shared", false),
		done:      "Sharing is off.",
	},
	"create-offer": {
		operation: operation.CreateOffer.Operation,
		arguments: form.newOffer,
		done:      "The offer is saved.",
	},
	"update-offer": {
		operation: operation.UpdateOffer.Operation,
		subject:   "offer",
		arguments: form.offer,
		stored:    (*visit).storedOffer,
		done:      "The offer is saved.",
	},
	"delete-offer": {
		operation: operation.DeleteOffer.Operation,
		subject:   "offer",
		done:      "The offer is deleted.",
	},
	"invite": {
		operation: operation.InviteGuest.Operation,
		arguments: form.invitation,
		check:     (*visit).guestIsNew,
		done:      "The invitation is saved.",
	},
	"update-share": {
		operation: operation.UpdateShare.Operation,
		subject:   "share",
		arguments: form.terms,
		stored:    (*visit).storedShare,
		check:     (*visit).capIsGiven,
		done:      "The guest's terms are saved.",
	},
	"approve": {
		operation: operation.ApproveShare.Operation,
		subject:   "share",
		arguments: fields("updated_at"),
		done:      "The guest is approved.",
	},
	"revoke-share": {
		operation: operation.RevokeShare.Operation,
		subject:   "share",
		done:      "The guest's access is revoked.",
	},
}
