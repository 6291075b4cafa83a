package openapi

import (
	"reflect"

	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// plainRoutes describes the routes under /api/v1 that grpc-gateway does not serve, by their patterns.
func (s schemas) plainRoutes() map[string]object {
	events := routeOutline{
		id:  "StreamEvents",
		tag: "Ledger",
		notes: "Server-sent events whose data is {}: tasks when a task has changed, " +
			"and otherwise tick every 2 s or so. Read again on either.",
		credential: caller.SessionOrToken,
		leastRole:  operation.AwaitChange.LeastRole(),
		responses:  object{"200": response("A stream that ends with the credential.", "text/event-stream", text(""))},
	}
	description := routeOutline{
		id:         "GetDescription",
		tag:        "Description",
		notes:      "This document.",
		credential: caller.None,
		responses:  object{"200": response("An OpenAPI 3.1 document.", jsonType, object{"type": "object"})},
	}
	return map[string]object{
		"GET /audit/export": auditExport(),
		"GET /events":       events.describe(),
		"GET /openapi.json": description.describe(),

		"POST /files":              s.uploadFile(),
		"GET /files/{id}/content":  downloadFile(),
		"PUT /files/{id}/content":  s.uploadToURL("PutSignedUpload"),
		"POST /files/{id}/content": s.uploadToURL("PostSignedUpload"),

		"GET /unsubscribe": s.unsubscribe("UnsubscribeByLink",
			"The link in marketing mail. It changes nothing: its page has a button that posts."),
		"POST /unsubscribe": s.unsubscribe("UnsubscribeInOneClick",
			"Opts out, for that button or a mail client's one-click button. The body is ignored."),
	}
}

func auditExport() object {
	described := routeOutline{
		id:  "ExportAuditEntries",
		tag: "Audit",
		notes: "Every entry that GET /audit would give for these filters, one on each line. " +
			"If the relay fails halfway, it breaks the connection.",
		credential: caller.CredentialFor(operation.ListAuditEntries.Operation),
		responses:  object{"200": response("JSON Lines, newest first.", "application/jsonl", text(""))},
	}.describe()
	described["parameters"] = []object{
		{"name": "actor", "in": "query", "schema": text("")},
		{"name": "action", "in": "query", "schema": text("")},
	}
	return described
}

func (s schemas) unsubscribe(id, notes string) object {
	refused := object{
		"description": "A page that says why not, or the JSON of a refusal that any route can give.",
		"content": object{
			"text/html": object{"schema": text("")},
			jsonType:    object{"schema": s.of(reflect.TypeFor[view.Refusal]())},
		},
	}
	described := routeOutline{
		id:         id,
		tag:        "Account",
		notes:      notes,
		credential: caller.None,
		responses: object{
			"200": response("A page for the person.", "text/html", text("")),
			"4XX": refused,
			"5XX": refused,
		},
	}.describe()
	described["parameters"] = []object{{"name": "token", "in": "query", "required": true, "schema": text("")}}
	return described
}
