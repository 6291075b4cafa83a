package browser

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	approval = `{"title":"Deploy it?","oneOf":[{"const":true,"title":"Approve"},{"const":false,"title":"Reject"}]}`
	budget   = `{"type":"object","required":["amount","urgent"],"properties":{` +
		`"amount":{"type":"integer","title":"Amount in cents","minimum":1},` +
		`"urgent":{"type":"boolean","title":"Is it urgent?"},` +
		`"teams":{"type":"array","title":"Teams","uniqueItems":true,"items":{"type":"string","title":"Team"}},` +
		`"note":{"type":"string","title":"Note"}}}`
)

// askPerson sends a task, and returns its id and the path of the page on which it is answered.
func askPerson(from rt.Agent, to, schema string) (id, path string) {
	id = from.Offer(to, schema).OK().At("task.id")
	return id, "/dashboard/inbox/" + id
}

// tabTo presses Tab until the focus is on a control whose label starts with text.
func (b tab) tabTo(text string) {
	b.t.Helper()
	for range 60 {
		label := b.value(`((control) => control == document.body ? "" : (control.labels?.[0] ?? control).innerText)(
			document.activeElement)`)
		if strings.HasPrefix(strings.TrimSpace(label), text) {
			return
		}
		b.keys(kb.Tab)
	}
	require.FailNow(b.t, "Tab does not lead to "+text)
}

func (b tab) keys(typed string) { b.do(chromedp.KeyEvent(typed)) }

// enter presses Enter, and waits for the next page.
func (b tab) enter() {
	b.t.Helper()
	b.value(`window.left = true`)
	b.keys(kb.Enter)
	b.until("true")
}

// addTeam adds a row to the list of the schema budget, and types into it.
func (b tab) addTeam(row, name string) {
	b.t.Helper()
	b.focus("button", "Add")
	b.keys(kb.Enter)
	b.fill(row, name)
}

