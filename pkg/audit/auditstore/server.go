package auditstore

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/replyslip-go/replyslip/pkg/audit"
	auditv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/audit/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
)

// Server implements AuditService.
type Server struct {
	auditv1.UnimplementedAuditServiceServer
	Pool  *pgxpool.Pool
	Table Table
}

// ListAuditEntries returns a page of the entries of the caller's workspace, newest first.
func (s *Server) ListAuditEntries(
	ctx context.Context, req *auditv1.ListAuditEntriesRequest,
) (*auditv1.ListAuditEntriesResponse, error) {
	query, err := audit.ParseQuery(req)
	if err != nil {
		return nil, fmt.Errorf("read the query: %w", err)
	}
	rows, err := s.Pool.Query(ctx, s.Table.pageSQL(query), pgx.NamedArgs{
		"workspace_id": principal.From(ctx).GetWorkspaceId(),
		"before_time":  query.Before.CreatedAt,
		"before_id":    query.Before.ID,
		"action":       query.Action,
		"actor":        query.Actor,
		"member_id":    req.GetMemberId(),
		"max_rows":     query.Limit + 1, // The extra row tells whether there are more.
	})
	if err != nil {
		return nil, fmt.Errorf("list the entries: %w", err)
	}
	entries, err := pgx.CollectRows(rows, scanEntry)
	if err != nil {
		return nil, fmt.Errorf("read the entries: %w", err)
	}
	return &auditv1.ListAuditEntriesResponse{
		Entries: entries[:min(len(entries), query.Limit)],
		More:    len(entries) > query.Limit,
	}, nil
}

func scanEntry(row pgx.CollectableRow) (*auditv1.Entry, error) {
	entry := &auditv1.Entry{Actor: &auditv1.Party{}, Maker: &auditv1.Party{}, Target: &auditv1.Party{}}
	var at time.Time
	err := row.Scan(
		&entry.Id, &at, &entry.Actor.Kind, &entry.Actor.Id, &entry.Actor.Name, &entry.Maker.Id, &entry.Maker.Name,
		&entry.Action, &entry.Target.Kind, &entry.Target.Id, &entry.Target.Name, &entry.Details, &entry.Ip)
	if err != nil {
		return nil, fmt.Errorf("scan a row: %w", err)
	}
	entry.At = timestamppb.New(at)
	return entry, nil
}
