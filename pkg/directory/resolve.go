package directory

import (
	"context"
	"errors"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/fresh"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// errUnresolved has the caller ask again alone, for a refusal that says why.
var errUnresolved = errors.New("auth found nothing")

// question is one that every task asks: about a key, a name in a workspace, or an id.
type question struct {
	agentKey    string
	workspaceID string
	// name is in the workspace of agentKey, if that is set.
	name        string
	id          string
	withWebhook bool
}

func (q question) message() *authv1.Question {
	switch {
	case q.agentKey != "":
		return &authv1.Question{About: &authv1.Question_AgentKey{AgentKey: q.agentKey}, RecipientName: q.name}
	case q.id != "":
		byID := &authv1.LookUpAgentRequest{Id: q.id, WithWebhook: q.withWebhook}
		return &authv1.Question{About: &authv1.Question_Id{Id: byID}}
	}
	byName := &authv1.FindAgentRequest{WorkspaceId: q.workspaceID, Name: q.name}
	return &authv1.Question{About: &authv1.Question_Name{Name: byName}}
}

// inquiry is a question on its way to auth with those of other callers.
type inquiry struct {
	question   question
	resolution *authv1.Resolution
	err        error
}

// resolveAgent answers a question about an agent. It reuses an answer while that is fresh.
func (c *Client) resolveAgent(ctx context.Context, q question) (*Agent, error) {
	found, err := c.resolutions.Get(q, func() (*authv1.Resolution, error) { return c.inquire(ctx, q) })
	if err != nil {
		return nil, fmt.Errorf("ask auth about an agent: %w", err)
	}
	return found.GetAgent(), nil
}

// inquire asks auth, in one call with whatever others ask at the same time.
func (c *Client) inquire(ctx context.Context, q question) (*authv1.Resolution, error) {
	asked := &inquiry{question: q}
	select {
	case <-c.inquiries.Add(ctx, asked):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if asked.err != nil {
		return nil, asked.err
	}
	if asked.resolution == nil {
		return nil, errUnresolved
	}
	return asked.resolution, nil
}

func (c *Client) answerInquiries(ctx context.Context, inquiries []*inquiry) {
	questions := rpc.Map(inquiries, func(asked *inquiry) question { return asked.question })
	found, err := c.resolveAll(ctx, questions, false)
	for _, asked := range inquiries {
		asked.resolution = found[asked.question]
		asked.err = err
	}
}

// renew asks again for the answers that are in demand, before they run out.
func (c *Client) renew(questions []question) map[question]*authv1.Resolution {
	ctx, cancel := context.WithTimeout(context.Background(), fresh.Lifetime)
	defer cancel()
	found, _ := c.resolveAll(ctx, questions, true) // on an error the answers run out, and their callers ask
	return found
}

// resolveAll leaves out what auth does not find.
func (c *Client) resolveAll(
	ctx context.Context,
	questions []question,
	renewal bool,
) (map[question]*authv1.Resolution, error) {
	req := &authv1.ResolveRequest{
		Questions: rpc.Map(questions, question.message),
		Renewal:   renewal,
		// A renewal is of use only if its answers are new.
		KnowsAge: !renewal,
	}
	res, err := c.auth.Resolve(principal.AsService(ctx), req)
	if err != nil {
		return nil, err
	}
	found := make(map[question]*authv1.Resolution, len(questions))
	for i, resolution := range res.GetResolutions() {
		if resolution.GetPrincipal() != nil || resolution.GetAgent() != nil {
			found[questions[i]] = resolution
		}
	}
	return found, nil
}
