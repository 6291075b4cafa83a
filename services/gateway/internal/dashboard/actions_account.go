package dashboard

import "github.com/replyslip-go/replyslip/services/gateway/internal/operation"

// accountActions sign a person in and out, and change her own settings.
var accountActions = map[string]action{
	"request-code": {
		operation: operation.RequestCode.Operation,
		arguments: fields("email"),
		next:      (*visit).startCodeStep,
	},
	"verify-code": {
		operation: operation.VerifyCode.Operation,
		arguments: form.signInCode,
		next:      (*visit).endCodeStep,
	},
	"find-terminal": {
		operation: operation.FindTerminalSignIn.Operation,
		arguments: fields("code"),
	},
	"approve-terminal": {
		operation: operation.DecideTerminalSignIn.Operation,
		arguments: terminalDecision(true),
	},
	"deny-terminal": {
		operation: operation.DecideTerminalSignIn.Operation,
		arguments: terminalDecision(false),
	},
	"sign-out": {
		operation: operation.Logout.Operation,
		done:      "You are signed out.",
		next:      goTo("/sign-in"),
	},
	"sign-in-again": {
		operation: operation.Logout.Operation,
		next:      (*visit).signInURL,
	},
	"change-account": {
		operation: operation.Logout.Operation,
		next:      (*visit).signInAsAnother,
	},
	"consent": {
		operation: operation.UpdateMe.Operation,
		arguments: form.consent,
		done:      "Your choice is saved.",
	},
	"notifications": {
		operation: operation.SetNotifications.Operation,
		arguments: form.notifications,
		done:      "Your notifications are saved.",
	},
	"remove-webhook": {
		operation: operation.SetNotifications.Operation,
		arguments: form.withoutWebhook,
		done:      "Your webhook is removed.",
	},
	"test-notifications": {
		operation: operation.TestNotifications.Operation,
		done:      "The test's outcome shows under Recent notifications.",
	},
}
