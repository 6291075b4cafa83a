package store

import (
	"testing"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/export/exporttest"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestEveryColumnIsExportedOrHasAReasonNotToBe(t *testing.T) {
	t.Parallel()
	exporttest.RequireWhole(t, migrations.Auth, Exported, map[string]string{
		"a secret, or what checks one": `
			access_tokens refresh_tokens push_keys agents.sealed_webhook agent_keys.token_hash api_tokens.token_hash
			join_codes.token_hash watcher_keys.token_hash member_sessions.token_hash connections.code_hash
			connections.code_challenge`,
		"a sign-in that is under way": `
			sign_in_codes decoy_codes oidc_sign_ins terminal_sign_ins`,
		"an app's own registration, of which a connection has a copy": `
			oauth_clients`,
		"about other workspaces": `
			users.last_workspace_id loops.other_workspace_ids`,
		"follows from what is exported": `
			api_tokens.ends_at`,
		"the relay's notes on work in hand": `
			events rate_limits waits`,
		"orders a change against the tasks that race it": `
			agents.sharing_epoch agents.reopened_epoch members.epoch`,
	})
}
