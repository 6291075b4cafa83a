package a2a

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/jsonsyntax"
)

// This file words the refusals of requests that the SDK cannot read. Its own are plain text, or name no cause.

const pathsAdvice = "HTTP+JSON has POST message:send, POST message:stream, GET tasks, GET tasks/ID, " +
	"POST tasks/ID:cancel, tasks/ID:subscribe and tasks/ID/pushNotificationConfigs, below the agent's URL."

var errNotPosted = fault.WrongMethod.New("method_not_allowed",
	"This URL takes JSON-RPC by POST. The agent's card is below it, at %s.", cardPath)

// explainUnread returns the refusal of an HTTP+JSON request that the SDK has answered without calling a method.
// It returns nil for a status that needs none.
func (r *request) explainUnread(status int) *refusal {
	switch {
	case status == http.StatusNotFound:
		return &refusal{fault.NotFound.New("unknown_method", "No method has that path. %s", pathsAdvice)}
	case status == http.StatusMethodNotAllowed:
		return &refusal{fault.WrongMethod.New("method_not_allowed",
			"That path takes another HTTP method. %s", pathsAdvice)}
	case status != http.StatusBadRequest:
		return nil
	case strings.HasPrefix(r.path, "/message:"):
		return &refusal{fault.Invalid.New("invalid_json", "The body is no A2A message: %.200s.", r.faultOfSend())}
	case strings.HasSuffix(r.path, "/pushNotificationConfigs") && len(r.body) > 0:
		return &refusal{fault.Invalid.New("invalid_json", `The body must be a push setting, such as {"url": "..."}.`)}
	default:
		return &refusal{fault.Invalid.New("invalid_request",
			"The path or the query cannot be read. pageSize and historyLength take a number, includeArtifacts true "+
				"or false, and statusTimestampAfter a time such as 2027-03-01T12:00:00Z. %s", pathsAdvice)}
	}
}

// faultOfSend decodes a send again, for the cause that the SDK drops.
func (r *request) faultOfSend() error {
	if err := jsonsyntax.Check(r.body); err != nil {
		return err //nolint:wrapcheck // it is worded for the caller
	}
	err := json.NewDecoder(bytes.NewReader(r.body)).Decode(&a2a.SendMessageRequest{})
	return cmp.Or(err, a2a.ErrParseError)
}

// checkStatusFilter refuses a state that the protocol lacks. The SDK reads one as no filter, and would list all tasks.
func (r *request) checkStatusFilter() error {
	status := r.query.Get("status")
	if r.path == "" {
		var call struct{ Params struct{ Status string } }
		_ = json.Unmarshal(r.body, &call) // the SDK has read this body
		status = call.Params.Status
	}
	// The JavaScript SDK writes UNRECOGNIZED for a status that its caller has left out.
	if status == "" || status == "UNRECOGNIZED" || status == "TASK_STATE_UNSPECIFIED" {
		return nil
	}
	if a2a.TaskStateFromString(status) != a2a.TaskStateUnspecified {
		return nil
	}
	return input.Refuse("status", "must be one of A2A's states, such as %s or %s",
		a2a.TaskStateWorking, a2a.TaskStateCompleted)
}
