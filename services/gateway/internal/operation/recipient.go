package operation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const poolPrefix = "pool:"

// IsSharedAddress reports whether an address is meant for an agent of another workspace.
func IsSharedAddress(address string) bool { return strings.HasPrefix(address, "@") }

// DescribeRecipient tells an agent what it can ask of an address. The card's offers are those that a shared agent has
// granted it, or the templates of an agent of its own workspace, or those that all members of a pool have.
func (c *Call) DescribeRecipient(ctx context.Context, address string) (view.Card, error) {
	if IsSharedAddress(address) {
		reply, err := GetAgentCard.Do(ctx, c, &tasksv1.GetAgentCardRequest{Address: address})
		return reply.Card, err
	}
	peers, err := c.allPeers(ctx)
	if err != nil {
		return view.Card{}, err
	}
	describe := c.describeAgent
	if strings.HasPrefix(strings.ToLower(address), poolPrefix) {
		describe = describePool
	}
	card, templateNames, err := describe(ctx, address, peers)
	if err != nil {
		return view.Card{}, err
	}
	card.Offers, err = c.templatesAsOffers(ctx, templateNames)
	return card, err
}

func (c *Call) allPeers(ctx context.Context) ([]*authv1.Agent, error) {
	if err := ListPeers.Permit(principal.From(ctx)); err != nil {
		return nil, err
	}
	var peers []*authv1.Agent
	req := &authv1.ListPeersRequest{PageBytes: new(int32(paging.MaxBytes))}
	for {
		page, err := c.Agents.ListPeers(ctx, req)
		if err != nil {
			return nil, fmt.Errorf("list the agents: %w", err)
		}
		peers = append(peers, page.GetAgents()...)
		if !page.GetMore() {
			return peers, nil
		}
		req.Cursor = peers[len(peers)-1].GetName()
	}
}

// describeAgent takes a name in any letter case, and prefers the exact one.
func (c *Call) describeAgent(
	ctx context.Context, name string, peers []*authv1.Agent,
) (card view.Card, templateNames []string, err error) {
	at := slices.IndexFunc(peers, func(peer *authv1.Agent) bool { return peer.GetName() == name })
	if at < 0 {
		at = slices.IndexFunc(peers, func(peer *authv1.Agent) bool { return strings.EqualFold(peer.GetName(), name) })
	}
	if at < 0 {
		// Auth's refusal suggests a similar name.
		_, err := c.Directory.FindAgent(ctx, principal.From(ctx).GetWorkspaceId(), name)
		return card, nil, cmp.Or[error](err, fault.Missing("agent"))
	}
	found := peers[at]
	card = view.Card{Address: found.GetName(), Name: found.GetName(), Description: found.Description}
	return card, found.GetTemplates(), nil
}

func describePool(
	_ context.Context, address string, peers []*authv1.Agent,
) (card view.Card, templateNames []string, err error) {
	name := strings.TrimSpace(strings.TrimPrefix(strings.ToLower(address), poolPrefix))
	isOutside := func(peer *authv1.Agent) bool { return !slices.Contains(peer.GetPools(), name) }
	members := slices.DeleteFunc(peers, isOutside)
	if len(members) == 0 {
		return card, nil, fault.NotFound.New("pool_not_found", "No agent of your workspace is in that pool.")
	}
	templateNames = slices.Clone(members[0].GetTemplates())
	for _, member := range members {
		isLacking := func(template string) bool { return !slices.Contains(member.GetTemplates(), template) }
		templateNames = slices.DeleteFunc(templateNames, isLacking)
	}
	description := "Any one agent of the pool " + name + " takes the task."
	card = view.Card{Address: poolPrefix + name, Name: poolPrefix + name, Description: &description}
	return card, templateNames, nil
}

// templatesAsOffers returns those of the named templates that still exist.
func (c *Call) templatesAsOffers(ctx context.Context, names []string) ([]view.CardOffer, error) {
	var offers []view.CardOffer
	req := &tasksv1.ListTemplatesRequest{PageBytes: new(int32(paging.MaxBytes))}
	for len(offers) < len(names) {
		page, err := ListTemplates.Do(ctx, c, req)
		if err != nil {
			return nil, err
		}
		for _, template := range page.Templates {
			if slices.Contains(names, template.Name) {
				offers = append(offers, view.CardOffer{
					Name:         template.Name,
					Description:  template.Description,
					ResultSchema: template.ResultSchema,
					InputSchema:  template.InputSchema,
					ExpectFiles:  template.ExpectFiles,
					AcceptsFiles: true,
				})
			}
		}
		if page.NextCursor == nil {
			break
		}
		req.Cursor = *page.NextCursor
	}
	return offers, nil
}
