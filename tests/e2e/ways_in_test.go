package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// wayIn is how an agent takes each step of a task by one protocol, and by no other.
type wayIn struct {
	name     string
	hasOAuth bool
	// send returns the new task's id.
	send func(sender rt.Agent, to, text string, input, schema Raw) string
	// receive returns the text and the input of a task.
	receive func(recipient rt.Agent, id string) (text, input string)
	answer  func(recipient rt.Agent, id string, result Raw) rt.Reply
	// result returns the JSON of a task's result.
	result func(sender rt.Agent, to, id string) string
}

// byTools is a way in that calls the tools.
func byTools(name string, hasOAuth bool, call func(rt.Caller, string, any) rt.Reply) wayIn {
	return wayIn{
		name:     name,
		hasOAuth: hasOAuth,
		send: func(sender rt.Agent, to, text string, input, schema Raw) string {
			arguments := JSON{"to": to, "title": "Add", "description": text, "input": input, "result_schema": schema}
			return call(sender.Caller, "create_task", arguments).OK().At("task.id")
		},
		receive: func(recipient rt.Agent, id string) (string, string) {
			read := call(recipient.Caller, "get_task", JSON{"id": id}).OK()
			return read.At("task.description"), read.Get("task.input").Raw
		},
		answer: func(recipient rt.Agent, id string, result Raw) rt.Reply {
			return call(recipient.Caller, "complete_task", JSON{"id": id, "result": result})
		},
		result: func(sender rt.Agent, _, id string) string {
			return call(sender.Caller, "get_task", JSON{"id": id}).OK().Get("task.result").Raw
		},
	}
}

// byA2A has the recipient work at its own URL, where its message on a task is the result.
var byA2A = wayIn{
	name: "A2A",
	send: func(sender rt.Agent, to, text string, input, schema Raw) string {
		params := rt.A2AMessage("", JSON{"text": text}, JSON{"data": input})
		params["message"].(JSON)["metadata"] = JSON{"result_schema": schema}
		return sender.A2A(to, "SendMessage", params).OK().At("result.task.id")
	},
	receive: func(recipient rt.Agent, id string) (string, string) {
		read := recipient.A2A(recipient.Name, "GetTask", JSON{"id": id}).OK()
		return read.At("result.history.0.parts.0.text"), read.Get("result.history.0.parts.1.data").Raw
	},
	answer: func(recipient rt.Agent, id string, result Raw) rt.Reply {
		return recipient.A2A(recipient.Name, "SendMessage", rt.A2AMessage(id, JSON{"data": result}))
	},
	result: func(sender rt.Agent, to, id string) string {
		return sender.A2A(to, "GetTask", JSON{"id": id}).OK().Get("result.artifacts.0.parts.0.data").Raw
	},
}

func TestATaskSentByAnyWayInIsAnsweredByAnyOther(t *testing.T) {
	t.Parallel()
	const (
		text   = "Add these numbers."
		input  = `{"numbers":[1,2]}`
		schema = `{"type":"object","required":["sum"],"properties":{"sum":{"type":"integer"}}}`
		result = `{"sum":3}`
	)
	ways := []wayIn{byTools("MCP with OAuth", true, rt.Caller.Call), byTools("REST", false, rt.Caller.Tool), byA2A}
	relay, owner, planner, coder := pair(t)
	owner.Deliver(planner, inTmux("%1")).OK()
	watcher := newPoller(relay, owner)
	withOAuth := map[string]rt.Agent{planner.ID: owner.Connect(planner).Agent, coder.ID: owner.Connect(coder).Agent}
	credentialFor := func(way wayIn, agent rt.Agent) rt.Agent {
		if way.hasOAuth {
			return withOAuth[agent.ID]
		}
		return agent
	}

	for _, sending := range ways {
		for _, answering := range ways {
			route := "sent by " + sending.name + " and answered by " + answering.name
			t.Log(route)
			sender := credentialFor(sending, planner)
			recipient := credentialFor(answering, coder)

			id := sending.send(sender, coder.Name, text, Raw(input), Raw(schema))
			gotText, gotInput := answering.receive(recipient, id)
			require.Equal(t, text, gotText, route)
			require.JSONEq(t, input, gotInput, route)

			refused := answering.answer(recipient, id, Raw(`{"sum":"three"}`))
			require.NotEmpty(t, refused.Code(), route)
			require.Contains(t, refused.Text, "must be integer", route)
			answering.answer(recipient, id, Raw(result)).OK()

			woken := watcher.poll().Has("wakes.#.task_id", "["+quoted(id)+"]").Has("wakes.0.reason", `"result"`)
			watcher.ack(woken.At("wakes.0.id")).OK()
			require.JSONEq(t, result, sending.result(sender, coder.Name, id), route)
			owner.API("GET /tasks/"+id).Has("task.from", `"Planner"`).Has("task.closed_by.name", `"Coder"`)
		}
	}
}
