package directory

import (
	"context"
	"fmt"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
)

const (
	// PersonPrefix starts a member's address. No agent's name has a colon.
	PersonPrefix = "person:"
	// AnyPerson is the address of whichever member answers first.
	AnyPerson = PersonPrefix + "*"
)

// IsPerson reports whether a party's name, as a task or a message has it, is a member's or AnyPerson.
func IsPerson(name string) bool { return strings.HasPrefix(name, PersonPrefix) }

// PersonEntry returns as much of a member's entry as waking her needs. Her wakes are always pushed.
func PersonEntry(workspaceID, memberID string) *Agent {
	return &Agent{Id: memberID, WorkspaceId: workspaceID, MemberId: memberID, Person: true, DeliveryMode: ModeWebhook}
}

// FindPerson returns the member who has or once had a name, which is in lower case and has no prefix. It refuses an
// unknown name with agent_not_found, and a viewer with invalid_recipient.
func (c *Client) FindPerson(ctx context.Context, workspaceID, name string) (*Agent, error) {
	req := &authv1.FindPersonRequest{WorkspaceId: workspaceID, Name: name}
	res, err := c.auth.FindPerson(principal.AsService(ctx), req)
	return res.GetPerson(), err
}

// Person returns any workspace's member by id, or the not_found refusal once she has gone.
func (c *Client) Person(ctx context.Context, id string) (*Agent, error) {
	res, err := c.auth.LookUpPerson(principal.AsService(ctx), &authv1.LookUpPersonRequest{Id: id})
	return res.GetPerson(), err
}

// People returns the members of a workspace who can be asked, by name.
func (c *Client) People(ctx context.Context, workspaceID string) ([]*Agent, error) {
	res, err := c.auth.ListPeople(principal.AsService(ctx), &authv1.ListPeopleRequest{WorkspaceId: workspaceID})
	if err != nil {
		return nil, fmt.Errorf("ask auth for the people: %w", err)
	}
	return res.GetPeople(), nil
}

// Party returns the agent or the member that has an id, or the not_found refusal.
func (c *Client) Party(ctx context.Context, id string) (*Agent, error) {
	agent, err := c.Agent(ctx, id)
	if fault.Is(err, "not_found") {
		return c.Person(ctx, id)
	}
	return agent, err
}

// Sender returns a member as a caller, with her rights of this moment. tokenID is empty, or names the API token through
// which she acts. It refuses with not_found once she has gone, and with token_ended once the token has.
func (c *Client) Sender(ctx context.Context, memberID, tokenID string) (*principal.Principal, error) {
	req := &authv1.LookUpSenderRequest{MemberId: memberID, TokenId: tokenID}
	res, err := c.auth.LookUpSender(principal.AsService(ctx), req)
	return res.GetSender(), err
}
