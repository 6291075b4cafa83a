package oauth

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/ratelimit"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/oauthclient"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

const (
	invalidClient = "invalid_client"
	// maxIdleClients is how many clients without a connection are kept for each member who has approved them.
	maxIdleClients = 100
)

var (
	fetchesPerUser = ratelimit.Limit{Max: 60, What: "requests from apps that the relay had to look up"}

	errUnknownClient = fault.Invalid.New(invalidClient,
		"The relay does not know this app, or its registration has expired. "+
			"Remove the relay from the app, and add it again.")
)

// findClient returns the client that a signed-in person is asked about. Nobody else can have a document fetched.
func (s *Server) findClient(ctx context.Context, id string) (oauthclient.Client, error) {
	if !oauthclient.IsDocumentID(id) {
		return s.registeredClient(ctx, id)
	}
	client, found := s.Documents.Cached(id)
	if found {
		return client, nil
	}
	key := "client documents for " + principal.From(ctx).GetUserId()
	err := s.Store.InTx(ctx, func(db *store.Queries) error { return db.Admit(ctx, fetchesPerUser, key, s.Now()) })
	if err != nil {
		return oauthclient.Client{}, fmt.Errorf("count the fetch: %w", err)
	}
	client, err = s.Documents.Fetch(ctx, id)
	if err != nil {
		s.count(documentFailed)
		return client, fault.Invalid.New(invalidClient, "The app's metadata document cannot be used: %s.", err)
	}
	return client, nil
}

func (s *Server) registeredClient(ctx context.Context, text string) (oauthclient.Client, error) {
	id, ok := ids.Parse(text)
	if !ok {
		return oauthclient.Client{}, errUnknownClient
	}
	row, err := s.Store.GetClient(ctx, store.GetClientParams{ID: id, Now: s.Now()})
	if postgres.NoRows(err) {
		return oauthclient.Client{}, errUnknownClient
	}
	if err != nil {
		return oauthclient.Client{}, fmt.Errorf("read client %s: %w", id, err)
	}
	return oauthclient.Client{
		ID:           row.ID,
		Name:         row.Name,
		RedirectURIs: row.RedirectUris,
		SecretHash:   row.SecretHash,
	}, nil
}

// keepClient puts off the end of a registration that a member uses. Its lock comes after those of connections.
func keepClient(ctx context.Context, tx *change.Tx, clientID, memberID string) error {
	if oauthclient.IsDocumentID(clientID) {
		return nil
	}
	kept, err := tx.KeepClient(ctx, store.KeepClientParams{
		ID:        clientID,
		MemberID:  memberID,
		ExpiresAt: tx.Now().Add(usedClientLifetime),
	})
	if err != nil {
		return fmt.Errorf("keep client %s: %w", clientID, err)
	}
	if kept == 0 {
		return errUnknownClient
	}
	return nil
}

func clientProto(id, name string) *authv1.OAuthClient {
	// A registered client's id is no URL, so it has no publisher.
	publisher, _ := oauthclient.Publisher(id)
	return &authv1.OAuthClient{Id: id, Name: name, Publisher: publisher}
}
