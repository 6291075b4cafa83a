package e2e

import (
	"strings"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// thingMakers make a new thing of each kind that a path can name, as the holder. Each returns the ids that the
// path needs. What is personal, such as a session or a received task, is the caller's instead.
var thingMakers = map[string]func(in *testbed, caller rt.Owner) []string{
	"agents": func(in *testbed, _ rt.Owner) []string {
		return []string{in.newAgent().ID}
	},
	"keys": func(in *testbed, _ rt.Owner) []string {
		agent := in.newAgent()
		return []string{agent.ID, agent.api("POST /keys").OK().At("key.id")}
	},
	"connections": func(in *testbed, _ rt.Owner) []string {
		agent := in.newAgent()
		in.holder.Connect(agent.Agent)
		return []string{agent.ID, agent.api("GET /connections").OK().At("connections.0.id")}
	},
	"join-codes": func(in *testbed, _ rt.Owner) []string {
		return []string{in.holder.API("POST /join-codes").OK().At("join_code.id")}
	},
	"watcher-keys": func(in *testbed, _ rt.Owner) []string {
		made := in.holder.API("POST /watcher-keys", JSON{"name": in.unique("Laptop")}).OK()
		return []string{made.At("watcher_key.id")}
	},
	"tokens": func(in *testbed, _ rt.Owner) []string {
		made := in.holder.API("POST /tokens", JSON{"name": in.unique("Script"), "role": "member"}).OK()
		return []string{made.At("token.id")}
	},
	"sessions": func(_ *testbed, caller rt.Owner) []string {
		return []string{caller.InBrowser().API("GET /sessions").OK().At("sessions.#(current==true).id")}
	},

	"members": func(in *testbed, _ rt.Owner) []string {
		return []string{in.owner.Teammate(in.unique("teammate"), "member").MemberID()}
	},
	"invitations": func(in *testbed, _ rt.Owner) []string {
		return []string{inviteMember(in.owner, in.unique("invited")+"@example.com")}
	},
	"received invitations": func(in *testbed, caller rt.Owner) []string {
		return []string{inviteMember(in.relay.SignIn(in.unique("host")), caller.Email)}
	},

	"wakes": func(in *testbed, _ rt.Owner) []string {
		return testWakeOf(in.newAgent())
	},
	"pending wakes": func(in *testbed, _ rt.Owner) []string {
		agent := in.newAgent()
		in.holder.Deliver(agent.Agent, inTmux(agent.Name)).OK()
		return testWakeOf(agent)
	},
	"failed wakes": func(in *testbed, _ rt.Owner) []string {
		ids := testWakeOf(in.newAgent())
		rt.Query[string](in.relay, "update wakes.history set status = 'failed' where id = $1 returning status", ids[1])
		return ids
	},

	"tasks": func(in *testbed, _ rt.Owner) []string {
		id := in.planner.Send(in.coder, anyObject)
		in.coder.Call("ask", JSON{"id": id, "question": "Q"}).OK()
		return []string{id}
	},
	"closed tasks": func(in *testbed, _ rt.Owner) []string {
		id := in.planner.Send(in.coder, anyObject)
		in.coder.Complete(id, `{}`).OK()
		return []string{id}
	},
	"received tasks": func(in *testbed, caller rt.Owner) []string {
		return []string{askPerson(in.planner, addressOf(caller), anyObject)}
	},
	"sent tasks": func(in *testbed, caller rt.Owner) []string {
		return []string{handOut(caller.Caller, in.coder.Name).OK().At("task.id")}
	},
	"messages": func(in *testbed, caller rt.Owner) []string {
		sent := in.planner.Call("send_message", JSON{"to": addressOf(caller), "body": "B"}).OK()
		return []string{sent.At("message.id")}
	},
	"files": func(in *testbed, _ rt.Owner) []string {
		id := in.planner.NewFile("notes.txt", "Notes")
		for _, c := range in.contenders {
			if c.shows == agentKey {
				in.planner.Call("create_task", with(JSON{"to": c.agent.Name, "files": []string{id}})).OK()
			}
		}
		return []string{id}
	},
	"templates": func(in *testbed, _ rt.Owner) []string {
		template := JSON{"name": in.unique("of-the-team-"), "description": "D", "result_schema": JSON{}}
		return []string{in.holder.API("POST /templates", template).OK().At("template.name")}
	},
	"schedules": func(in *testbed, _ rt.Owner) []string {
		return []string{in.holder.API("POST /schedules", yearly(in.unique("of-the-team-"))).OK().At("schedule.id")}
	},
	"loops": func(in *testbed, _ rt.Owner) []string {
		const insert = `insert into auth.loops
			values (gen_random_uuid(), $1, array[$2::uuid], '{}', $3, $3) returning id`
		return []string{rt.Query[string](in.relay, insert, in.owner.WorkspaceID, in.newAgent().ID, in.relay.Now())}
	},

	"offers": func(in *testbed, _ rt.Owner) []string {
		agent := in.newAgent()
		return []string{agent.ID, agent.addOffer("review")}
	},
	"shares": func(in *testbed, _ rt.Owner) []string {
		agent, shareID := in.newShare()
		return []string{agent.ID, shareID}
	},
}

// newAgent registers an agent of the holder's that has a webhook. The owner makes the tenant's calls.
func (in *testbed) newAgent() tenant {
	webhook := JSON{"url": in.hook.URL, "auth": JSON{"type": "none"}}
	return tenant{owner: in.owner, Agent: in.holder.Register(JSON{"name": in.unique("Agent"), "webhook": webhook})}
}

// newShare makes an agent with the offer "review", to which the guest is invited.
func (in *testbed) newShare() (agent tenant, shareID string) {
	agent = in.newAgent()
	agent.addOffer("review")
	return agent, agent.api("POST /shares", guestInvitation).OK().At("share.id")
}

func addressOf(person rt.Owner) string {
	name, _, _ := strings.Cut(person.Email, "@")
	return "person:" + name
}

func testWakeOf(agent tenant) []string {
	return []string{agent.ID, agent.api("POST /test-wake").OK().At("wake_id")}
}

func inviteMember(host rt.Owner, email string) string {
	return host.API("POST /invitations", JSON{"email": email, "role": "member"}).OK().At("invitation.id")
}
