package watcher

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/pkg/outbox"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/wake"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/retry"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/store"
)

const (
	maxWait = wake.MaxPollSeconds * time.Second
	// fetchLease hides a fetched wake. If its watcher dies, the wake then falls due again.
	fetchLease   = time.Minute
	queryTimeout = 10 * time.Second

	neverAcknowledged = "no watcher acknowledged it"
)

// PollWakes leases the wakes that are due for the calling watcher. If there are none, it waits for some.
func (s *Server) PollWakes(ctx context.Context, req *wakesv1.PollWakesRequest) (*wakesv1.PollWakesResponse, error) {
	workspaceID := principal.From(ctx).GetWorkspaceId()
	if req.GetPeek() {
		return &wakesv1.PollWakesResponse{WorkspaceId: workspaceID}, nil
	}
	hinted, unsubscribe := s.Board.Subscribe(outbox.LocalDue(workspaceID))
	defer unsubscribe()
	wait := time.Duration(req.GetWaitSeconds()) * time.Second
	deadline := time.After(min(wait, maxWait))

	for {
		wakes, err := s.fetch(ctx, workspaceID)
		if err != nil {
			return nil, err
		}
		if len(wakes) > 0 {
			return &wakesv1.PollWakesResponse{WorkspaceId: workspaceID, Wakes: wakes}, nil
		}
		select {
		case <-hinted:
			continue
		case <-deadline:
		case <-s.Stopping:
		case <-ctx.Done():
		}
		return &wakesv1.PollWakesResponse{WorkspaceId: workspaceID}, nil
	}
}

// Recheck serves all the held polls until ctx ends. It finds leases and rests that have run out, and wakes whose hint
// was lost.
func (s *Server) Recheck(ctx context.Context) {
	s.Board.Recheck(ctx, s.Log, outbox.LocalDue(""), s.findDueWakes)
}

// findDueWakes gives the workspaces that have due wakes a new version each time, so that their polls keep fetching.
func (s *Server) findDueWakes(ctx context.Context, workspaceIDs []string) (map[string]int64, error) {
	withWakes, err := s.Store.ByIndex.ListWorkspacesWithLocalWakes(ctx, store.ListWorkspacesWithLocalWakesParams{
		WorkspaceIds: workspaceIDs,
		Now:          s.Now(),
	})
	if err != nil {
		return nil, fmt.Errorf("look for due wakes: %w", err)
	}
	versions := map[string]int64{}
	for _, id := range withWakes {
		versions[id] = time.Now().UnixNano()
	}
	return versions, nil
}

// fetch leases the due wakes of the agents that the calling watcher serves.
func (s *Server) fetch(ctx context.Context, workspaceID string) ([]*wakesv1.LocalWake, error) {
	agents, err := s.checkIn(ctx)
	if err != nil {
		return nil, err
	}
	if len(agents) == 0 {
		return nil, nil
	}

	// A lease that is cut short could commit unseen. So it runs to its end, and is undone if the watcher has gone.
	leasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
	defer cancel()
	leased, err := s.lease(leasing, workspaceID, slices.Collect(maps.Keys(agents)))
	if err != nil {
		return nil, err
	}
	watcherGone := ctx.Err() != nil
	if watcherGone {
		return nil, s.undoLease(leasing, workspaceID, leased)
	}
	return rpc.Map(leased, func(row store.Wake) *wakesv1.LocalWake { return wakeProto(row, agents[row.AgentID]) }), nil
}

// checkIn returns the agents that the calling watcher serves, by id.
// Auth is asked before every fetch, so that a held poll honours a revoked key and each agent's latest settings.
func (s *Server) checkIn(ctx context.Context) (map[string]*authv1.LocalAgent, error) {
	res, err := s.Watchers.CheckIn(ctx, &authv1.CheckInRequest{})
	if err != nil {
		return nil, fmt.Errorf("check the watcher in: %w", err)
	}
	agents := map[string]*authv1.LocalAgent{}
	for _, agent := range res.GetAgents() {
		agents[agent.GetId()] = agent
	}
	return agents, nil
}

// lease hides the agents' due wakes from other polls and returns them, oldest first.
// A wake that has used up its attempts fails instead.
func (s *Server) lease(ctx context.Context, workspaceID string, agentIDs []string) ([]store.Wake, error) {
	now := s.Now()
	rows, err := s.Store.ByIndex.FetchLocalWakes(ctx, store.FetchLocalWakesParams{
		WorkspaceID:  workspaceID,
		AgentIds:     agentIDs,
		Now:          now,
		FetchedUntil: now.Add(fetchLease),
		MaxRows:      wake.MaxPerPoll,
		MaxAttempts:  retry.MaxAttempts,
	})
	if err != nil {
		return nil, fmt.Errorf("lease wakes: %w", err)
	}

	var leased []store.Wake
	failed := store.FinishWakesParams{Now: now}
	failures := store.Failures{}
	for _, row := range rows {
		if row.Attempts < retry.MaxAttempts {
			leased = append(leased, row)
		} else {
			failed.Add(row.ID, store.Failed, 0, neverAcknowledged) // The fetch has counted the attempt.
			failures.Add(row, neverAcknowledged)
		}
	}
	if err := s.Store.NoteFailures(ctx, failures, now); err != nil {
		return nil, fmt.Errorf("fail unacknowledged wakes: %w", err)
	}
	if len(failed.Ids) > 0 {
		if _, err := s.Store.FinishWakes(ctx, failed); err != nil {
			return nil, fmt.Errorf("fail unacknowledged wakes: %w", err)
		}
	}
	slices.SortFunc(leased, func(a, b store.Wake) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return leased, nil
}

// undoLease gives the wakes their attempt back, and lets the next poll have them at once.
func (s *Server) undoLease(ctx context.Context, workspaceID string, leased []store.Wake) error {
	now := s.Now()
	handedBack := store.HandBackWakesParams{WorkspaceID: workspaceID, RestingUntil: now, Now: now}
	for _, row := range leased {
		handedBack.Add(row.ID, "")
	}
	if _, err := s.Store.HandBackWakes(ctx, handedBack); err != nil {
		return fmt.Errorf("hand back the wakes of a watcher that has gone: %w", err)
	}
	return nil
}

func wakeProto(row store.Wake, agent *authv1.LocalAgent) *wakesv1.LocalWake {
	return &wakesv1.LocalWake{
		Id:        row.ID,
		Reason:    row.Reason,
		TaskId:    row.TaskID,
		Guest:     row.Guest,
		AgentName: agent.GetName(),
		Driver:    agent.GetDriver(),
		Target:    agent.GetTarget(),
	}
}
