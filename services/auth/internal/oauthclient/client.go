// Package oauthclient holds the rules for what an OAuth client says of itself, in a registration or in a metadata
// document, and fetches such documents. All of that is a stranger's text.
package oauthclient

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"github.com/replyslip-go/replyslip/pkg/input"
)

const (
	maxNameLength = 80
	unnamed       = "An unnamed app"
)

// Client is a program that asks to act as an agent.
type Client struct {
	// ID is a UUID from a registration, or the URL of a metadata document.
	ID           string
	Name         string
	RedirectURIs []string
	// SecretHash is nil for a client that has no secret.
	SecretHash []byte
}

// Metadata is the part of RFC 7591's fields that the relay reads.
type Metadata struct {
	ClientID      string              `json:"client_id"`
	Name          string              `json:"client_name"`
	RedirectURIs  []string            `json:"redirect_uris"`
	GrantTypes    []oidc.GrantType    `json:"grant_types"`
	ResponseTypes []oidc.ResponseType `json:"response_types"`
	AuthMethod    oidc.AuthMethod     `json:"token_endpoint_auth_method"`
	// AuthMethods lists what the client can use if the server lacks AuthMethod.
	AuthMethods []oidc.AuthMethod `json:"token_endpoint_auth_methods_supported,omitempty"`
}

// CheckGrant refuses a client that cannot use the code grant. It may also list grants that the relay lacks.
func (m Metadata) CheckGrant() error {
	if len(m.GrantTypes) > 0 && !slices.Contains(m.GrantTypes, oidc.GrantTypeCode) {
		return errors.New("grant_types must include authorization_code")
	}
	if len(m.ResponseTypes) > 0 && !slices.Contains(m.ResponseTypes, oidc.ResponseTypeCode) {
		return errors.New("response_types must include code")
	}
	return nil
}

// CanBePublic reports whether the client can do without a secret or a key.
func (m Metadata) CanBePublic() bool {
	return m.AuthMethod == "" || m.AuthMethod == oidc.AuthMethodNone ||
		slices.Contains(m.AuthMethods, oidc.AuthMethodNone)
}

// ShownName returns the name as one short line, with nothing that is invisible or that reorders the text around it.
func (m Metadata) ShownName() string {
	visible := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsPrint(r) {
			return r
		}
		return -1
	}, m.Name)
	line := strings.Join(strings.Fields(visible), " ")
	return cmp.Or(input.Cut(line, maxNameLength), unnamed)
}
