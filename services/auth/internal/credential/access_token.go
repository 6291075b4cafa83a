package credential

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// AccessToken proves the agent of an OAuth connection, until it expires or the connection ends.
// It is good at one origin alone, which its principal names for the gateway to check.
var AccessToken = declare(Kind{
	mark:   principal.AccessTokenMark,
	proves: principal.Agent,
	find:   findAccessTokens,
})

// The other secrets of OAuth prove no caller, so they are not declared. Package oauth judges them.
var (
	AuthorizationCode = Kind{mark: "rsa_"}
	RefreshFamily     = Kind{mark: "rsr_"}
	ClientSecret      = Kind{mark: "rsc_"}
)

func findAccessTokens(ctx context.Context, asked query) (holdersByHash, error) {
	tokens, err := asked.db.ByIndex.ListAccessTokenHolders(ctx, store.ListAccessTokenHoldersParams{
		TokenHashes: asked.hashes,
		Recipients:  asked.recipients,
		IsUse:       asked.isUse,
		Now:         asked.now,
		StaleAt:     asked.now.Add(-LastUsedPrecision),
	})
	if err != nil {
		return nil, fmt.Errorf("find access tokens: %w", err)
	}
	asKeys := make([]store.ListKeyHoldersRow, len(tokens))
	for i, token := range tokens {
		asKeys[i] = store.ListKeyHoldersRow(token)
	}
	return agentsOf(asKeys, asked), nil
}
