package oauth

import (
	"context"
	"crypto/subtle"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
	"github.com/replyslip-go/replyslip/services/auth/internal/oauthclient"
)

// grantTypes are those of every client.
var grantTypes = []oidc.GrantType{oidc.GrantTypeCode, oidc.GrantTypeRefreshToken}

// grants is what the library calls once it has read a request. It refuses the grants that have no method here.
type grants struct {
	op.UnimplementedServer
	server *Server
}

// verifiedClient is a client as the library needs it for grantTypes. The rest of op.Client is for OpenID Connect and
// for other grants, and is never called.
type verifiedClient struct {
	op.Client
	id string
}

func (c verifiedClient) GetID() string                { return c.id }
func (c verifiedClient) GrantTypes() []oidc.GrantType { return grantTypes }

// VerifyClient checks a client's secret, if it has one, and what all its requests have in common.
func (g grants) VerifyClient(ctx context.Context, r *op.Request[op.ClientCredentials]) (op.Client, error) {
	origin := exchangeOf(ctx).origin
	if repeatsParameter(r.Form) {
		return nil, oidc.ErrInvalidRequest().WithDescription("A parameter is repeated.")
	}
	if !resourcesAreAt(origin, r.Form) {
		return nil, wrongResource(origin)
	}
	// A client with a document has no secret. Its connection shows that the document was good, so none is fetched.
	if oauthclient.IsDocumentID(r.Data.ClientID) {
		return verifiedClient{id: r.Data.ClientID}, nil
	}
	client, err := g.server.registeredClient(ctx, r.Data.ClientID)
	if err != nil {
		return nil, forClient(ctx, err)
	}
	hasSecret := client.SecretHash != nil
	if hasSecret && subtle.ConstantTimeCompare(client.SecretHash, credential.Hash(r.Data.ClientSecret)) != 1 {
		return nil, forClient(ctx, errUnknownClient)
	}
	return verifiedClient{id: client.ID}, nil
}

func (g grants) CodeExchange(ctx context.Context, r *op.ClientRequest[oidc.AccessTokenRequest]) (*op.Response, error) {
	tokens, err := g.server.tradeCode(ctx, presenterOf(ctx, r.Client), r.Data)
	if err != nil {
		return nil, forClient(ctx, err)
	}
	return op.NewResponse(tokens), nil
}

func (g grants) RefreshToken(ctx context.Context, r *op.ClientRequest[oidc.RefreshTokenRequest]) (*op.Response, error) {
	tokens, err := g.server.refresh(ctx, presenterOf(ctx, r.Client), r.Data.RefreshToken)
	if err != nil {
		return nil, forClient(ctx, err)
	}
	return op.NewResponse(tokens), nil
}

func (g grants) Revocation(ctx context.Context, r *op.ClientRequest[oidc.RevocationRequest]) (*op.Response, error) {
	if err := g.server.revoke(ctx, presenterOf(ctx, r.Client), r.Data.Token); err != nil {
		return nil, forClient(ctx, err)
	}
	return op.NewResponse(struct{}{}), nil
}

func presenterOf(ctx context.Context, client op.Client) presenter {
	return presenter{clientID: client.GetID(), origin: exchangeOf(ctx).origin}
}
