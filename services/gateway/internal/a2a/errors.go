package a2a

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/errordetails"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// The refusals that only this adapter gives.
var (
	errVersion = fault.Invalid.New("version_not_supported",
		"This relay speaks only A2A 1.0. Use a client of that version, which sends the header A2A-Version: 1.0.")
	errNoTask = fault.NotFound.New("task_not_found",
		"You have no task with that id at this agent. Check the id, and the agent's name in the URL.")
	errNotCancelable = fault.Conflict.New("task_not_cancelable", "The task has already ended.")
	errEnded         = fault.Invalid.New("unsupported_operation",
		"The task has ended. GetTask shows how, and a message without taskId starts another.")
	errNoExtendedCard = fault.Invalid.New("unsupported_operation",
		"There is no extended card. The card already shows all that your credential may see.")
)

// errorType is one of the protocol's errors, with its JSON-RPC code.
type errorType struct {
	err  error
	code int
}

var (
	invalidParams = errorType{a2a.ErrInvalidParams, -32602}
	serverError   = errorType{a2a.ErrServerError, -32000}
)

// typesByCode has the refusals for which the protocol has an error of its own. Any other goes by its kind.
var typesByCode = map[string]errorType{
	"invalid_json":           {a2a.ErrParseError, -32700},
	"invalid_request":        {a2a.ErrInvalidRequest, -32600},
	"unknown_method":         {a2a.ErrMethodNotFound, -32601},
	"task_not_found":         {a2a.ErrTaskNotFound, -32001},
	"task_not_cancelable":    {a2a.ErrTaskNotCancelable, -32002},
	"unsupported_operation":  {a2a.ErrUnsupportedOperation, -32004},
	"unsupported_media_type": {a2a.ErrUnsupportedContentType, -32005},
	"files_not_accepted":     {a2a.ErrUnsupportedContentType, -32005},
	"version_not_supported":  {a2a.ErrVersionNotSupported, -32009},
}

// kinds gives each kind of refusal its error, and the name of its status in HTTP+JSON.
var kinds = map[fault.Kind]struct {
	errorType
	status string
}{
	fault.Invalid:          {invalidParams, "INVALID_ARGUMENT"},
	fault.TooLarge:         {invalidParams, "INVALID_ARGUMENT"},
	fault.UnsupportedMedia: {invalidParams, "INVALID_ARGUMENT"},
	fault.NotFound:         {invalidParams, "NOT_FOUND"},
	fault.Conflict:         {invalidParams, "FAILED_PRECONDITION"},
	fault.WrongMethod:      {errorType{a2a.ErrInvalidRequest, -32600}, "UNIMPLEMENTED"},
	fault.Unauthorized:     {errorType{a2a.ErrUnauthenticated, -31401}, "UNAUTHENTICATED"},
	fault.Forbidden:        {errorType{a2a.ErrUnauthorized, -31403}, "PERMISSION_DENIED"},
	fault.TooMany:          {serverError, "RESOURCE_EXHAUSTED"},
	fault.Unavailable:      {serverError, "UNAVAILABLE"},
	fault.Internal:         {errorType{a2a.ErrInternalError, -32603}, "INTERNAL"},
}

// refusal is a refusal of the relay's, worded for a client that has no tools.
type refusal struct{ *fault.Error }

// refuse logs an error that is no refusal, and hides its cause.
func (r *request) refuse(ctx context.Context, doing string, err error) *refusal {
	worded := *fault.Public(ctx, r.call.Log, doing, err)
	worded.Message = cmp.Or(operation.WithoutToolAdvice(worded.Message), worded.Message)
	return &refusal{&worded}
}

func (r *refusal) errorType() errorType {
	return cmp.Or(typesByCode[r.Code], kinds[r.Kind].errorType, serverError)
}

// metadata gives a program the relay's own code, and its details as JSON text.
func (r *refusal) metadata() map[string]string {
	metadata := map[string]string{"code": r.Code}
	if len(r.Details) > 0 {
		metadata["details"] = string(r.Details)
	}
	if r.RetryAfterSeconds > 0 {
		metadata["retryAfterSeconds"] = strconv.Itoa(r.RetryAfterSeconds)
	}
	return metadata
}

// forSDK is the refusal as the SDK writes it into a stream that has begun.
func (r *refusal) forSDK() error {
	return a2a.NewError(r.errorType().err, r.Message).WithErrorInfoMeta(r.metadata())
}

// wireError is an error of either binding. JSON-RPC has Data, and HTTP+JSON has Status and Details.
type wireError struct {
	Code    int                   `json:"code"`
	Status  string                `json:"status,omitempty"`
	Message string                `json:"message"`
	Data    []*errordetails.Typed `json:"data,omitempty"`
	Details []*errordetails.Typed `json:"details,omitempty"`
}

// writeRefusal answers in the request's binding. JSON-RPC has the status 200, unless the credential is at fault.
func (r *request) writeRefusal(w http.ResponseWriter, refused *refusal) {
	if refused.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(refused.RetryAfterSeconds))
	}
	errType := refused.errorType()
	info := errordetails.NewErrorInfo(a2a.ErrorReason(errType.err), a2a.ProtocolDomain, refused.metadata())
	details := []*errordetails.Typed{info}
	status := int(refused.Kind)
	if r.path != "" {
		name := cmp.Or(kinds[refused.Kind].status, "UNKNOWN")
		edge.WriteJSON(w, status, map[string]any{
			"error": wireError{Code: status, Status: name, Message: refused.Message, Details: details},
		})
		return
	}

	if refused.Kind != fault.Unauthorized {
		status = http.StatusOK
	}
	envelope := struct{ ID json.RawMessage }{ID: json.RawMessage("null")}
	_ = json.Unmarshal(r.body, &envelope) // a body that does not parse has no id
	edge.WriteJSON(w, status, map[string]any{
		"jsonrpc": "2.0",
		"id":      envelope.ID,
		"error":   wireError{Code: errType.code, Message: refused.Message, Data: details},
	})
}
