package agents

import (
	"context"
	"reflect"

	"github.com/replyslip-go/replyslip/pkg/audit"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

const maxDailySendCap = 10_000

// SetBrakes pauses or resumes an agent, sets its daily cap, and says who may send to it and what it does.
// What the request leaves out stays.
func (s *Server) SetBrakes(ctx context.Context, req *authv1.SetBrakesRequest) (*authv1.SetBrakesResponse, error) {
	agent, err := s.editSettings(ctx, req.GetId(), func(tx *change.Tx, agent store.AuthAgent) (store.AuthAgent, error) {
		brakes, err := nextBrakes(agent, req)
		if err != nil {
			return store.AuthAgent{}, err
		}
		agent, err = setAcceptsFrom(ctx, tx, agent, req.GetAcceptsFrom())
		if err != nil {
			return store.AuthAgent{}, err
		}
		agent, err = setProfile(ctx, tx, agent, req)
		if err != nil {
			return store.AuthAgent{}, err
		}
		recordBrakes(tx, agent, brakes)
		return tx.SetBrakes(ctx, brakes)
	})
	if err != nil {
		return nil, err
	}
	return &authv1.SetBrakesResponse{Agent: agent}, nil
}

// nextBrakes returns the agent's brakes with the request's changes.
func nextBrakes(agent store.AuthAgent, req *authv1.SetBrakesRequest) (store.SetBrakesParams, error) {
	setsPaused := req.Paused != nil
	setsCap := len(req.GetDailySendCap()) > 0
	setsSenders := len(req.GetAcceptsFrom()) > 0
	brakes := store.SetBrakesParams{ID: agent.ID, Paused: agent.Paused, DailySendCap: agent.DailySendCap}

	var check input.Check
	if !setsPaused && !setsCap && !setsSenders && !setsProfile(req) {
		check.Add("", "needs paused, daily_send_cap, accepts_from, description or templates")
	}
	if setsPaused {
		brakes.Paused = req.GetPaused()
	}
	if setsCap {
		brakes.DailySendCap = check.RangeOrNull("daily_send_cap", req.GetDailySendCap(), 1, maxDailySendCap)
	}
	if err := check.Err(); err != nil {
		return store.SetBrakesParams{}, err
	}
	return brakes, nil
}

// recordBrakes writes an entry for each brake that differs from what the agent has.
func recordBrakes(tx *change.Tx, agent store.AuthAgent, next store.SetBrakesParams) {
	switch {
	case next.Paused && !agent.Paused:
		tx.Record(audit.AgentPaused, targetOf(agent), nil)
	case agent.Paused && !next.Paused:
		tx.Record(audit.AgentResumed, targetOf(agent), nil)
	}
	if !reflect.DeepEqual(next.DailySendCap, agent.DailySendCap) {
		tx.Record(audit.AgentUpdated, targetOf(agent), audit.Details{
			"daily_send_cap":          next.DailySendCap,
			"previous_daily_send_cap": agent.DailySendCap,
		})
	}
}
