package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	httphelper "github.com/zitadel/oidc/v3/pkg/http"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/ratelimit"
	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
	"github.com/replyslip-go/replyslip/services/auth/internal/oauthclient"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// maxUnapprovedClients is for the whole relay. The oldest makes room, so that a flood cannot stop registrations.
const maxUnapprovedClients = 10_000

var registrationsPerNetwork = ratelimit.Limit{Max: 100, What: "registrations of clients from this network"}

// registration is the reply of RFC 7591.
type registration struct {
	oauthclient.Metadata
	IssuedAt int64  `json:"client_id_issued_at"`
	Secret   string `json:"client_secret,omitempty"`
	// SecretExpiresAt goes with a secret, and is 0 for one that does not expire.
	SecretExpiresAt *int64 `json:"client_secret_expires_at,omitempty"`
}

// RegisterClient gives anyone a client's id, which is good for nothing until a member approves it.
func (s *Server) RegisterClient(
	ctx context.Context, req *authv1.RegisterClientRequest,
) (*authv1.RegisterClientResponse, error) {
	reply, err := s.answer(ctx, req.GetCall(), func(w http.ResponseWriter, r *http.Request) {
		client, err := s.register(r.Context(), req.GetCall().GetBody())
		if err != nil {
			op.WriteError(w, r, forClient(r.Context(), err), nil)
			return
		}
		httphelper.MarshalJSONWithStatus(w, client, http.StatusCreated)
	})
	if err != nil {
		return nil, fmt.Errorf("register a client: %w", err)
	}
	return &authv1.RegisterClientResponse{Reply: reply}, nil
}

func (s *Server) register(ctx context.Context, body []byte) (registration, error) {
	metadata, err := readRegistration(body)
	if err != nil {
		return registration{}, err
	}
	now := s.Now()
	metadata.ClientID = ids.New()
	client := registration{Metadata: metadata, IssuedAt: now.Unix()}
	row := store.CreateClientParams{
		ID:           metadata.ClientID,
		Name:         metadata.Name,
		RedirectUris: metadata.RedirectURIs,
		ExpiresAt:    now.Add(newClientLifetime),
	}
	if metadata.AuthMethod != oidc.AuthMethodNone {
		secret := credential.ClientSecret.NewSecret()
		row.SecretHash = secret.Hash
		client.Secret = secret.Text
		client.SecretExpiresAt = new(int64)
	}

	network := store.NetworkKey("client registrations", principal.From(ctx).GetClientIp())
	err = s.Store.InTx(ctx, func(db *store.Queries) error {
		if err := db.Admit(ctx, registrationsPerNetwork, network, now); err != nil {
			return fmt.Errorf("count it: %w", err)
		}
		if err := db.DeleteSurplusUnapprovedClients(ctx, maxUnapprovedClients-1); err != nil {
			return fmt.Errorf("make room for it: %w", err)
		}
		return db.CreateClient(ctx, row)
	})
	if err != nil {
		return registration{}, fmt.Errorf("store the client: %w", err)
	}
	s.count(registered)
	return client, nil
}

// readRegistration returns the metadata as the relay registers it, which RFC 7591 lets differ from what was asked.
func readRegistration(body []byte) (oauthclient.Metadata, error) {
	var asked oauthclient.Metadata
	if err := json.Unmarshal(body, &asked); err != nil {
		return asked, badMetadata(errors.New("the body must be a JSON object with the fields of RFC 7591"))
	}
	if err := oauthclient.CheckRedirects(asked.RedirectURIs); err != nil {
		return asked, &oidc.Error{ErrorType: "invalid_redirect_uri", Description: err.Error()}
	}
	if err := asked.CheckGrant(); err != nil {
		return asked, badMetadata(err)
	}
	method := asked.AuthMethod
	switch {
	case method == oidc.AuthMethodBasic, method == oidc.AuthMethodPost:
	case asked.CanBePublic():
		method = oidc.AuthMethodNone
	default:
		return asked, badMetadata(
			errors.New("token_endpoint_auth_method must be none, client_secret_basic or client_secret_post"))
	}
	return oauthclient.Metadata{
		Name:          asked.ShownName(),
		RedirectURIs:  asked.RedirectURIs,
		GrantTypes:    grantTypes,
		ResponseTypes: []oidc.ResponseType{oidc.ResponseTypeCode},
		AuthMethod:    method,
	}, nil
}

func badMetadata(problem error) error {
	return &oidc.Error{ErrorType: "invalid_client_metadata", Description: problem.Error()}
}
