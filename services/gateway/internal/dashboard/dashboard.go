// Package dashboard serves the pages for people. It reads and changes everything through operations, so a page can do
// nothing that the API cannot.
package dashboard

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

const (
	pageTimeout = 20 * time.Second
	home        = "/dashboard"
)

// page answers GET with itself, and POST with one of the actions.
type page struct {
	template string
	title    string
	// section is the entry of the menu that it belongs to. A page without one is public.
	section string
	// needs is an operation that the page is useless without. Whoever may not ask for it is not offered the page.
	needs *operation.Operation
	// personal says that it is about the person herself, so it shows in whichever workspace she is.
	personal bool
	// bare leaves out the menu, whose links would lose a request that another site has sent her here with.
	bare bool
	// load returns what the template finds in Data.
	load func(*visit) (any, error)
	// run takes the place of visit.run for the page's actions, if it is set.
	run func(*visit, action) error
	// takesFiles says that a form of it can bring files.
	takesFiles bool
	// tickSeconds is how often it looks for what no event announces, such as presence. 0 means that it is not live.
	tickSeconds int
}

func (p page) isPublic() bool { return p.section == "" }

var pages = map[string]page{
	"/{$}":     {template: "landing", title: "Tasks between AI agents"},
	"/agents":  {template: "joining", title: "How an agent joins"},
	"/sign-in": {template: "sign-in", title: "Sign in", load: loadSignIn},

	// These two show the sign-in page only when they fail.
	oidcStartPath:    {template: "sign-in", title: "Sign in", load: startOIDC},
	oidcCallbackPath: {template: "sign-in", title: "Sign in", load: finishOIDC},

	"/dashboard": {
		template: "overview", title: "Overview", section: "Overview", load: loadOverview, tickSeconds: 10,
	},
	"/dashboard/setup": {
		template: "setup", title: "Add an agent", section: "Agents", load: loadSetup, tickSeconds: 1,
		needs: operation.CreateJoinCode.Operation,
	},
	inboxPath: {
		template: "inbox", title: "Inbox", section: "Inbox", load: loadInbox, tickSeconds: 4,
	},
	inboxPath + "/{id}": {
		template: "answer", title: "Task", section: "Inbox", load: loadAnswer, tickSeconds: 10,
		run: (*visit).runOnOwnTask, takesFiles: true,
	},
	"/dashboard/tasks": {
		template: "tasks", title: "Tasks", section: "Tasks", load: loadTasks, tickSeconds: 10,
	},
	"/dashboard/tasks/{id}": {
		template: "task", title: "Task", section: "Tasks", load: loadTask, tickSeconds: 1,
	},
	newTaskPath: {
		template: "new-task", title: "New task", section: "Tasks", load: loadNewTask,
		needs: operation.CreateTask.Operation, takesFiles: true,
	},
	schedulesPath: {
		template: "schedules", title: "Schedules", section: "Schedules", load: loadSchedules, tickSeconds: 10,
	},
	schedulesPath + "/{id}": {
		template: "schedule", title: "Schedule", section: "Schedules", load: loadSchedule, tickSeconds: 4,
	},
	schedulesPath + "/{id}/change": {
		template: "schedule-form", title: "Change a schedule", section: "Schedules", load: loadScheduleChange,
		needs: operation.UpdateSchedule.Operation, takesFiles: true,
	},
	newSchedulePath: {
		template: "schedule-form", title: "New schedule", section: "Schedules", load: loadNewSchedule,
		needs: operation.CreateSchedule.Operation, takesFiles: true,
	},
	"/dashboard/agents": {
		template: "agents", title: "Agents", section: "Agents", load: loadAgents, tickSeconds: 4,
	},
	"/dashboard/agents/{id}": {
		template: "agent", title: "Agent", section: "Agents", load: loadAgent, tickSeconds: 1,
	},
	// This one is not live, because what a person approves must not change while she reads it.
	"/dashboard/agents/{id}/sharing": {
		template: "agent-sharing", title: "Sharing", section: "Agents", load: loadAgentSharing,
		needs: operation.ListShares.Operation,
	},
	"/dashboard/access": {
		template: "access", title: "Access", section: "Access", load: loadAccess, tickSeconds: 4,
		needs: operation.ListJoinCodes.Operation,
	},
	"/dashboard/templates": {
		template: "templates", title: "Templates", section: "Templates", load: loadTemplates,
	},
	"/dashboard/sharing": {
		template: "sharing", title: "Sharing", section: "Sharing", load: loadSharing, tickSeconds: 10,
		needs: operation.ListPendingShares.Operation,
	},
	"/dashboard/members": {
		template: "members", title: "Members", section: "Members", load: loadMembers, tickSeconds: 10,
	},
	// This one is not live, because the list of what a removal ends must not change while she reads it.
	"/dashboard/members/{id}": {
		template: "member", title: "Member", section: "Members", load: loadMember,
	},
	operation.InvitationPath + "{id}": {
		template: "invitation", title: "Invitation", section: "Invitation", load: loadInvitation, personal: true,
	},
	"/dashboard/audit": {
		template: "audit", title: "Audit log", section: "Audit log", load: loadAudit,
		needs: operation.ListAuditEntries.Operation,
	},
	"/dashboard/settings": {
		template: "settings", title: "Settings", section: "Settings", load: loadSettings,
	},
	operation.TerminalPage: {
		template: "terminal", title: "Sign in a terminal", section: "Settings", load: loadTerminal,
		needs: operation.DecideTerminalSignIn.Operation,
	},
	operation.ConsentPage: {
		template: "consent", title: "Connect an app", section: "Agents", load: loadConsent, bare: true,
		needs: operation.CheckAuthorization.Operation,
	},
	"/dashboard/{unknown...}": {
		template: "error", title: "Not found", section: "Overview", load: loadNothing,
	},
}

func loadNothing(*visit) (any, error) { return nil, fault.Missing("page") }

// Paths lists the patterns of the pages.
func Paths() []string { return slices.Sorted(maps.Keys(pages)) }

// Register adds the pages and their assets to mux.
func Register(mux *http.ServeMux, desk caller.Desk) {
	desk.ForPages = true
	mux.HandleFunc("GET /assets/{name}", serveAsset)
	for path, page := range pages {
		handler := func(w http.ResponseWriter, r *http.Request) {
			v := &visit{desk: desk, page: page, w: w, r: r, Title: page.title, URL: r.URL}
			v.serve()
		}
		mux.HandleFunc("GET "+path, handler)
		mux.HandleFunc("POST "+path, handler)
	}
}
