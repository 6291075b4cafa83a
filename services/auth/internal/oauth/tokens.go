package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/ratelimit"
	"github.com/replyslip-go/replyslip/services/auth/internal/actor"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

var (
	// verifierPattern is that of RFC 7636.
	verifierPattern = regexp.MustCompile(`^[\w.~-]{43,128}$`)
	// refreshesPerConnection also bounds how many tokens a connection has.
	refreshesPerConnection = ratelimit.Limit{Max: 60, What: "refreshes of this connection"}

	errNoConnection = oidc.ErrInvalidGrant().WithDescription(
		"The code or the token is unknown, has expired, has been revoked, or is for another client or origin.")
	errWrongProof = oidc.ErrInvalidGrant().WithDescription(
		"The code_verifier or the redirect_uri is not that of the authorization request.")
	errReused = oidc.ErrInvalidGrant().WithDescription(
		"The code or the token has been used before, so its connection has ended. Authorize again.")
)

// presenter is who shows a code or a token, and where.
type presenter struct {
	clientID string
	origin   string
}

// grant is a connection that a change has locked.
type grant struct {
	store.AuthConnection
	agent       audit.Target
	workspaceID string
}

// tokenPair is the reply of the token endpoint.
type tokenPair = *oidc.AccessTokenResponse

// tradeCode gives a connection its first tokens.
func (s *Server) tradeCode(ctx context.Context, by presenter, req *oidc.AccessTokenRequest) (tokenPair, error) {
	return s.trade(ctx, connected, func(tx *change.Tx) (tokenPair, error) {
		held, err := lockGrant(ctx, tx, by, store.FindConnectionParams{CodeHash: credential.Hash(req.Code)})
		if err != nil {
			return nil, err
		}
		// This comes first, so that someone who has only seen the code can neither spend it nor end its connection.
		if !held.isProvedBy(req) {
			return nil, errWrongProof
		}
		if held.FamilyHash != nil {
			return nil, s.endGrant(ctx, tx, held, codeReused)
		}
		return issue(ctx, tx, held, credential.RefreshFamily.NewSecret().Text)
	})
}

func (g grant) isProvedBy(req *oidc.AccessTokenRequest) bool {
	challenge := &oidc.CodeChallenge{Challenge: g.CodeChallenge, Method: oidc.CodeChallengeMethodS256}
	return req.RedirectURI == g.RedirectUri && verifierPattern.MatchString(req.CodeVerifier) &&
		oidc.VerifyCodeChallenge(challenge, req.CodeVerifier)
}

// refresh trades a refresh token for new tokens.
//
// Racing refreshes each get a refresh token, and the client may keep any of them. The first that is used spends them
// all. So a thief and the client cannot both go on: whoever comes second ends the connection.
func (s *Server) refresh(ctx context.Context, by presenter, token string) (tokenPair, error) {
	family := familyOf(token)
	return s.trade(ctx, refreshed, func(tx *change.Tx) (tokenPair, error) {
		held, err := lockGrant(ctx, tx, by, store.FindConnectionParams{FamilyHash: credential.Hash(family)})
		if err != nil {
			return nil, err
		}
		now := tx.Now()
		err = tx.DeleteDeadTokens(ctx, store.DeleteDeadTokensParams{
			ConnectionID: held.ID,
			Now:          now,
			SpentBy:      now.Add(-raceWindow),
		})
		if err != nil {
			return nil, fmt.Errorf("delete its dead tokens: %w", err)
		}
		shown, err := tx.GetRefreshToken(ctx, store.GetRefreshTokenParams{
			TokenHash:    credential.Hash(token),
			ConnectionID: held.ID,
		})
		if postgres.NoRows(err) {
			return nil, s.endGrant(ctx, tx, held, refreshReused)
		}
		if err != nil {
			return nil, fmt.Errorf("read the refresh token: %w", err)
		}

		if err := tx.Admit(ctx, refreshesPerConnection, "refreshes of "+held.ID, now); err != nil {
			return nil, fmt.Errorf("count the refresh: %w", err)
		}
		if shown.SpentAt == nil {
			err := tx.SpendRefreshTokens(ctx, store.SpendRefreshTokensParams{ConnectionID: held.ID, Now: now})
			if err != nil {
				return nil, fmt.Errorf("spend the refresh token: %w", err)
			}
		}
		return issue(ctx, tx, held, family)
	})
}

// familyOf returns the part of a refresh token that is the same for all those of its connection.
func familyOf(refreshToken string) string {
	family, _, _ := strings.Cut(refreshToken, ".")
	return family
}

