package client

import (
	"context"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
)

// Call asks the relay for one operation of package api, and returns its reply.
func Call[Input, Reply any](
	ctx context.Context, c *Client, op api.Operation[Input, Reply], input Input,
) (Reply, error) {
	var reply Reply
	if err := callInto(ctx, c, op, input, &reply); err != nil {
		var none Reply
		return none, err
	}
	return reply, nil
}

// Tool calls any tool by its name, and fills reply from its result.
func (c *Client) Tool(ctx context.Context, name string, arguments, reply any) error {
	return c.use(func(relay *public.Client) error { return relay.Call(ctx, name, arguments, reply) })
}

// Whoami returns what the relay knows of the client's agent.
func (c *Client) Whoami(ctx context.Context) (api.Self, error) {
	return Call(ctx, c, api.GetSelfOp, api.GetSelfInput{})
}

// callInto is Call for a caller that reads the reply into a type of its own.
// Of an operation that has both, a person uses the route and an agent the tool.
func callInto[Input, Reply any](
	ctx context.Context, c *Client, op api.Operation[Input, Reply], input Input, reply any,
) error {
	useTool := op.Path == "" || (op.Tool != "" && !c.IsPerson())
	if useTool {
		return c.Tool(ctx, op.Tool, input, reply)
	}
	return c.callRoute(ctx, route{verb: op.Verb, path: op.Path, inQuery: op.InQuery}, input, reply)
}
