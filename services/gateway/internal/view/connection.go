package view

import (
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// OAuthClient is a program that asks to act as an agent.
type OAuthClient struct {
	ID string `json:"id"`
	// Name is the client's own word, which nobody has checked.
	Name string `json:"name"`
	// Publisher is the host of the client's metadata document. It is null for a client that has registered itself.
	Publisher *string `json:"publisher"`
}

func OAuthClientOf(client *authv1.OAuthClient) OAuthClient {
	return OAuthClient{ID: client.GetId(), Name: client.GetName(), Publisher: rpc.OptionalText(client.GetPublisher())}
}

// Connection is a person's approval that lets a client act as an agent.
type Connection struct {
	ID      string      `json:"id"`
	AgentID string      `json:"agent_id"`
	Client  OAuthClient `json:"client"`
	// Destination is the host, or the app's scheme, to which the approval was sent.
	Destination string     `json:"destination"`
	Member      *MemberRef `json:"member"`
	CreatedAt   Time       `json:"created_at" null:"never"`
	LastUsedAt  Time       `json:"last_used_at"`
	// ExpiresAt is when it ends, unless its client refreshes it before.
	ExpiresAt Time `json:"expires_at"`
}

func ConnectionOf(connection *authv1.Connection) Connection {
	return Connection{
		ID:          connection.GetId(),
		AgentID:     connection.GetAgentId(),
		Client:      OAuthClientOf(connection.GetClient()),
		Destination: connection.GetDestination(),
		Member:      MemberRefOf(connection.GetMember()),
		CreatedAt:   timeOf(connection.GetCreatedAt()),
		LastUsedAt:  timeOf(connection.GetLastUsedAt()),
		ExpiresAt:   timeOf(connection.GetExpiresAt()),
	}
}
