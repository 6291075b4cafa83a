package browser

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/replyslip-go/replyslip/services/gateway"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// offeredForm is one button of a page, with what pressing it would send.
type offeredForm struct {
	address string
	fields  url.Values
}

func (f offeredForm) action() string { return f.fields.Get("do") }

func (f offeredForm) submit(person rt.Owner) rt.Reply {
	return person.With("Content-Type", "application/x-www-form-urlencoded").Do("POST "+f.address, f.fields.Encode())
}

// fetchedPage is what a page offers, as a browser without JavaScript reads it.
type fetchedPage struct {
	links []string
	forms []offeredForm
}

func attribute(element *html.Node, name string) string {
	for _, given := range element.Attr {
		if given.Key == name {
			return given.Val
		}
	}
	return ""
}

func withoutFragment(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return address
}

func parsePage(t *testing.T, text string) fetchedPage {
	t.Helper()
	document, err := html.Parse(strings.NewReader(text))
	require.NoError(t, err)
	var page fetchedPage
	for element := range document.Descendants() {
		if strings.HasPrefix(attribute(element, "href"), "/dashboard") {
			page.links = append(page.links, withoutFragment(attribute(element, "href")))
		}
		if attribute(element, "method") == "post" {
			page.forms = append(page.forms, buttonsOf(element)...)
		}
	}
	return page
}

// buttonsOf returns each way to send a form. It has the values of its inputs, and a word for each blank one.
func buttonsOf(form *html.Node) []offeredForm {
	fields := url.Values{}
	var actions []string
	for element := range form.Descendants() {
		name, value := attribute(element, "name"), attribute(element, "value")
		isRequired := slices.ContainsFunc(element.Attr, func(given html.Attribute) bool {
			return given.Key == "required"
		})
		switch {
		case name == "do":
			actions = append(actions, value)
		case value == "" && isRequired:
			fields.Set(name, "word")
		case name != "":
			fields.Set(name, value)
		}
	}
	var buttons []offeredForm
	for _, action := range actions {
		sent := maps.Clone(fields)
		sent.Set("do", action)
		buttons = append(buttons, offeredForm{address: withoutFragment(attribute(form, "action")), fields: sent})
	}
	return buttons
}

// crawl follows every link from the overview on, and returns the pages by path. Each must load.
func crawl(t *testing.T, person rt.Owner) map[string]fetchedPage {
	t.Helper()
	found := map[string]fetchedPage{}
	for queue := []string{"/dashboard"}; len(queue) > 0; queue = queue[1:] {
		path, _, _ := strings.Cut(queue[0], "?")
		if _, seen := found[path]; seen {
			continue
		}
		page := parsePage(t, person.Do("GET "+queue[0]).Is(http.StatusOK, "").Text)
		found[path] = page
		for _, link := range page.links {
			require.Contains(t, link, "workspace="+person.WorkspaceID, "on %s", path)
		}
		queue = append(queue, page.links...)
	}
	return found
}

// furnish gives a workspace something of each kind that a page has a form for. It returns the page of an agent.
func furnish(t *testing.T, owner rt.Owner) string {
	t.Helper()
	planner := owner.Agent("Planner")
	coder, _ := owner.WokenAgent("Coder")
	coder.Complete(planner.Send(coder, `{}`), `{}`).OK()
	coder.Call("ask", JSON{"id": planner.Send(coder, `{}`), "question": "Which branch?"}).OK()
	owner.JoinCode()
	owner.API("POST /watcher-keys", JSON{"name": "Laptop"}).OK()
	review := JSON{"name": "review", "description": "Reviews a patch.", "result_schema": JSON{}}
	owner.API("POST /templates", review).OK()
	owner.API("POST /agents/"+coder.ID+"/offers", review).OK()
	owner.API("POST /schedules", JSON{
		"name": "Yearly", "cron": "@yearly", "timezone": "UTC",
		"task": JSON{"to": "Coder", "title": "Tidy up", "description": "All of it.", "result_schema": JSON{}},
	}).OK()
	return "/dashboard/agents/" + coder.ID
}

