package operation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
)

// Tool is how an operation appears to an agent over MCP.
type Tool struct {
	Name string
	// Description is for a model that has read nothing else.
	Description string
	// A client decides by these whether to ask its user first. Codex cancels a call for which it cannot ask, so a tool
	// that only marks something read is ReadOnly too.
	ReadOnly bool
	// Destructive can end or replace something for good. Otherwise a tool only adds.
	Destructive bool
	// Idempotent changes nothing more when it is repeated, even without an idempotency key.
	Idempotent bool
}

// Route is how an operation appears under /api/v1.
type Route struct {
	// Pattern is the method, and the path below /api/v1. Each {name} in it is one of the inputs.
	Pattern string
	// Notes are for the reference and the OpenAPI document.
	Notes string
	// Creates answers 201.
	Creates bool
	// PlanLimited can be refused with the flat plan_limit.
	PlanLimited bool
	// TakesAgentKey opens the route to agents, which otherwise have only their tools.
	TakesAgentKey bool
	// TakesQuery puts the inputs of a POST in its query, as those of a GET are.
	TakesQuery   bool
	BodyOptional bool
	Body         BodySize
	Load         Load
}

// BodySize is how much a route's inputs can come to.
type BodySize int

// The sizes of bodies.
const (
	// ShortBody is for names, ids and settings.
	ShortBody BodySize = iota
	// TextBody is for notes and a webhook's headers.
	TextBody
	// JSONBody is for schemas, inputs and results.
	JSONBody
)

// Load is what a route's call holds while it runs.
type Load int

// The loads of calls.
const (
	// Ordinary can give a whole task.
	Ordinary Load = iota
	// LargePage can give several MiB.
	LargePage
	// Held waits for something to happen, and holds little meanwhile.
	Held
)

// Tools returns the operations that have a tool.
func Tools() []*Operation {
	return slices.DeleteFunc(slices.Clone(All), func(op *Operation) bool { return op.Tool.Name == "" })
}

// Routes returns the operations that have a route.
func Routes() []*Operation {
	return slices.DeleteFunc(slices.Clone(All), func(op *Operation) bool { return op.Route.Pattern == "" })
}

// Arguments returns the inputs that the tool lists.
func (o *Operation) Arguments() []field.Input { return field.ListedFor(field.Agents, o.Inputs) }

// LeastRole names the role that a caller needs. It is empty if the operation is not for members or their agents.
func (o *Operation) LeastRole() string { return permission.RoleName(o.Rule().Role) }

// NeedsBrowser reports whether a person may ask only with a session that was opened in a browser.
func (o *Operation) NeedsBrowser() bool {
	return o.Rule().Admits(permission.Browser) && !o.Rule().Admits(permission.Terminal)
}

// Verb is the route's method, such as GET.
func (r Route) Verb() string {
	verb, _, _ := strings.Cut(r.Pattern, " ")
	return verb
}

// Path is the route's path below /api/v1.
func (r Route) Path() string {
	_, path, _ := strings.Cut(r.Pattern, " ")
	return path
}

// RouteInputs is the inputs that a route lists, by where a request has them.
type RouteInputs struct {
	Path  []field.Input
	Query []field.Input
	Body  []field.Input
}

// RouteInputs returns the inputs that the route lists.
func (o *Operation) RouteInputs() RouteInputs {
	var inputs RouteInputs
	for _, in := range field.ListedFor(field.People, o.Inputs) {
		switch {
		case strings.Contains(o.Route.Pattern, "{"+in.Name+"}"):
			inputs.Path = append(inputs.Path, in)
		case in.IsInQuery || o.Route.TakesQuery || o.Route.Verb() == "GET":
			inputs.Query = append(inputs.Query, in)
		default:
			inputs.Body = append(inputs.Body, in)
		}
	}
	return inputs
}

// TakeRoom waits for room to work on a call of the route. It can fail with the overloaded refusal.
func (r Route) TakeRoom(ctx context.Context) error {
	var err error
	switch r.Load {
	case Held:
		err = room.Rest(ctx)
	case LargePage:
		err = room.ForCall(ctx, room.LargePage)
	case Ordinary:
		err = room.ForCall(ctx, room.Ordinary)
	}
	if err != nil {
		return fmt.Errorf("wait for room: %w", err)
	}
	return nil
}
