package directory

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/replyslip-go/replyslip/pkg/fresh"
	"github.com/replyslip-go/replyslip/pkg/gather"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
)

// Client is safe for concurrent use.
type Client struct {
	auth        authv1.DirectoryServiceClient
	resolutions fresh.Cache[question, *authv1.Resolution]
	principals  fresh.Cache[credential, *principal.Principal]
	shared      fresh.Cache[sharedAddress, *Agent]
	pools       fresh.Cache[poolName, []*Agent]
	inquiries   gather.Gatherer[*inquiry]
}

type credential struct {
	kind   principal.Kind
	secret string
	// hash stands in for the secret.
	hash string
}

type sharedAddress struct {
	handle string
	name   string
}

type poolName struct {
	workspaceID string
	name        string
}

// New returns a client that asks over this connection to auth.
func New(auth grpc.ClientConnInterface) *Client {
	client := &Client{auth: authv1.NewDirectoryServiceClient(auth)}
	client.inquiries.Run = client.answerInquiries
	client.resolutions.Renew = client.renew
	client.resolutions.Age = func(found *authv1.Resolution) time.Duration {
		return time.Duration(found.GetAgeNanoseconds())
	}
	return client
}

// Authenticate returns the holder of a credential of this kind, or the unauthorized refusal.
func (c *Client) Authenticate(ctx context.Context, kind principal.Kind, secret string) (*principal.Principal, error) {
	if kind == principal.Agent {
		return c.AuthenticateSender(ctx, secret, "")
	}
	return c.authenticateAlone(ctx, credential{kind: kind, secret: secret})
}

// AuthenticateHash is Authenticate for the SHA-256 of a secret. That proves nothing by itself, so the hash must come
// from where only the secret's holder could have had it put, such as a signed URL.
func (c *Client) AuthenticateHash(ctx context.Context, kind principal.Kind, hash []byte) (*principal.Principal, error) {
	return c.authenticateAlone(ctx, credential{kind: kind, hash: string(hash)})
}

// AuthenticateSender is Authenticate for the key of an agent that is about to send to the named agent, if any.
//
// When auth has to be asked about the key, it is asked about the recipient too. The principal then carries that
// answer, and FindAgent uses it in whichever service the call reaches. So a send costs one question at most.
func (c *Client) AuthenticateSender(ctx context.Context, key, recipientName string) (*principal.Principal, error) {
	alone := credential{kind: principal.Agent, secret: key}
	// A question that cannot be encoded would fail those that travel with it.
	if key == "" || !utf8.ValidString(key) || !utf8.ValidString(recipientName) {
		return c.authenticateAlone(ctx, alone)
	}
	var recipient *Agent
	found, err := c.resolutions.Get(question{agentKey: key}, func() (*authv1.Resolution, error) {
		both, err := c.inquire(ctx, question{agentKey: key, name: recipientName})
		recipient = both.GetAgent()
		return both, err
	})
	if errors.Is(err, errUnresolved) {
		return c.authenticateAlone(ctx, alone)
	}
	if err != nil {
		return nil, fmt.Errorf("ask auth about a key: %w", err)
	}
	if recipient == nil {
		return found.GetPrincipal(), nil
	}
	// Other calls share the principal that was found.
	sender := proto.CloneOf(found.GetPrincipal())
	sender.Recipient = recipient
	return sender, nil
}

func (c *Client) authenticateAlone(ctx context.Context, shown credential) (*principal.Principal, error) {
	holder, err := c.principals.Get(shown, func() (*principal.Principal, error) {
		req := &authv1.AuthenticateRequest{
			Kind:           shown.kind,
			Credential:     shown.secret,
			CredentialHash: []byte(shown.hash),
			KnowsRoles:     true,
		}
		res, err := c.auth.Authenticate(principal.AsService(ctx), req)
		return res.GetPrincipal(), err
	})
	return holder, err //nolint:wrapcheck // programs may compare the refusal
}

