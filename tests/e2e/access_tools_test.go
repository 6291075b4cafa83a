package e2e

import (
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestEveryToolAgainstEveryRoleAndCredential(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	tools := w.team.coder.RPC("tools/list", nil).Strings("result.tools.#.name")
	require.ElementsMatch(t, tools, slices.Collect(maps.Keys(intendedTools)))

	// The guest's agent is shared with the team, and every agent of the team's is in a pool.
	w.guest.addOffer("review")
	w.guest.api("PUT /sharing", JSON{"shared": true}).OK()
	w.guest.admit(w.team.handle, 1, "review")
	pooled := []rt.Agent{w.team.coder}
	for _, c := range w.contenders {
		if c.shows == agentKey {
			pooled = append(pooled, c.agent)
		}
	}
	rt.Together(len(pooled), func(i int) rt.Reply { return putPools(w.team.owner, pooled[i], []string{"dev"}).OK() })
	putPools(w.stranger.owner, w.stranger.coder, []string{"dev"}).OK()

	for _, tool := range tools {
		w.passLimits()
		w.tryTool(tool)
		w.passLimits()
		w.tryToolsRoute(tool)
	}
	foreign := w.team.planner.Send(w.team.coder, anyObject)
	w.stranger.planner.Call("send_message", JSON{"to": "Coder", "body": "B", "task_id": foreign}).Refused("not_found")
}

func (w *world) tryTool(tool string) {
	rule := intendedTools[tool]
	arguments := w.team.argumentsFor(tool, w.team.coder)
	for _, c := range w.contenders {
		switch {
		case c.shows != agentKey:
			c.Call(tool, arguments).Is(http.StatusUnauthorized, "invalid_token")
		case c.role < rule.least:
			reply := c.Call(tool, arguments).Refused("forbidden")
			require.Contains(w.t, reply.At("message"), "the role "+rule.least.String(), "%s with %s", tool, c.name)
		default:
			reply := c.Call(tool, w.team.argumentsFor(tool, c.agent))
			require.Empty(w.t, reply.Code(), "%s with %s: %s", tool, c.name, reply.Text)
		}
	}

	reply := w.forged(w.stranger.coder.Caller).Call(tool, arguments).Refused(rule.stranger)
	w.team.requireUnseen(reply)
	require.False(w.t, reply.Get("details.suggestions").Exists(), tool)
}

// tryToolsRoute is tryTool by REST. It also holds each tool's reply against the OpenAPI document.
func (w *world) tryToolsRoute(tool string) {
	rule := intendedTools[tool]
	arguments := w.team.argumentsFor(tool, w.team.coder)
	for _, c := range w.contenders {
		switch {
		case c.shows != agentKey:
			c.Tool(tool, arguments).Is(http.StatusUnauthorized, "unauthorized")
		case c.role < rule.least:
			reply := c.Tool(tool, arguments).Is(http.StatusForbidden, "forbidden")
			require.Equal(w.t, rule.least.String(), reply.At("error.details.required_role"), "%s with %s", tool, c.name)
		default:
			c.Lenient().Tool(tool, w.team.argumentsFor(tool, c.agent)).Is(http.StatusOK, "")
		}
	}

	reply := w.forged(w.stranger.coder.Caller).Lenient().Tool(tool, arguments)
	require.Equal(w.t, rule.stranger, reply.Code(), tool)
	w.team.requireUnseen(reply)
}

// argumentsFor makes what an agent of the workspace needs for a call of the tool that succeeds.
// A tool ignores the arguments that it does not know.
func (in *testbed) argumentsFor(tool string, agent rt.Agent) JSON {
	arguments := JSON{
		"to": in.planner.Name, "title": "T", "description": "D", "result_schema": JSON{},
		"result": JSON{}, "question": "Q", "answer": "A", "reason": "R", "body": "B", "note": "N",
		"workspace_id": in.owner.WorkspaceID, "handle": in.handle, "address": "@guest/Asker",
		"shared": true, "name": "review", "guest_handle": "guest", "offers": []string{"review"},
	}
	switch tool {
	case "get_task", "complete_task", "ask", "fail_task", "report_progress":
		arguments["id"] = in.planner.Send(agent, anyObject)
	case "answer_task", "cancel_task":
		arguments["id"] = agent.Send(in.planner, anyObject)
		in.planner.Call("ask", arguments).OK()
	case "wait":
		arguments["id"] = in.planner.Send(agent, anyObject)
		arguments["task_ids"] = []any{arguments["id"]}
		in.planner.Call("cancel_task", arguments).OK()
	case "claim_task":
		arguments["id"] = in.planner.Offer("pool:dev", anyObject).OK().At("task.id")
	case "read_file":
		arguments["id"] = in.planner.NewFile("notes.txt", "Notes")
		in.planner.Call("create_task", with(JSON{"to": agent.Name, "files": []any{arguments["id"]}})).OK()
	case "create_task_group":
		arguments["to"] = []string{in.planner.Name}
	}
	if intendedTools[tool].least == asAdmin {
		host, _ := in.newShare()
		arguments["agent"] = host.Name
		// A person would name the agent so.
		arguments["id"] = host.ID
	}
	return arguments
}
