package oauthclient

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/urlguard"
)

// IsDocumentID reports whether a client's id is meant as the URL of its metadata document.
func IsDocumentID(id string) bool {
	return strings.Contains(id, "://")
}

// Publisher returns the host of a client's metadata document. It refuses a URL from which none is fetched, with an
// error that continues the sentence "The URL ...". It resolves no name, so the dialer checks the address again.
func Publisher(id string) (string, error) {
	target, err := parsePlainURL(id)
	if err != nil {
		return "", err
	}
	segments := strings.Split(target.Path, "/")
	switch {
	case target.Scheme != "https":
		return "", errors.New("must start with https://")
	case strings.Trim(target.Path, "/") == "":
		return "", errors.New("must have a path")
	case slices.Contains(segments, "."), slices.Contains(segments, ".."):
		return "", errors.New("must have no . or .. in its path")
	}
	// The zero guard opens no private address, whatever the operator allows to webhooks.
	public, err := urlguard.Guard{}.Parse(id)
	if err != nil {
		return "", err //nolint:wrapcheck // it continues the same sentence
	}
	return public.Host, nil
}

// readDocument returns the client that the document at the URL id describes.
func readDocument(id string, body []byte) (Client, error) {
	var document Metadata
	if err := json.Unmarshal(body, &document); err != nil {
		return Client{}, errors.New("it is not a client's metadata in JSON")
	}
	if document.ClientID != id {
		return Client{}, errors.New("its client_id is not its own URL")
	}
	if !document.CanBePublic() {
		return Client{}, errors.New("it does not allow the token_endpoint_auth_method none")
	}
	if err := document.CheckGrant(); err != nil {
		return Client{}, fmt.Errorf("its %w", err)
	}
	// A document serves every server, so it may list a redirect that this one refuses. Redirects matches no such one.
	if len(document.RedirectURIs) == 0 {
		return Client{}, errors.New("it has no redirect_uris")
	}
	return Client{ID: id, Name: document.ShownName(), RedirectURIs: document.RedirectURIs}, nil
}
