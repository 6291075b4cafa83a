package oauth

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/replyslip-go/replyslip/pkg/audit"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/agents"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/oauthclient"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// ListConnections returns the clients that can act as an agent, to its member and to admins.
func (s *Server) ListConnections(
	ctx context.Context, req *authv1.ListConnectionsRequest,
) (*authv1.ListConnectionsResponse, error) {
	agent, err := agents.GetManaged(ctx, s.Store.Queries, req.GetId())
	if err != nil {
		return nil, fmt.Errorf("find the agent: %w", err)
	}
	// Release 0.1.0 leaves the connections of an agent that it revokes, though none of them works.
	if agent.RevokedAt != nil {
		return &authv1.ListConnectionsResponse{}, nil
	}
	rows, err := s.Store.ListConnections(ctx, store.ListConnectionsParams{AgentID: agent.ID, Now: s.Now()})
	if err != nil {
		return nil, fmt.Errorf("list the connections of agent %s: %w", agent.ID, err)
	}
	connections := rpc.Map(rows, connectionProto)
	err = s.Store.LoadMemberNames(ctx, rpc.Map(connections, (*authv1.Connection).GetMember)...)
	if err != nil {
		return nil, err
	}
	return &authv1.ListConnectionsResponse{Connections: connections}, nil
}

// Disconnect ends one of an agent's connections.
func (s *Server) Disconnect(ctx context.Context, req *authv1.DisconnectRequest) (*authv1.DisconnectResponse, error) {
	ended, err := change.Returning(ctx, s.Changes, func(tx *change.Tx) (*authv1.Connection, error) {
		agent, err := agents.GetManaged(ctx, tx.Queries, req.GetId())
		if err != nil {
			return nil, fmt.Errorf("find the agent: %w", err)
		}
		row, err := s.end(ctx, tx, audit.Target{ID: agent.ID, Name: agent.Name}, req.GetConnectionId(), disconnected)
		if err != nil {
			return nil, err
		}
		connection := connectionProto(row)
		return connection, tx.LoadMemberNames(ctx, connection.GetMember())
	})
	if err != nil {
		return nil, fmt.Errorf("disconnect %s: %w", req.GetConnectionId(), err)
	}
	return &authv1.DisconnectResponse{Connection: ended}, nil
}

// end deletes a connection with its tokens. The change then answers only once no service can still take one.
func (s *Server) end(
	ctx context.Context, tx *change.Tx, agent audit.Target, id, reason string,
) (store.AuthConnection, error) {
	connection, err := tx.DeleteConnection(ctx, store.DeleteConnectionParams{ID: id, AgentID: agent.ID})
	if err != nil {
		return connection, fmt.Errorf("delete the connection: %w", postgres.OrMissing(err, "connection"))
	}
	details := detailsOf(connection)
	details["reason"] = reason
	tx.Record(audit.ConnectionEnded, agent, details)
	tx.OutlastCaches()
	tx.AfterCommit(func() { s.count(reason) })
	return connection, nil
}

func detailsOf(connection store.AuthConnection) audit.Details {
	destination, _ := oauthclient.Destination(connection.RedirectUri)
	return audit.Details{
		"connection_id": connection.ID,
		"client_id":     connection.ClientID,
		"client_name":   connection.ClientName,
		"destination":   destination,
	}
}

func connectionProto(connection store.AuthConnection) *authv1.Connection {
	destination, _ := oauthclient.Destination(connection.RedirectUri)
	return &authv1.Connection{
		Id:          connection.ID,
		AgentId:     connection.AgentID,
		Client:      clientProto(connection.ClientID, connection.ClientName),
		Destination: destination,
		Member:      &authv1.MemberRef{Id: connection.MemberID},
		CreatedAt:   timestamppb.New(connection.CreatedAt),
		LastUsedAt:  rpc.OptionalTime(connection.LastUsedAt),
		ExpiresAt:   timestamppb.New(connection.ExpiresAt),
	}
}
