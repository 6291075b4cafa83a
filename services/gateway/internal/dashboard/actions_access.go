package dashboard

import "github.com/replyslip-go/replyslip/services/gateway/internal/operation"

// accessActions make and revoke join codes, watcher keys, tokens and sessions.
var accessActions = map[string]action{
	"create-code": {
		operation: operation.CreateJoinCode.Operation,
		arguments: form.joinCode,
	},
	"rotate-code": {
		operation: operation.RotateJoinCode.Operation,
		subject:   "code",
	},
	"revoke-code": {
		operation: operation.RevokeJoinCode.Operation,
		subject:   "code",
		done:      "The join code is revoked.",
	},
	"create-watcher": {
		operation: operation.CreateWatcherKey.Operation,
		arguments: fields("name"),
	},
	"revoke-watcher": {
		operation: operation.RevokeWatcherKey.Operation,
		subject:   "key",
		done:      "The watcher key is revoked.",
	},

	"create-token": {
		operation: operation.CreateToken.Operation,
		arguments: form.token,
	},
	"revoke-token": {
		operation: operation.RevokeToken.Operation,
		subject:   "token",
		done:      "The token is revoked.",
	},
	"revoke-session": {
		operation: operation.RevokeSession.Operation,
		subject:   "session",
		personal:  true,
		done:      "The session has ended.",
	},
	"revoke-other-sessions": {
		operation: operation.RevokeOtherSessions.Operation,
		personal:  true,
		done:      "Your other sessions have ended.",
	},
}
