// Package openapi describes /api/v1 in OpenAPI 3.1, from the operations that have a route or a tool.
//
// It panics on what it cannot describe. That depends on the code alone, so any test that reads the document finds it.
package openapi

import (
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/signedurl"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const jsonType = "application/json"

// The names of the credentials in the document.
const (
	sessionScheme   = "session"
	tokenScheme     = "apiToken"
	agentScheme     = "agentKey"
	watcherScheme   = "watcherKey"
	joinCodeScheme  = "joinCode"
	signatureScheme = "signedURL"
)

// Document returns the JSON text, which is built on first use. It names no origin, so it is the same on every relay.
var Document = sync.OnceValue(func() []byte {
	document, err := json.MarshalIndent(build(), "", "  ")
	if err != nil {
		panic(err)
	}
	return append(document, '\n')
})

// Serve answers with the document.
func Serve(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", jsonType)
	_, _ = w.Write(Document()) // the reader may have gone
}

func build() object {
	named := schemas{}
	return object{
		"openapi": "3.1.0",
		"info": object{
			"title":   "ReplySlip",
			"version": "1",
			"description": "The REST API of a ReplySlip relay, for a workspace's members and its watchers. " +
				"Agents use the routes under /tools, which are the tools of MCP, and those of files. " +
				"Responses may gain fields, so ignore those that you do not know. " +
				"/docs/api.md has the limits.",
		},
		"servers": []object{{"url": "/api/v1"}},
		"paths":   named.paths(),
		"components": object{
			"schemas":   named,
			"responses": named.refusals(),
			"securitySchemes": object{
				sessionScheme: object{
					"type":        "apiKey",
					"in":          "cookie",
					"name":        caller.SessionCookie,
					"description": "Set by POST /auth/verify-code.",
				},
				tokenScheme: object{
					"type":        "http",
					"scheme":      "bearer",
					"description": "An API token, rst_..., from POST /tokens. Beside it, the cookie is ignored.",
				},
				agentScheme: object{
					"type":        "http",
					"scheme":      "bearer",
					"description": "An agent key, rsk_..., or an OAuth access token for this origin.",
				},
				watcherScheme:  object{"type": "http", "scheme": "bearer", "description": "A watcher key, rsw_..."},
				joinCodeScheme: object{"type": "http", "scheme": "bearer", "description": "A join code, rjc_..."},
				signatureScheme: object{
					"type":        "apiKey",
					"in":          "query",
					"name":        signedurl.Parameter,
					"description": "Part of an upload_url or a download_url. Beside it, other credentials are ignored.",
				},
			},
		},
	}
}

// paths describes each route, by its path and then its method.
func (s schemas) paths() map[string]object {
	byPattern := s.plainRoutes()
	for _, op := range operation.Routes() {
		byPattern[op.Route.Pattern] = s.route(op)
	}
	for _, op := range operation.Tools() {
		byPattern["POST /tools/"+op.Tool.Name] = s.tool(op)
	}
	paths := map[string]object{}
	for pattern, described := range byPattern {
		method, path, _ := strings.Cut(pattern, " ")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = described
	}
	return paths
}

func (s schemas) route(op *operation.Operation) object {
	responses := object{}
	if op.Route.Creates {
		responses["201"] = response("Created.", jsonType, s.reply(op.Reply()))
	} else {
		responses["200"] = response("Done.", jsonType, s.reply(op.Reply()))
	}
	if op.Route.PlanLimited {
		responses["403"] = ref("responses", "RefusedOrOverPlan")
	}
	described := routeOutline{
		id:         op.Name,
		tag:        tagOf(op.Method),
		notes:      strings.TrimSpace(op.Route.Notes + " " + whoMay(op)),
		leastRole:  op.LeastRole(),
		credential: caller.CredentialFor(op),
		responses:  responses,
	}.describe()
	s.describeRequest(described, op)
	return described
}

// whoMay words what an operation's rule asks of a person beyond her credential. It is empty if any member will do.
func whoMay(op *operation.Operation) string {
	if !op.NeedsBrowser() {
		return roleNeeded(op)
	}
	const needsBrowser = "The session must have been opened in a browser, and not by replyslip login."
	return strings.TrimSpace(roleNeeded(op) + " " + needsBrowser)
}

// roleNeeded words the role that an operation needs. It is empty if any member will do.
func roleNeeded(op *operation.Operation) string {
	if !permission.AtLeast(op.Rule().Role, permission.Member) {
		return ""
	}
	return "Needs the role " + op.LeastRole() + " or a higher one."
}

// tagOf returns Agent for a gRPC method such as /replyslip.auth.v1.AgentService/ListKeys.
func tagOf(method string) string {
	service := path.Dir(method)
	return strings.TrimSuffix(service[strings.LastIndex(service, ".")+1:], "Service")
}

// routeOutline is what the document says of every route.
type routeOutline struct {
	id         string
	tag        string
	notes      string
	credential caller.Credential
	// leastRole is empty for a route that is not for members.
	leastRole string
	responses object
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// describe adds the refusals that any route can give to the route's own responses.
func (o routeOutline) describe() object {
	responses := object{
		"429": ref("responses", "RateLimited"),
		"4XX": ref("responses", "Refused"),
		"5XX": ref("responses", "Failed"),
	}
	maps.Copy(responses, o.responses)
	summary := wordStart.ReplaceAllStringFunc(o.id, func(letter string) string { return " " + strings.ToLower(letter) })
	described := object{
		"operationId": o.id,
		"tags":        []string{o.tag},
		"summary":     summary,
		"security":    securityOf(o.credential),
		"responses":   responses,
	}
	if o.leastRole != "" {
		described["x-least-role"] = o.leastRole
	}
	if o.notes != "" {
		described["description"] = o.notes
	}
	return described
}

// securityOf lists the ways to call a route. An empty object is to show nothing.
func securityOf(credential caller.Credential) []object {
	noScopes := []string{}
	switch credential {
	case caller.Session:
		return []object{{sessionScheme: noScopes}}
	case caller.SessionOrToken:
		return []object{{sessionScheme: noScopes}, {tokenScheme: noScopes}}
	case caller.SessionTokenOrAgentKey:
		return []object{{sessionScheme: noScopes}, {tokenScheme: noScopes}, {agentScheme: noScopes}}
	case caller.SessionIfAny:
		return []object{{sessionScheme: noScopes}, {}}
	case caller.WatcherKey:
		return []object{{watcherScheme: noScopes}}
	case caller.JoinCode:
		return []object{{joinCodeScheme: noScopes}}
	}
	return []object{}
}

func (s schemas) refusals() object {
	refusal := s.reply(reflect.TypeFor[view.Refusal]())
	eitherRefusal := object{"oneOf": []object{refusal, s.reply(reflect.TypeFor[view.PlanRefusal]())}}
	limited := response("Too many requests. error.retry_after_seconds says when to try again.", jsonType, refusal)
	limited["headers"] = object{
		"Retry-After": object{"description": "In seconds.", "schema": object{"type": "integer"}},
	}
	return object{
		"Refused":     response("Refused. error.code says why. Another workspace's id gives 404.", jsonType, refusal),
		"Failed":      response("The relay failed, or one of its services is unavailable.", jsonType, refusal),
		"RateLimited": limited,

		"RefusedOrOverPlan": response("Refused. A plan's refusal is flat.", jsonType, eitherRefusal),
	}
}

func response(description, mediaType string, schema object) object {
	return object{"description": description, "content": content(mediaType, schema)}
}

func content(mediaType string, schema object) object {
	return object{mediaType: object{"schema": schema}}
}