func TestPagesOfferEachRoleWhatItMayDo(t *testing.T) {
	t.Parallel()
	anyone := []string{"consent", "sign-out", "switch", "create-workspace"}
	member := slices.Concat(anyone, []string{
		"answer", "cancel", "create-template", "save-template", "delete-template", "create-agent", "delivery",
		"create-key", "revoke-key", "cap", "pause", "revoke-agent", "create-code", "revoke-code", "create-watcher",
		"senders", "create-token", "change-schedule", "pause-schedule", "run-schedule", "delete-schedule",
	})
	admin := slices.Concat(member, []string{
		"workspace", "on-loop", "handle", "pools", "delete-task", "delete-messages", "create-offer", "invite",
		"test-wake", "revoke-watcher", "invite-member",
	})
	// These would end her session, take it out of the workspace, or end what other forms act on.
	leaving := []string{
		"sign-out", "switch", "create-workspace", "leave", "make-viewer", "remove-member",
	}

	byRole := map[string][]string{"viewer": anyone, "member": member, "admin": admin, "owner": admin}
	for role, expected := range byRole {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			founder := rt.Start(t).SignIn("founder")
			foundersAgent := furnish(t, founder)
			person := founder.Teammate(role, role)
			if role != "viewer" {
				person.Agent("Hers")
				person.JoinCode()
			}
			pages := crawl(t, person)
			requireRefusalsNameARole(t, person, pages, foundersAgent)

			var offered []string
			for _, path := range slices.Sorted(maps.Keys(pages)) {
				for _, form := range pages[path].forms {
					offered = append(offered, form.action())
					assert.Contains(t, form.address, "workspace="+person.WorkspaceID, form.action())
					if slices.Contains(leaving, form.action()) {
						continue
					}
					status := form.submit(person).Status
					assert.True(t, status != http.StatusForbidden && status < 500, "%d for %v", status, form)
				}
			}
			require.Subset(t, offered, expected)
		})
	}
}

// requireRefusalsNameARole asks for each page that no link has led to.
func requireRefusalsNameARole(t *testing.T, person rt.Owner, linked map[string]fetchedPage, agentPath string) {
	t.Helper()
	for _, pattern := range gateway.Pages() {
		path := strings.Replace(pattern, "/dashboard/agents/{id}", agentPath, 1)
		_, isLinked := linked[path]
		if isLinked || !strings.HasPrefix(path, "/dashboard") || strings.Contains(path, "{") {
			continue
		}
		reply := person.Do("GET " + path)
		assert.Less(t, reply.Status, http.StatusInternalServerError, path)
		if reply.Status == http.StatusForbidden {
			assert.Regexp(t, `needs the role (member|admin)`, reply.Text, path)
		}
	}
}

func TestPagesSayWhyTheyOfferLess(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	founder := relay.SignIn("founder")
	foundersAgent := furnish(t, founder)
	member := founder.Teammate("member", "member")
	member.Agent("Hers")

	b := signedInTab(t, relay, member)
	b.open("/dashboard/agents")
	b.sees("founder’s", "yours")
	b.audit("member-agents")
	b.open(foundersAgent)
	b.sees("Only the member whose agent this is", "Changing who is in a pool needs the role admin.")
	b.audit("member-others-agent")
	b.open("/dashboard/sharing")
	b.sees("This needs the role admin. Your role is member.")
	b.audit("member-forbidden")

	b.become(founder.Teammate("viewer", "viewer"))
	b.open("/dashboard/templates")
	b.toggle("review")
	b.sees("Result schema", "Adding or changing a template needs the role member.")
	b.audit("viewer-templates")
	b.open("/dashboard/settings")
	b.sees("with the role viewer", "needs the role admin.")
	b.audit("viewer-settings")
}
