// Package operation declares all that a caller can ask of the relay, each thing once.
//
// An operation knows no transport. MCP, REST and the dashboard are adapters, which decode a request, run one operation
// and encode its reply. The tools, the routes, the OpenAPI document, the reference and the CLI's types follow from All.
package operation

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"reflect"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
)

// All is every operation, in the order of the reference.
var All = slices.Concat(
	accountOperations,
	signInOperations,
	sessionOperations,
	notificationOperations,
	tokenOperations,
	memberOperations,
	invitationOperations,
	joinCodeOperations,
	agentOperations,
	keyOperations,
	oauthOperations,
	deliveryOperations,
	sendOperations,
	readOperations,
	addressedOperations,
	pushOperations,
	stepOperations,
	messageOperations,
	fileOperations,
	inboxOperations,
	workspaceTaskOperations,
	loopOperations,
	templateOperations,
	scheduleOperations,
	offerOperations,
	shareOperations,
	watcherOperations,
	auditOperations,
	operatorOperations,
)

// Operation is one thing that a caller can ask for.
type Operation struct {
	// Name is that of Method, unless two operations share a method, or the method streams.
	Name string
	// Method is the gRPC method that does the work. Its row in package permission says who may ask.
	Method string
	// Inputs are the only fields of Method's request that a caller can set.
	Inputs []field.Input
	// Shows is the credential of a visitor, which the service judges itself.
	Shows Credential
	// Tool and Route are empty if the operation has none.
	Tool  Tool
	Route Route

	request protoreflect.MessageType
	// response is set where no typed client vouches for it, so that a test can compare it with Method's.
	response protoreflect.MessageDescriptor
	reply    reflect.Type
	run      func(context.Context, *Call, proto.Message) (any, error)
}

// Credential is what a visitor shows to an operation.
type Credential int

// The credentials that a service judges itself.
const (
	NoCredential Credential = iota
	SessionIfAny
	JoinCode
)

// Typed is an operation with the types of its request and its reply.
type Typed[Request proto.Message, Reply any] struct{ *Operation }

// declare completes an operation with the function that runs it.
func declare[Request proto.Message, Reply any](
	op Operation,
	run func(context.Context, *Call, Request) (Reply, error),
) Typed[Request, Reply] {
	var noRequest Request
	op.Name = cmp.Or(op.Name, path.Base(op.Method))
	op.request = noRequest.ProtoReflect().Type()
	op.reply = reflect.TypeFor[Reply]()
	op.run = func(ctx context.Context, call *Call, req proto.Message) (any, error) {
		return run(ctx, call, req.(Request))
	}
	return Typed[Request, Reply]{&op}
}

// forward declares an operation that only calls its Method, and shows the response.
func forward[Request, Response proto.Message, Reply any](
	op Operation,
	show func(Response) Reply,
) Typed[Request, Reply] {
	var noResponse Response
	responseType := noResponse.ProtoReflect().Type()
	op.response = responseType.Descriptor()
	return declare(op, func(ctx context.Context, call *Call, req Request) (Reply, error) {
		res := responseType.New().Interface().(Response)
		if err := call.Conn.Invoke(ctx, op.Method, req, res); err != nil {
			var noReply Reply
			return noReply, fmt.Errorf("call %s: %w", op.Method, err)
		}
		return show(res), nil
	})
}

// list gathers the operations of one file.
func list(declared ...interface{ untyped() *Operation }) []*Operation {
	operations := make([]*Operation, len(declared))
	for i, typed := range declared {
		operations[i] = typed.untyped()
	}
	return operations
}

func (o *Operation) untyped() *Operation { return o }

// Rule says who may ask for the operation.
func (o *Operation) Rule() permission.Rule { return permission.For(o.Method) }

// Permit refuses a caller whom the operation's rule leaves out.
// The service checks that too, unless it is of release 0.1.0, which knows no roles.
func (o *Operation) Permit(caller *principal.Principal) error {
	if err := permission.Check(caller, o.Method); err != nil {
		return fmt.Errorf("%s: %w", o.Name, err)
	}
	return nil
}

// Reply is the Go type whose JSON a success gives.
func (o *Operation) Reply() reflect.Type { return o.reply }

// RunJSON runs the operation on arguments, which are a JSON object of its inputs.
func (o *Operation) RunJSON(ctx context.Context, call *Call, arguments []byte) (any, error) {
	// A caller who may not ask is told that, and not what is wrong with its arguments.
	if err := o.Permit(principal.From(ctx)); err != nil {
		return nil, err
	}
	req := o.request.New().Interface()
	decode := field.Decode
	if call.ForModel {
		decode = field.DecodeLeniently
	}
	if err := decode(ctx, req, arguments, o.Inputs); err != nil {
		return nil, fmt.Errorf("decode the inputs of %s: %w", o.Name, err)
	}
	return o.Run(ctx, call, req)
}

// Run runs the operation for the principal of ctx.
func (o *Operation) Run(ctx context.Context, call *Call, req proto.Message) (any, error) {
	if err := o.Permit(principal.From(ctx)); err != nil {
		return nil, err
	}
	reply, err := o.run(ctx, call, req)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.Name, err)
	}
	return reply, nil
}

// Do is Run for a caller that knows which operation it wants.
func (t Typed[Request, Reply]) Do(ctx context.Context, call *Call, req Request) (Reply, error) {
	reply, err := t.Run(ctx, call, req)
	if err != nil {
		var noReply Reply
		return noReply, err
	}
	return reply.(Reply), nil
}
