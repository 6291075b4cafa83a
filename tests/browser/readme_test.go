package browser

import (
	"testing"

	"github.com/chromedp/chromedp"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// make screenshots takes the README's picture of an approval here.
func TestTheApprovalInTheReadme(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	owner.API("PATCH /workspaces/current", JSON{"name": "Platform team"}).OK()
	deployer := owner.Agent("Deployer")
	id := deployer.Call("create_task", JSON{
		"to":            "person:*",
		"title":         "Deploy release 2.4?",
		"description":   "All **412 tests** pass. The release adds one index.",
		"result_schema": Raw(`{"enum": ["approve", "reject"]}`),
	}).OK().At("task.id")
	b := signedInTab(t, relay, owner)
	b.prefer("light")
	b.do(chromedp.EmulateViewport(390, 650, chromedp.EmulateScale(2)))

	b.open("/dashboard/inbox/" + id)
	b.sees("412 tests")
	b.photographScreen("approval")
	b.press("approve")

	deployer.Task(id).Has("task.result", `"approve"`).Has("task.closed_by.name", `"person:owner"`)
}
