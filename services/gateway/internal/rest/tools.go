package rest

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var operationsByTool = func() map[string]*operation.Operation {
	byName := map[string]*operation.Operation{}
	for _, op := range operation.Tools() {
		byName[op.Tool.Name] = op
	}
	return byName
}()

// Its code is not not_found, so that a client can tell it from a missing task and from a relay without these routes.
var errUnknownTool = fault.NotFound.New("unknown_tool", "No tool has that name. /docs/api.md lists them.")

// toolRoute serves each of the agents' tools as POST /api/v1/tools/{name}.
type toolRoute struct {
	API
	observer *telemetry.Service
}

// Tools returns the handler of the agents' tools.
func (a API) Tools(observer *telemetry.Service) http.Handler {
	return toolRoute{API: a, observer: observer}
}

// ToolsOnlyByPost answers the other methods.
func ToolsOnlyByPost(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Allow", http.MethodPost)
	edge.WriteError(w, fault.WrongMethod.New("method_not_allowed",
		"This route does not take %s. Every tool is called by POST, even one that only reads.", r.Method))
}

// toolRequest is a call of a tool that has been admitted.
type toolRequest struct {
	op        *operation.Operation
	call      *operation.Call
	agent     *principal.Principal
	arguments []byte
}

func (t toolRoute) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req, err := t.admitTool(r)
	if fault.Is(err, "unauthorized") {
		edge.WriteError(w, t.ChallengeAgent(w, r))
		return
	}
	if err != nil {
		t.writeError(w, r, err)
		return
	}

	ctx, observed := t.observer.Begin(principal.With(r.Context(), req.agent), telemetry.Tool)
	ctx = warning.Collect(ctx)
	reply, err := req.op.RunJSON(ctx, req.call, req.arguments)
	// This is asked before the reply leaves, since a client that has its reply may hang up too.
	isLost := r.Context().Err() != nil
	if err != nil {
		refusal := fault.Public(ctx, t.Relay.Log, req.op.Tool.Name, err)
		observed.End(ctx, req.op.Tool.Name, refusal.Code)
		t.refuseTool(w, r, refusal, warning.From(ctx))
	} else {
		observed.End(ctx, req.op.Tool.Name, telemetry.OK)
		edge.WriteJSON(w, http.StatusOK, view.WithWarnings(reply, warning.From(ctx)))
	}
	if isLost || http.NewResponseController(w).Flush() != nil {
		t.undoReading(ctx, req.call)
	}
}

// admitTool reads the body, checks the credential and waits for room.
func (t toolRoute) admitTool(r *http.Request) (toolRequest, error) {
	identify := func(ctx context.Context) (*principal.Principal, error) { return t.IdentifyAgent(ctx, r, "") }
	call := &operation.Call{
		Relay:      t.Relay,
		Origin:     t.Edge.Origin(r),
		Key:        edge.Bearer(r),
		ID:         rand.Text(),
		ArrivedAt:  time.Now(),
		ForModel:   true,
		Reidentify: identify,
	}
	body, err := edge.ReadJSON(r, edge.JSONBody, func() (*principal.Principal, error) { return identify(r.Context()) })
	if err != nil {
		return toolRequest{}, fmt.Errorf("read the body: %w", err)
	}
	agent, err := t.IdentifyAgent(r.Context(), r, recipientIn(body))
	if err != nil {
		return toolRequest{}, fmt.Errorf("identify the agent: %w", err)
	}
	op, isKnown := operationsByTool[r.PathValue("name")]
	if !isKnown {
		return toolRequest{}, errUnknownTool
	}
	arguments, err := argumentsOf(r, body)
	if err != nil {
		return toolRequest{}, err
	}

	ctx := principal.With(r.Context(), agent)
	if err := room.ForCall(ctx, room.Ordinary); err != nil {
		return toolRequest{}, fmt.Errorf("wait for room: %w", err)
	}
	if err := room.ForDecoding(ctx, len(body)); err != nil {
		return toolRequest{}, fmt.Errorf("wait for a turn to decode: %w", err)
	}
	return toolRequest{op: op, call: call, agent: agent, arguments: arguments}, nil
}

// recipientIn returns the agent that a small body sends to, or "". Auth can then be asked about both agents at once.
func recipientIn(body []byte) string {
	if len(body) > room.SmallBodyBytes {
		return ""
	}
	var arguments struct {
		To string `json:"to"`
	}
	if json.Unmarshal(body, &arguments) != nil || !directory.NamePattern.MatchString(arguments.To) {
		return ""
	}
	return arguments.To
}

// An argument in the query would otherwise be dropped, and the tool would run on its default.
var errToolQuery = fault.Invalid.New("validation_error", "A tool takes its arguments as a JSON body, not in the query.")

// argumentsOf returns the JSON of a tool's arguments. A call without any needs no body.
func argumentsOf(r *http.Request, body []byte) ([]byte, error) {
	switch {
	case r.URL.RawQuery != "":
		return nil, errToolQuery
	case len(bytes.TrimSpace(body)) == 0:
		return []byte("{}"), nil
	case !sendsJSON(r):
		return nil, errNotJSON
	}
	return body, nil
}

// refuseTool keeps a message's advice, since this caller has the tools that it names. It has the warnings too, since
// a misspelt argument is often why a required one is missing.
func (t toolRoute) refuseTool(w http.ResponseWriter, r *http.Request, refusal *fault.Error, warnings []string) {
	if refusal.Code == "unauthorized" {
		refusal = t.ChallengeAgent(w, r)
	}
	edge.WriteError(w, refusal, warnings...)
}

// undoReading makes unread again what a call has read, because its reply reached nobody.
func (t toolRoute) undoReading(ctx context.Context, call *operation.Call) {
	ctx = context.WithoutCancel(ctx)
	if _, err := operation.CancelCall.Do(ctx, call, &tasksv1.CancelCallRequest{CallId: call.ID}); err != nil {
		t.Relay.Log.WarnContext(ctx, "cannot undo what a lost reply has read", "error", err)
	}
}
