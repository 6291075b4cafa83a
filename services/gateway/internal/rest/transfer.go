package rest

import (
	"context"
	"fmt"
	"net/http"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/signedurl"
)

// identifier finds out whom a transfer is for. A long transfer asks it again.
type identifier = func(context.Context) (*principal.Principal, error)

// admitTransfer returns a context with the caller, and a call that can check her again.
func (a API) admitTransfer(
	w http.ResponseWriter, r *http.Request, identify identifier,
) (context.Context, *operation.Call, error) {
	asker, err := identify(r.Context())
	if fault.Is(err, "unauthorized") && caller.ShowsAgent(r) {
		// The header tells an OAuth client to refresh its token. The refusal at hand has the better words.
		_ = a.ChallengeAgent(w, r)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("identify the caller: %w", err)
	}
	if err := edge.CheckQuery(r); err != nil {
		return nil, nil, fmt.Errorf("read the query: %w", err)
	}
	call := a.NewCall(w, r)
	call.Reidentify = identify
	return principal.With(r.Context(), asker), call, nil
}

// byCredential identifies the caller by the request's key, token or cookie.
func (a API) byCredential(r *http.Request) identifier {
	workspaceID := caller.NamedWorkspace(r)
	return func(context.Context) (*principal.Principal, error) {
		asker, err := a.IdentifyAgentOrPerson(r)
		if err != nil {
			return nil, fmt.Errorf("check the credential: %w", err)
		}
		if err := caller.CheckWorkspace(asker, workspaceID); err != nil {
			return nil, fmt.Errorf("check the workspace: %w", err)
		}
		// A session that switches meanwhile no longer vouches for the workspace that the transfer began in.
		workspaceID = asker.GetWorkspaceId()
		return asker, nil
	}
}

// byGrant identifies the caller by a signed URL. A transfer that has begun in time may outlast that URL.
func (a API) byGrant(r *http.Request, grant signedurl.Grant) identifier {
	return func(ctx context.Context) (*principal.Principal, error) { return a.IdentifyByURL(ctx, r, grant) }
}

func (a API) grantOf(r *http.Request, purpose signedurl.Purpose) (signedurl.Grant, error) {
	grant, err := a.Relay.FileURLs.Check(purpose, r.PathValue("id"), r.URL.Query().Get(signedurl.Parameter))
	if err != nil {
		return signedurl.Grant{}, fmt.Errorf("check the URL: %w", err)
	}
	return grant, nil
}