// FindAgent returns the workspace's unrevoked agent of that name, or the agent_not_found refusal.
func (c *Client) FindAgent(ctx context.Context, workspaceID, name string) (*Agent, error) {
	known := principal.From(ctx).GetRecipient()
	if known != nil && known.GetWorkspaceId() == workspaceID && known.GetName() == name {
		return known, nil
	}
	agent, err := c.resolveAgent(ctx, question{workspaceID: workspaceID, name: name})
	if !errors.Is(err, errUnresolved) {
		return agent, err
	}
	req := &authv1.FindAgentRequest{WorkspaceId: workspaceID, Name: name}
	res, err := c.auth.FindAgent(principal.AsService(ctx), req)
	return res.GetAgent(), err
}

// FindSharedAgent returns the agent at @handle/name, or ErrNotShared.
func (c *Client) FindSharedAgent(ctx context.Context, handle, name string) (*Agent, error) {
	agent, err := c.shared.Get(sharedAddress{handle: handle, name: name}, func() (*Agent, error) {
		req := &authv1.FindSharedAgentRequest{Handle: handle, Name: name}
		res, err := c.auth.FindSharedAgent(principal.AsService(ctx), req)
		return res.GetAgent(), err
	})
	return agent, err //nolint:wrapcheck // programs may compare the refusal
}

// Pool returns a pool's members with their reachability, or the agent_not_found refusal when it has none.
func (c *Client) Pool(ctx context.Context, workspaceID, name string) ([]*Agent, error) {
	members, err := c.pools.Get(poolName{workspaceID: workspaceID, name: name}, func() ([]*Agent, error) {
		req := &authv1.FindPoolRequest{WorkspaceId: workspaceID, Name: name}
		res, err := c.auth.FindPool(principal.AsService(ctx), req)
		return res.GetMembers(), err
	})
	return members, err //nolint:wrapcheck // programs may compare the refusal
}

// Handles returns the current handle, by workspace id, of those workspaces that have one.
func (c *Client) Handles(ctx context.Context, workspaceIDs []string) (map[string]string, error) {
	res, err := c.auth.FindHandles(principal.AsService(ctx), &authv1.FindHandlesRequest{WorkspaceIds: workspaceIDs})
	return res.GetByWorkspaceId(), err
}

// HandleOwner returns the workspace that has or once had handle, or "", and whether it still has it.
func (c *Client) HandleOwner(ctx context.Context, handle string) (workspaceID string, current bool, err error) {
	res, err := c.auth.FindHandleOwner(principal.AsService(ctx), &authv1.FindHandleOwnerRequest{Handle: handle})
	return res.GetWorkspaceId(), res.GetCurrent(), err
}

// Agent returns any workspace's agent, revoked or not, or the not_found refusal.
func (c *Client) Agent(ctx context.Context, id string) (*Agent, error) {
	return c.lookUp(ctx, question{id: id})
}

// AgentWithPresence is Agent with its reachability of this moment.
func (c *Client) AgentWithPresence(ctx context.Context, id string) (*Agent, error) {
	return c.lookUpAlone(ctx, &authv1.LookUpAgentRequest{Id: id, WithPresence: true})
}

// AgentWithWebhook is Agent with the webhook's URL and secrets.
func (c *Client) AgentWithWebhook(ctx context.Context, id string) (*Agent, error) {
	return c.lookUp(ctx, question{id: id, withWebhook: true})
}

// CurrentAgentWithWebhook is AgentWithWebhook with no reuse, for a decision that cannot be taken back.
func (c *Client) CurrentAgentWithWebhook(ctx context.Context, id string) (*Agent, error) {
	return c.lookUpAlone(ctx, &authv1.LookUpAgentRequest{Id: id, WithWebhook: true})
}

// lookUp answers a question about an id.
func (c *Client) lookUp(ctx context.Context, asked question) (*Agent, error) {
	agent, err := c.resolveAgent(ctx, asked)
	if !errors.Is(err, errUnresolved) {
		return agent, err
	}
	return c.lookUpAlone(ctx, &authv1.LookUpAgentRequest{Id: asked.id, WithWebhook: asked.withWebhook})
}

func (c *Client) lookUpAlone(ctx context.Context, req *authv1.LookUpAgentRequest) (*Agent, error) {
	res, err := c.auth.LookUpAgent(principal.AsService(ctx), req)
	return res.GetAgent(), err
}
