package rest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

var operationsByPattern = func() map[string]*operation.Operation {
	byPattern := map[string]*operation.Operation{}
	for _, op := range operation.Routes() {
		byPattern[op.Route.Verb()+" /api/v1"+op.Route.Path()] = op
	}
	return byPattern
}()

// BodyLimit returns the largest body that a route takes.
func BodyLimit(route operation.Route) edge.BodyLimit {
	switch route.Body {
	case operation.TextBody:
		return edge.TextBody
	case operation.JSONBody:
		return edge.JSONBody
	}
	return edge.ShortBody
}

// admit runs between the matching of a route and its generated handler.
func (a API) admit(next runtime.HandlerFunc) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, pathValues map[string]string) {
		matched, _ := runtime.HTTPPattern(r.Context())
		// grpc-gateway writes {id} as {id=*}.
		pattern := r.Method + " " + strings.ReplaceAll(matched.String(), "=*", "")
		op, declared := operationsByPattern[pattern]
		if !declared {
			NotFound(w, r)
			return
		}
		edge.NameRoute(r, pattern)

		req := &request{op: op, call: a.NewCall(w, r), w: w, r: r}
		req.call.Reidentify = func(context.Context) (*principal.Principal, error) { return a.identify(req) }
		ctx, err := a.prepare(req, pathValues)
		if err != nil {
			a.writeError(w, r, err)
			return
		}
		ctx = warning.Collect(ctx)
		inner := r.WithContext(context.WithValue(ctx, requestKey{}, req))
		// No header goes further, because grpc-gateway would turn some into metadata and deadlines.
		inner.Header = http.Header{}
		inner.Body = readBody{ReadCloser: http.NoBody, ctx: ctx, request: req}
		next(w, inner, pathValues)
	}
}

// prepare reads the body, checks the URL and waits for room. It returns a context with the caller.
func (a API) prepare(req *request, pathValues map[string]string) (context.Context, error) {
	var err error
	req.body, err = edge.ReadJSON(req.r, BodyLimit(req.op.Route), func() (*principal.Principal, error) {
		return a.identify(req)
	})
	if err != nil {
		return nil, fmt.Errorf("read the body: %w", err)
	}
	asker, err := a.identify(req)
	if err != nil {
		return nil, err
	}

	for name, text := range pathValues {
		pathValues[name], err = field.PathValue(name, text)
		if err != nil {
			return nil, fmt.Errorf("read the path: %w", err)
		}
	}
	if err := edge.CheckQuery(req.r); err != nil {
		return nil, fmt.Errorf("read the query: %w", err)
	}
	ctx := principal.With(req.r.Context(), asker)
	if err := req.op.Route.TakeRoom(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", req.op.Name, err)
	}
	return ctx, nil
}

func (a API) identify(req *request) (*principal.Principal, error) {
	if caller.ShowsAgent(req.r) && approvesShare(req.op, req.body) {
		return nil, errHumanRequired
	}
	asker, err := a.Identify(req.r, req.op)
	if err != nil {
		return nil, fmt.Errorf("identify the caller: %w", err)
	}
	// An update would ignore the status, and so seem to have approved.
	if approvesShare(req.op, req.body) {
		if err := permission.Check(asker, operation.ApproveShare.Method); err != nil {
			return nil, fmt.Errorf("approve a share: %w", err)
		}
	}
	if err := caller.CheckWorkspace(asker, caller.NamedWorkspace(req.r)); err != nil {
		return nil, fmt.Errorf("check the workspace: %w", err)
	}
	// A caller who may not ask is told that, and not what is wrong with her request.
	if err := req.op.Permit(asker); err != nil {
		return nil, fmt.Errorf("check the permission: %w", err)
	}
	return asker, nil
}

// An agent that tries to approve a share is told to ask a person, even if it has got hold of the cookie.
var errHumanRequired = fault.Forbidden.New("human_required",
	"Only a person can approve a share. Ask the workspace's owner.")

// approvesShare reports whether a request is meant to approve a share. An update cannot, but agents try it.
func approvesShare(op *operation.Operation, body []byte) bool {
	switch op {
	case operation.ApproveShare.Operation:
		return true
	case operation.UpdateShare.Operation:
		var update struct{ Status string }
		return json.Unmarshal(body, &update) == nil && update.Status == "approved"
	}
	return false
}
