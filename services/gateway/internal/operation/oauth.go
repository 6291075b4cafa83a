package operation

import (
	"context"
	"fmt"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var oauthOperations = list(
	RegisterClient, IssueTokens, RevokeGrant,
	CheckAuthorization, ApproveAuthorization,
	ListConnections, Disconnect,
)

// ConsentPage is where a person lets a client act as one of her agents.
const ConsentPage = "/dashboard/connect"

// ProtocolReply is an answer in OAuth's own words, which may be a refusal.
type ProtocolReply struct {
	Status  int
	Headers map[string]string
	// Body is JSON, or empty.
	Body []byte
}

func showProtocolReply[Response interface{ GetReply() *authv1.ClientReply }](res Response) ProtocolReply {
	reply := res.GetReply()
	return ProtocolReply{Status: int(reply.GetStatus()), Headers: reply.GetHeaders(), Body: reply.GetBody()}
}

// RegisterClient, IssueTokens and RevokeGrant have no routes, since OAuth prescribes their requests and replies.
var RegisterClient = forward[*authv1.RegisterClientRequest](Operation{
	Method: authv1.OAuthService_RegisterClient_FullMethodName,
}, showProtocolReply[*authv1.RegisterClientResponse])

var IssueTokens = forward[*authv1.IssueTokensRequest](Operation{
	Method: authv1.OAuthService_IssueTokens_FullMethodName,
}, showProtocolReply[*authv1.IssueTokensResponse])

var RevokeGrant = forward[*authv1.RevokeGrantRequest](Operation{
	Method: authv1.OAuthService_RevokeGrant_FullMethodName,
}, showProtocolReply[*authv1.RevokeGrantResponse])

// AuthorizationReply is what a person must see before she approves a client.
type AuthorizationReply struct {
	Client      view.OAuthClient
	RedirectURI string
	// Destination is the redirect's host, or an app's scheme.
	Destination string
	// Local says that the redirect leads to a program on her own machine.
	Local bool
	// RefusalURL tells the client that she has declined, or of the Problem.
	RefusalURL string
	// Problem is why the request cannot be approved, if it cannot.
	Problem string
}

// CheckAuthorization and ApproveAuthorization have no routes, since a person must see what she approves.
var CheckAuthorization = forward[*authv1.CheckAuthorizationRequest](Operation{
	Method: authv1.OAuthService_CheckAuthorization_FullMethodName,
}, func(res *authv1.CheckAuthorizationResponse) AuthorizationReply {
	return AuthorizationReply{
		Client:      view.OAuthClientOf(res.GetClient()),
		RedirectURI: res.GetRedirectUri(),
		Destination: res.GetDestination(),
		Local:       res.GetLocal(),
		RefusalURL:  res.GetRefusalUrl(),
		Problem:     res.GetProblem(),
	}
})

type ApprovalReply struct {
	// RedirectURL takes the code to the client.
	RedirectURL string
	AgentID     string
	AgentName   string
}

var ApproveAuthorization = declare(Operation{
	Method: authv1.OAuthService_ApproveAuthorization_FullMethodName,
	Inputs: []field.Input{field.Text("query").Required(), field.Text("agent_id"), field.Text("name")},
}, func(ctx context.Context, call *Call, req *authv1.ApproveAuthorizationRequest) (ApprovalReply, error) {
	req.Origin = call.Origin
	res, err := call.OAuth.ApproveAuthorization(ctx, req)
	if err != nil {
		return ApprovalReply{}, fmt.Errorf("ask auth: %w", err)
	}
	return ApprovalReply{
		RedirectURL: res.GetRedirectUrl(),
		AgentID:     res.GetAgentId(),
		AgentName:   res.GetAgentName(),
	}, nil
})

type ConnectionsReply struct {
	Connections []view.Connection `json:"connections"`
}

var ListConnections = declare(Operation{
	Method: authv1.OAuthService_ListConnections_FullMethodName,
	Route: Route{
		Pattern: "GET /agents/{id}/connections",
		Notes:   "The clients that act as the agent by OAuth. Newest first. A client's name is its own word.",
	},
	Inputs: []field.Input{id},
}, func(ctx context.Context, call *Call, req *authv1.ListConnectionsRequest) (ConnectionsReply, error) {
	res, err := call.OAuth.ListConnections(ctx, req)
	if IsFromOlderService(err) {
		return ConnectionsReply{Connections: []view.Connection{}}, nil
	}
	if err != nil {
		return ConnectionsReply{}, fmt.Errorf("ask auth: %w", err)
	}
	return ConnectionsReply{Connections: rpc.Map(res.GetConnections(), view.ConnectionOf)}, nil
})

type ConnectionReply struct {
	Connection view.Connection `json:"connection"`
}

var Disconnect = forward[*authv1.DisconnectRequest](Operation{
	Method: authv1.OAuthService_Disconnect_FullMethodName,
	Route: Route{
		Pattern: "DELETE /agents/{id}/connections/{connection_id}",
		Notes:   "Its tokens work nowhere once this has answered. The agent and its keys stay.",
	},
	Inputs: []field.Input{id, field.Text("connection_id").Required()},
}, func(res *authv1.DisconnectResponse) ConnectionReply {
	return ConnectionReply{Connection: view.ConnectionOf(res.GetConnection())}
})
