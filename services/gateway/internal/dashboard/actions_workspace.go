package dashboard

import "github.com/replyslip-go/replyslip/services/gateway/internal/operation"

// workspaceActions change a workspace, who is in it, and which one the visitor is in.
var workspaceActions = map[string]action{
	"workspace": {
		operation: operation.UpdateWorkspace.Operation,
		arguments: form.workspace,
		stored:    ofWorkspace(workspaceSettings),
		check:     (*visit).deadlineFits,
		done:      "The workspace is saved.",
	},
	"handle": {
		operation: operation.UpdateWorkspace.Operation,
		arguments: form.handle,
		stored:    ofWorkspace(handleSettings),
		done:      "The handle is saved.",
	},

	"switch": {
		operation: operation.SwitchWorkspace.Operation,
		arguments: fields("workspace_id"),
		personal:  true,
		next:      (*visit).overviewAfterSwitch,
	},
	// This one has no notice of success, which would discard the text that she typed before she had to switch.
	"switch-here": {
		operation: operation.SwitchWorkspace.Operation,
		arguments: fields("workspace_id"),
		personal:  true,
		next:      (*visit).hereAfterSwitch,
	},
	"create-workspace": {
		operation: operation.CreateWorkspace.Operation,
		arguments: fields("name"),
		done:      "The workspace is made, and you are in it.",
		next:      (*visit).openMadeWorkspace,
	},
	"accept-invitation": {
		operation: operation.AcceptInvitation.Operation,
		subject:   "invitation",
		personal:  true,
		done:      "You have joined this workspace.",
		next:      (*visit).openMadeWorkspace,
	},
	"decline-invitation": {
		operation: operation.DeclineInvitation.Operation,
		subject:   "invitation",
		personal:  true,
		done:      "The invitation is declined.",
		next:      (*visit).afterDeclining,
	},

	"invite-member": {
		operation: operation.CreateInvitation.Operation,
		arguments: fields("email", "role"),
		done:      "The invitation is made. Its link is in the list.",
	},
	"revoke-invitation": {
		operation: operation.RevokeInvitation.Operation,
		subject:   "invitation",
		done:      "The invitation is revoked.",
	},
	"edit-member": {
		operation: operation.UpdateMember.Operation,
		arguments: fields("name", "description"),
		stored:    (*visit).storedProfile,
		done:      "The profile is saved.",
	},
	"change-role": {
		operation: operation.UpdateMember.Operation,
		arguments: fields("role"),
		done:      "The role is saved.",
	},
	"make-viewer": {
		operation: operation.UpdateMember.Operation,
		arguments: form.viewerRole,
		done:      "The role is now viewer.",
	},
	"remove-member": {
		operation: operation.RemoveMember.Operation,
		arguments: fields("agents"),
		done:      "The member is removed.",
		next:      goTo(membersPath),
	},
	"leave": {
		operation: operation.RemoveMember.Operation,
		done:      "You have left the workspace.",
		next:      (*visit).afterLeaving,
	},
}
