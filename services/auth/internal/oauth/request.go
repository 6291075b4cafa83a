package oauth

import (
	"context"
	"fmt"
	"net/url"
	"regexp"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/urlguard"
	"github.com/replyslip-go/replyslip/services/auth/internal/oauthclient"
)

const maxQueryBytes = 8 << 10

var (
	// challengePattern is a SHA-256 in base64url.
	challengePattern = regexp.MustCompile(`^[\w-]{43}$`)

	errMalformedRequest = fault.Invalid.New("invalid_request",
		"The app's request is too long, is malformed or repeats a parameter. Start again from the app.")
	errIncompleteRequest = fault.Invalid.New("invalid_request",
		"The app's request needs a client_id and a redirect_uri. Start again from the app.")
	errWrongRedirect = fault.Invalid.New("invalid_redirect_uri",
		"The request would send you to an address that the app has not registered, so the relay has stopped it.")
)

// request is an authorization request whose client is known, and whose redirect is that client's.
type request struct {
	origin string
	client oauthclient.Client
	params url.Values
}

// response is what the client is told at its redirect.
type response struct {
	Code        string `schema:"code,omitempty"`
	Error       string `schema:"error,omitempty"`
	Description string `schema:"error_description,omitempty"`
	State       string `schema:"state,omitempty"`
	Issuer      string `schema:"iss"`
}

// CheckAuthorization tells a person who asks, and where she will be sent.
func (s *Server) CheckAuthorization(
	ctx context.Context, req *authv1.CheckAuthorizationRequest,
) (*authv1.CheckAuthorizationResponse, error) {
	asked, err := s.readRequest(ctx, req.GetOrigin(), req.GetQuery())
	if err != nil {
		return nil, err
	}
	res := &authv1.CheckAuthorizationResponse{
		Client:      clientProto(asked.client.ID, asked.client.Name),
		RedirectUri: asked.redirectURI(),
	}
	res.Destination, res.Local = oauthclient.Destination(asked.redirectURI())

	refusal := asked.problem()
	if refusal != nil {
		res.Problem = refusal.Description
	} else {
		refusal = oidc.ErrAccessDenied()
	}
	res.RefusalUrl, err = asked.urlOf(response{Error: string(refusal.ErrorType), Description: refusal.Description})
	if err != nil {
		return nil, err
	}
	return res, nil
}

// readRequest refuses whatever must not be answered at the redirect.
func (s *Server) readRequest(ctx context.Context, origin, query string) (request, error) {
	params, err := url.ParseQuery(query)
	if err != nil || len(query) > maxQueryBytes || repeatsParameter(params) {
		return request{}, errMalformedRequest
	}
	if params.Get("client_id") == "" || params.Get("redirect_uri") == "" {
		return request{}, errIncompleteRequest
	}
	client, err := s.findClient(ctx, params.Get("client_id"))
	if err != nil {
		return request{}, err
	}
	asked := request{origin: origin, client: client, params: params}
	if !client.Redirects(asked.redirectURI()) {
		return request{}, errWrongRedirect
	}
	return asked, nil
}

// repeatsParameter spares resource, of which RFC 8707 allows several.
func repeatsParameter(params url.Values) bool {
	for name, values := range params {
		if len(values) > 1 && name != "resource" {
			return true
		}
	}
	return false
}

func (r request) redirectURI() string { return r.params.Get("redirect_uri") }
func (r request) challenge() string   { return r.params.Get("code_challenge") }

// problem returns why the request cannot be approved, or nil. Scopes are ignored, since a token is its agent's whole.
func (r request) problem() *oidc.Error {
	mode := oidc.ResponseMode(r.params.Get("response_mode"))
	method := oidc.CodeChallengeMethod(r.params.Get("code_challenge_method"))
	switch {
	case oidc.ResponseType(r.params.Get("response_type")) != oidc.ResponseTypeCode:
		return &oidc.Error{ErrorType: "unsupported_response_type", Description: "The response_type must be code."}
	case mode != "" && mode != oidc.ResponseModeQuery:
		return oidc.ErrInvalidRequest().WithDescription("The response_mode must be query.")
	case method != oidc.CodeChallengeMethodS256, !challengePattern.MatchString(r.challenge()):
		return oidc.ErrInvalidRequest().WithDescription(
			"The request needs PKCE: a code_challenge of 43 characters, and the code_challenge_method S256.")
	case !resourcesAreAt(r.origin, r.params):
		return wrongResource(r.origin)
	}
	return nil
}

// urlOf returns the redirect that carries a response, with the request's state and the issuer.
func (r request) urlOf(res response) (string, error) {
	res.State = r.params.Get("state")
	res.Issuer = r.origin
	target, err := op.AuthResponseURL(
		r.redirectURI(), oidc.ResponseTypeCode, oidc.ResponseModeQuery, res, oidc.NewEncoder())
	if err != nil {
		return "", fmt.Errorf("make the redirect: %w", err)
	}
	return target, nil
}

// resourcesAreAt reports whether each resource that a client names is at the origin. It need not name any.
func resourcesAreAt(origin string, params url.Values) bool {
	for _, resource := range params["resource"] {
		if resource != "" && originOf(resource) != originOf(origin) {
			return false
		}
	}
	return true
}

// originOf returns a URL's origin in one spelling. It is empty for a URL that can name no resource.
func originOf(text string) string {
	target, err := url.Parse(text)
	if err != nil || target.User != nil || target.Fragment != "" {
		return ""
	}
	return urlguard.Origin(target)
}

func wrongResource(origin string) *oidc.Error {
	return oidc.ErrInvalidTarget().WithDescription("The resource must be a URL at %s.", origin)
}