// hasTyped waits until the visible text fields have these values, the blank ones aside.
func (b tab) hasTyped(values ...string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll("input:not([type=radio], [name=files]), textarea")]
		.filter((field) => field.checkVisibility() && field.value).map(({value}) => value).join() == %s.join()`, values)
}

// stopRefreshing keeps a live page from learning anything more. It refreshes one at a time, so once a refresh hangs,
// no earlier one is under way.
func (b tab) stopRefreshing() {
	b.t.Helper()
	b.value(`window.fetch = (_, {method}) => new Promise(() => window.hangs ||= method != "POST")`)
	b.value(`document.dispatchEvent(new Event("visibilitychange"))`)
	b.until(`window.hangs`)
}

func (b tab) counts(waiting string) {
	b.t.Helper()
	b.until(`document.getElementById("inbox-count").textContent == %s`, waiting)
}

func (b tab) signInWithLoggedCode(email string) {
	b.t.Helper()
	b.fill("Email", email)
	logged := len(b.relay.Log.String())
	b.press("Get a code")
	b.fill("Code", must(b.relay.Log.Await(`sign-in code for `+email+`: (\d{6})`, logged))[1])
	b.press("Sign in")
}

func TestAMailLeadsThroughSignInToASubmittedForm(t *testing.T) {
	t.Parallel()
	mail := rt.StartMailServer(t)
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	approver := owner.Teammate("approver", "member")
	// A sign-in of hers now opens another workspace, which has no agents.
	switchTo(approver, approver.API("POST /workspaces", JSON{"name": "Own"}).OK().At("workspace.id"))
	planner, hook := owner.WokenAgent("Planner")
	relay.Restart(mail.Settings())

	id, _ := askPerson(planner, "person:approver", budget)
	b := newTab(t, relay)
	b.resize(360, 740)
	b.do(chromedp.Navigate(mail.Next(approver.Email).Link()))
	b.until(`document.activeElement.name == "email"`)
	b.keys(approver.Email)
	b.enter()
	b.until(`document.activeElement.name == "code"`)
	b.keys(mail.Next(approver.Email).Code())
	b.enter()

	b.sees("Planner asks you", "Written by the agent Planner")
	b.tabTo("Amount in cents")
	b.keys("9007199254740993")
	b.tabTo("Yes")
	b.keys(" ")
	b.tabTo("Add")
	b.keys(kb.Enter)
	b.until(`document.activeElement.matches("input")`)
	b.keys("Billing")
	b.tabTo("Send answer")
	b.enter()
	b.sees("You answered this", "9007199254740993")
	require.Equal(t, "true", b.value(`document.documentElement.scrollWidth <= innerWidth`))

	hook.Expect("result", id)
	task := planner.Task(id)
	requireExactResult(t, task, `{"amount":9007199254740993,"urgent":true,"teams":["Billing"]}`)
	task.Has("task.closed_by.name", `"person:approver"`).Has("task.closed_by.via", `"browser"`)
}

func TestSingleSignOnLeadsToATaskOfAnotherWorkspace(t *testing.T) {
	t.Parallel()
	relay, provider := startWithProvider(t, "any")
	founder := relay.SignIn("founder")
	invited := founder.Teammate("owner", "member")
	switchTo(invited, invited.API("POST /workspaces", JSON{"name": "Own"}).OK().At("workspace.id"))
	planner := founder.Agent("Planner")
	id, path := askPerson(planner, "person:owner", approval)

	b := newTab(t, relay)
	b.open(path + "?workspace=" + founder.WorkspaceID)
	b.signInAt(provider, ownerAtProvider)
	b.press("Approve")
	b.sees("You answered this", "Approve")
	b.audit("answer-approved")
	planner.Task(id).Has("task.result", "true")
}

func TestATaskIsAnsweredWithoutJavaScript(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	planner := owner.Agent("Planner")
	id, _ := askPerson(planner, "person:owner", budget)
	b := signedInTab(t, relay, owner)
	must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled,
		emulation.SetScriptExecutionDisabledParams{Value: true}))

	b.open("/dashboard/inbox")
	b.counts("1")
	b.press("A task")
	owner.API("GET /tasks/"+id).Has("task.read_at", "null")
	b.fill("Amount in cents", "120")
	b.toggle("Yes")
	b.toggle("Attach files")
	b.choose("quote.txt", "120 cents")
	for _, row := range []string{"Team 1", "Team 2"} {
		b.press("Add")
		b.fill(row, "Billing")
	}
	b.press("Send answer")
	b.hasTyped("120", "Billing", "Billing")
	planner.Task(id).Has("task.status", `"open"`)
	b.fill("Team 2", "Search")
	b.press("Send answer")
	b.sees("You answered this")
	planner.Task(id).Has("task.result", `{"amount":120,"urgent":true,"teams":["Billing","Search"]}`).
		Has("task.result_files.#.name", `["quote.txt"]`)
}

func TestADraftLastsUntilItIsSent(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	planner := owner.Agent("Planner")
	id, path := askPerson(planner, "person:owner", budget)
	session := owner.InBrowser()
	b := signedInTab(t, relay, session)
	b.open(path)
	rt.Eventually(t, "the task counts as read", func() bool {
		return owner.API("GET /tasks/"+id).At("task.read_at") != ""
	})
	b.fill("Amount in cents", "120")
	b.toggle("Yes")
	b.addTeam("Team 1", "Billing")
	b.addTeam("Team 2", "Billing")

	planner.Call("send_message", JSON{"to": "person:owner", "task_id": id, "body": "No hurry."}).OK()
	b.sees("No hurry.")
	require.Equal(t, "Billing", b.value(`document.activeElement.value`), "a refresh leaves the focus alone")
	b.reload()
	b.sees("Your draft is back")
	b.press("Send answer")
	b.hasTyped("120", "Billing", "Billing")
	b.audit("answer-refused")
	b.fill("Team 2", "Search")

	b.toggle("Ask a question first")
	b.fill("Your question", "Which quarter?")
	b.press("Send question")
	b.sees("Waiting for Planner", "Which quarter?", "Your draft is back")
	b.counts("")
	planner.Call("answer_task", JSON{"id": id, "answer": "The next one."}).OK()
	b.sees("The next one.")
	b.counts("1")

	b.stopRefreshing()
	session.API("POST /auth/logout").OK()
	b.press("Send answer")
	b.signInWithLoggedCode(owner.Email)
	b.sees("Your draft is back")
	b.hasTyped("120", "Billing", "Search")
	b.press("Send answer")
	b.sees("You answered this")
	planner.Task(id).Has("task.result", `{"amount":120,"urgent":true,"teams":["Billing","Search"]}`)
	require.NotContains(t, b.value(`JSON.stringify(sessionStorage)`), "Billing")
}

func TestAPageSaysWhenItIsTooLateToAnswer(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	teammate := owner.Teammate("teammate", "member")
	planner := owner.Agent("Planner")
	b := signedInTab(t, relay, owner)

	id, path := askPerson(planner, "person:owner", budget)
	b.open(path)
	b.fill("Note", "Worth keeping")
	planner.Call("cancel_task", JSON{"id": id, "reason": "No longer needed."}).OK()
	b.sees("Cancelled by Planner", "No longer needed.", "What you typed was not sent")
	b.hasTyped("Worth keeping")
	require.NotContains(t, b.value(`document.body.innerText`), "Send answer")
	b.audit("answer-cancelled-while-typing")

	expiring := JSON{"to": "person:owner", "title": "Soon", "description": "Hurry.", "result_schema": Raw(approval)}
	expiring["deadline_seconds"] = 3600
	b.open("/dashboard/inbox/" + planner.Call("create_task", expiring).OK().At("task.id"))
	b.sees("Approve")
	relay.Advance(2 * time.Hour)
	b.sees("Expired without an answer")
	require.NotContains(t, b.value(`document.body.innerText`), "Approve")

	id, path = askPerson(planner, "person:*", budget)
	b.open(path)
	b.fill("Amount in cents", "120")
	b.toggle("Yes")
	b.stopRefreshing()
	teammate.API("POST /tasks/"+id+"/complete", JSON{"result": JSON{"amount": 120, "urgent": true}}).OK()
	b.press("Send answer")
	b.sees("Answered by person:teammate", "Your answer was not sent")
	require.Equal(t, "409", b.value(`performance.getEntriesByType("navigation")[0].responseStatus`))
	b.hasTyped("120")
	b.audit("answer-too-late")
}

func TestADescriptionThatRepeatsTheTitleIsLeftOut(t *testing.T) {
	t.Parallel()
	owner := rt.Start(t).SignIn("owner")
	planner := owner.Agent("Planner")
	for description, isShown := range map[string]bool{"Deploy?": false, "All tests pass.": true} {
		task := JSON{"to": "person:owner", "title": "Deploy?", "description": description, "result_schema": JSON{}}
		id := planner.Call("create_task", task).OK().At("task.id")
		page := owner.Do("GET /dashboard/inbox/"+id).Is(http.StatusOK, "").Text
		require.Equal(t, isShown, strings.Contains(page, "<p>"+description+"</p>"), description)
	}
}

func TestOnlyHerBrowserIsOfferedTheForm(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	planner := owner.Agent("Planner")
	id, path := askPerson(planner, "person:owner", approval)
	decline := offeredForm{address: path, fields: url.Values{"do": {"decline"}, "reason": {"Not this week."}}}
	for _, role := range []string{"viewer", "admin"} {
		other := owner.Teammate(role, role)
		page := other.Do("GET "+path).Is(http.StatusOK, "").Text
		require.Contains(t, page, "not for you to answer")
		require.NotContains(t, page, `value="complete"`)
		require.Equal(t, role == "admin", strings.Contains(page, `id="inbox-count"`), "the menu has the inbox")
		decline.submit(other).Is(http.StatusForbidden, "")
	}

	b := signedInTab(t, relay, owner.InTerminal())
	b.open(path)
	b.sees("Answering needs a session that was opened in a browser")
	b.audit("answer-terminal-session")
	b.press("Sign in again")
	b.signInWithLoggedCode(owner.Email)
	b.toggle("Decline")
	b.fill("Your reason", "Not this week.")
	b.press("Decline this task")
	b.sees("Declined by you", "Not this week.")
	planner.Task(id).Has("task.fail_code", `"declined"`)
}

func TestTheInboxHasHerQuestionsAndMessages(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	coder := owner.Agent("Coder")
	b := signedInTab(t, relay, owner)

	// This page is not live, and counts again when it comes into view.
	b.open("/dashboard/settings")
	coder.Call("send_message", JSON{"to": "person:owner", "body": "The build is green."}).OK()
	b.value(`document.dispatchEvent(new Event("visibilitychange"))`)
	b.counts("1")
	b.press("Inbox")
	b.sees("From the agent Coder", "The build is green.")
	b.press("Dismiss")
	b.sees("Nothing waits for you", "person:owner")
	b.audit("inbox-empty")

	task := JSON{"to": "Coder", "title": "Fix the login", "description": "It is slow.", "result_schema": JSON{}}
	id := owner.API("POST /tasks", task).OK().At("task.id")
	coder.Call("ask", JSON{"id": id, "question": "Which **branch**?"}).OK()
	b.press("Fix the login")
	b.sees("Which branch?")
	b.fill("Your answer", "The main one.")
	b.press("Send answer")
	b.sees("Waiting for Coder")
	b.toggle("Write a message")
	b.fill("Your message", "Thank you.")
	b.press("Send message")
	coder.Complete(id, `{"saved_ms":120}`).OK()
	b.sees("Answered by Coder", "Saved ms", "Thank you.")

	hers := owner.MemberID()
	b.open("/dashboard/tasks?agent=" + hers)
	b.press("Fix the login")
	b.sees("person:owner answered")
	require.NotContains(t, b.value(`document.body.innerHTML`), "/dashboard/agents/"+hers)

	// The count cannot be read now.
	relay.Exec("alter table tasks.messages rename to broken")
	owner.Do("GET /dashboard/templates").Is(http.StatusOK, "")
	relay.Exec("alter table tasks.broken rename to messages")
}