// trade runs a change that issues tokens. Work that finds a reuse ends the connection, and returns neither tokens nor
// an error, because that end must commit although the client is refused.
func (s *Server) trade(ctx context.Context, event string, work func(*change.Tx) (tokenPair, error)) (tokenPair, error) {
	tokens, err := change.Returning(ctx, s.Changes, work)
	if err != nil {
		return nil, fmt.Errorf("trade for tokens: %w", err)
	}
	if tokens == nil {
		return nil, errReused
	}
	s.count(event)
	return tokens, nil
}

// revoke ends the whole connection of an access token or a refresh token. An unknown one is no error (RFC 7009).
func (s *Server) revoke(ctx context.Context, by presenter, token string) error {
	err := s.Changes.Run(ctx, func(tx *change.Tx) error {
		held, err := lockGrant(ctx, tx, by, store.FindConnectionParams{
			AccessHash: credential.Hash(token),
			FamilyHash: credential.Hash(familyOf(token)),
		})
		if err != nil {
			return err
		}
		return s.endGrant(ctx, tx, held, revoked)
	})
	if err != nil && !errors.Is(err, errNoConnection) {
		return fmt.Errorf("end the token's connection: %w", err)
	}
	return nil
}

// lockGrant locks the presenter's live connection that has one of the hashes.
func lockGrant(ctx context.Context, tx *change.Tx, by presenter, hashes store.FindConnectionParams) (grant, error) {
	found, err := tx.FindConnection(ctx, hashes)
	if postgres.NoRows(err) {
		return grant{}, errNoConnection
	}
	if err != nil {
		return grant{}, fmt.Errorf("find the connection: %w", err)
	}
	// A visitor has no workspace, so the change has yet to take the lock that comes before all others.
	if err := tx.HoldMembers(ctx, found.WorkspaceID); err != nil {
		return grant{}, fmt.Errorf("lock the workspace's members: %w", err)
	}
	connection, err := tx.LockConnection(ctx, store.LockConnectionParams{ID: found.ID, Now: tx.Now()})
	if postgres.NoRows(err) {
		return grant{}, errNoConnection
	}
	if err != nil {
		return grant{}, fmt.Errorf("lock connection %s: %w", found.ID, err)
	}
	if connection.ClientID != by.clientID || connection.Origin != by.origin {
		return grant{}, errNoConnection
	}
	return grant{
		AuthConnection: connection,
		agent:          audit.Target{ID: connection.AgentID, Name: found.AgentName},
		workspaceID:    found.WorkspaceID,
	}, nil
}

func (s *Server) endGrant(ctx context.Context, tx *change.Tx, held grant, reason string) error {
	// The audit log names the agent for its client's own revocation, and the relay for an end that a reuse has caused.
	tx.Actor = actor.Actor{Kind: principal.Service, WorkspaceID: held.workspaceID}
	if reason == revoked {
		tx.Actor.Kind = principal.Agent
		tx.Actor.ID = held.agent.ID
		tx.Actor.Name = held.agent.Name
	}
	_, err := s.end(ctx, tx, held.agent, held.ID, reason)
	return err
}

// issue adds a pair of tokens to a connection, and lets that last longer. Earlier access tokens stay good, since calls
// may be under way with them.
func issue(ctx context.Context, tx *change.Tx, held grant, family string) (tokenPair, error) {
	now := tx.Now()
	access := credential.AccessToken.NewSecret()
	err := tx.CreateAccessToken(ctx, store.CreateAccessTokenParams{
		TokenHash:    access.Hash,
		ConnectionID: held.ID,
		ExpiresAt:    now.Add(accessLifetime),
	})
	if err != nil {
		return nil, fmt.Errorf("store the access token: %w", err)
	}
	refresh := family + "." + rand.Text()
	err = tx.CreateRefreshToken(ctx, store.CreateRefreshTokenParams{
		TokenHash:    credential.Hash(refresh),
		ConnectionID: held.ID,
	})
	if err != nil {
		return nil, fmt.Errorf("store the refresh token: %w", err)
	}
	err = tx.RenewConnection(ctx, store.RenewConnectionParams{
		ID:         held.ID,
		FamilyHash: credential.Hash(family),
		ExpiresAt:  now.Add(idleLifetime),
	})
	if err != nil {
		return nil, fmt.Errorf("renew the connection: %w", err)
	}
	if err := keepClient(ctx, tx, held.ClientID, held.MemberID); err != nil {
		return nil, err
	}
	return &oidc.AccessTokenResponse{
		AccessToken:  access.Text,
		TokenType:    oidc.BearerToken,
		RefreshToken: refresh,
		ExpiresIn:    uint64(accessLifetime.Seconds()),
	}, nil
}
