package browser

import (
	"testing"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestSayingWhatAnAgentDoes(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	path := "/agents/" + owner.Agent("Coder").ID
	for _, name := range []string{"review", "triage", "fix"} {
		owner.API("POST /templates", rt.JSON{"name": name, "description": "D", "result_schema": rt.JSON{}}).OK()
	}
	b := signedInTab(t, relay, owner)
	b.open("/dashboard" + path)

	b.fill("What it is for", "Reviews <b>Go</b>")
	b.toggle("review")
	b.toggle("triage")
	owner.API("DELETE /templates/triage").OK()
	b.save("describe-agent")
	b.refuses("describe-agent", "triage", "no template of this workspace")
	b.holds("description", "Reviews <b>Go</b>")
	b.save("describe-agent")
	b.sees("What it does is saved", "Reviews <b>Go</b>")
	owner.API("GET "+path).Has("agent.templates", `["review"]`)
	b.audit("agent-profile")

	b.toggle("review")
	owner.API("PATCH "+path, rt.JSON{"description": "Changed meanwhile"}).OK()
	b.save("describe-agent")
	owner.API("GET "+path).Has("agent.{description,templates}", `{"description":"Changed meanwhile","templates":[]}`)
}
