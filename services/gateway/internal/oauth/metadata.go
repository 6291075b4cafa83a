package oauth

import (
	"net/http"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
)

// resources are the paths at and below which an access token works.
var resources = []string{"/api/mcp", "/api/v1/tools", "/api/v1/files", "/a2a"}

var errNoResource = fault.NotFound.New("not_found", "No OAuth token works at that path. MCP is at /api/mcp.")

// resourceMetadata is the document of RFC 9728.
type resourceMetadata struct {
	Resource             string   `json:"resource"`
	Name                 string   `json:"resource_name"`
	AuthorizationServers []string `json:"authorization_servers"`
	BearerMethods        []string `json:"bearer_methods_supported"`
}

// serverMetadata is the document of RFC 8414.
type serverMetadata struct {
	Issuer                 string   `json:"issuer"`
	AuthorizationEndpoint  string   `json:"authorization_endpoint"`
	TokenEndpoint          string   `json:"token_endpoint"`
	RegistrationEndpoint   string   `json:"registration_endpoint"`
	RevocationEndpoint     string   `json:"revocation_endpoint"`
	ResponseTypes          []string `json:"response_types_supported"`
	ResponseModes          []string `json:"response_modes_supported"`
	GrantTypes             []string `json:"grant_types_supported"`
	CodeChallengeMethods   []string `json:"code_challenge_methods_supported"`
	TokenAuthMethods       []string `json:"token_endpoint_auth_methods_supported"`
	RevocationAuthMethods  []string `json:"revocation_endpoint_auth_methods_supported"`
	NamesIssuerInResponse  bool     `json:"authorization_response_iss_parameter_supported"`
	TakesMetadataDocuments bool     `json:"client_id_metadata_document_supported"`
}

// DescribeResource says which server issues tokens for the resource whose path follows the well-known one.
func (s Server) DescribeResource(w http.ResponseWriter, r *http.Request) {
	path, admitted := s.admitDiscovery(w, r, caller.ResourceMetadataPath)
	if !admitted {
		return
	}
	origin := s.Edge.Origin(r)
	edge.WriteJSON(w, http.StatusOK, resourceMetadata{
		Resource:             origin + path,
		Name:                 "ReplySlip",
		AuthorizationServers: []string{origin},
		BearerMethods:        []string{"header"},
	})
}

// DescribeServer lists the endpoints. Clients from before RFC 9728 append the resource's path here too.
func (s Server) DescribeServer(w http.ResponseWriter, r *http.Request) {
	_, admitted := s.admitDiscovery(w, r, ServerMetadataPath)
	if !admitted {
		return
	}
	origin := s.Edge.Origin(r)
	authMethods := []string{"none", "client_secret_basic", "client_secret_post"}
	edge.WriteJSON(w, http.StatusOK, serverMetadata{
		Issuer:                 origin,
		AuthorizationEndpoint:  origin + AuthorizePath,
		TokenEndpoint:          origin + TokenPath,
		RegistrationEndpoint:   origin + RegisterPath,
		RevocationEndpoint:     origin + RevokePath,
		ResponseTypes:          []string{"code"},
		ResponseModes:          []string{"query"},
		GrantTypes:             []string{"authorization_code", "refresh_token"},
		CodeChallengeMethods:   []string{"S256"},
		TokenAuthMethods:       authMethods,
		RevocationAuthMethods:  authMethods,
		NamesIssuerInResponse:  true,
		TakesMetadataDocuments: true,
	})
}

// admitDiscovery is admit for metadata. It also returns the resource's path, which is empty for the whole origin.
func (s Server) admitDiscovery(w http.ResponseWriter, r *http.Request, wellKnown string) (path string, admitted bool) {
	if !s.admit(w, r, http.MethodGet, http.MethodHead) {
		return "", false
	}
	path = strings.TrimPrefix(r.URL.EscapedPath(), wellKnown)
	isResource := slices.ContainsFunc(resources, func(resource string) bool {
		return strings.HasPrefix(path+"/", resource+"/")
	})
	if path != "" && !isResource {
		edge.WriteError(w, errNoResource)
		return "", false
	}
	return path, true
}
