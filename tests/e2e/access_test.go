package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/replyslip-go/replyslip/services/gateway"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// allRoutes reads the routes from where the gateway gets them. whoami stands for the tools, which have their own test.
func allRoutes(t *testing.T) []string {
	t.Helper()
	routes := gateway.Routes()
	routes[slices.Index(routes, "POST /api/v1/tools/{name}")] = "POST /api/v1/tools/whoami"
	return slices.AppendSeq(routes, maps.Keys(methodsByRoute(t)))
}

// methodsByRoute reads the gRPC method of each route that grpc-gateway serves, as package.Service.Method.
func methodsByRoute(t *testing.T) map[string]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(proc.Root(), "proto", "http.yaml"))
	require.NoError(t, err)
	var config struct {
		HTTP struct{ Rules []map[string]string }
	}
	require.NoError(t, yaml.Unmarshal(text, &config))
	methods := map[string]string{}
	for _, rule := range config.HTTP.Rules {
		for verb, path := range rule {
			if strings.HasPrefix(path, "/") {
				methods[strings.ToUpper(verb)+" "+path] = rule["selector"]
			}
		}
	}
	return methods
}

func shortRoute(route string) string { return strings.Replace(route, " /api/v1/", " ", 1) }

func intendedFor(route string) routeRule { return intended[shortRoute(route)] }

func TestEveryRouteAgainstEveryRoleAndCredential(t *testing.T) {
	t.Parallel()
	routes := allRoutes(t)
	var short []string
	for _, route := range routes {
		short = append(short, shortRoute(route))
	}
	require.ElementsMatch(t, short, slices.Collect(maps.Keys(intended)))

	w := newWorld(t)
	var endSessions []string
	for _, route := range routes {
		if intendedFor(route).signsOut {
			endSessions = append(endSessions, route)
		} else {
			w.tryRoute(route)
		}
	}
	// These come last, since the other routes need the sessions.
	for _, route := range endSessions {
		w.trySigningOut(route)
	}
}

// denial is how a caller is refused. It is the zero value for a caller who gets in.
type denial struct {
	status int
	// role is the one that a 403 must name.
	role rank
}

// expectedFor returns what the rule means for a caller.
func (r routeRule) expectedFor(c contender) denial {
	family := c.shows
	if family&byPerson != 0 {
		family = byPerson
	}
	switch {
	case r.takes == anybody:
		return denial{}
	case r.takes&family == 0:
		return denial{status: http.StatusUnauthorized}
	case r.takes&c.shows == 0:
		return denial{status: http.StatusForbidden}
	case c.role < r.least:
		return denial{http.StatusForbidden, r.least}
	case r.own && c.role < asAdmin && !c.isHolder:
		return denial{http.StatusForbidden, asAdmin}
	default:
		return denial{}
	}
}

// routeTrial is one route with its rule.
type routeTrial struct {
	*world
	route string
	rule  routeRule
}

// tryRoute has those who must be refused call first. Those who get in then find the thing as it was.
func (w *world) tryRoute(route string) {
	w.passLimits()
	tr := routeTrial{world: w, route: route, rule: intendedFor(route)}
	if !strings.Contains(route, " ") {
		tr.route = "POST " + route
	}
	if tr.rule.takes == anybody {
		tr.tryPublic()
		return
	}

	thing := tr.newThing(w.team, w.team.holder)
	var admitted []contender
	for _, c := range w.contenders {
		want := tr.rule.expectedFor(c)
		if want == (denial{}) {
			admitted = append(admitted, c)
		} else {
			tr.requireRefusal(c, thing, want)
		}
	}
	tr.tryStrangers(thing)
	if tr.rule.takes != signedURL {
		tr.tryAdmitted(admitted, thing)
	}
}

func (tr routeTrial) tryPublic() {
	for _, c := range tr.contenders {
		reply := tr.call(c, []string{"unknown"})
		isRefused := reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden
		require.False(tr.t, isRefused, tr.describe(c, reply))
		tr.team.requireUnseen(reply)
	}
}

func (tr routeTrial) requireRefusal(c contender, thing []string, want denial) {
	reply := tr.call(c, thing)
	tr.team.requireUnseen(reply)
	// An agent that tries to approve a share is told to ask a person.
	if want.status == http.StatusUnauthorized && reply.Code() == "human_required" {
		return
	}
	require.Equal(tr.t, want.status, reply.Status, tr.describe(c, reply))
	if want.status == http.StatusForbidden {
		require.Equal(tr.t, "forbidden", reply.Code(), tr.describe(c, reply))
	}
	if want.role != noRole {
		require.Equal(tr.t, want.role.String(), reply.At("error.details.required_role"), tr.describe(c, reply))
		require.Contains(tr.t, reply.At("error.message"), "the role "+want.role.String(), tr.describe(c, reply))
	}
}

// tryStrangers has the owner of another workspace name the team's thing, with each credential that the route takes.
func (tr routeTrial) tryStrangers(thing []string) {
	for _, c := range tr.strangers {
		if tr.rule.expectedFor(c) != (denial{}) {
			continue
		}
		reply := tr.call(c, thing)
		tr.team.requireUnseen(reply)
		if len(thing) == 0 {
			continue
		}
		require.Equal(tr.t, "not_found", reply.Code(), tr.describe(c, reply))
		unknown := tr.call(c, []string{unknownID, unknownID})
		require.Equal(tr.t, unknown.Text, reply.Text, "%s: a foreign id looks like an unknown one", tr.route)
		tr.call(c, []string{"not-a-uuid", "not-a-uuid"}).Is(http.StatusNotFound, "not_found")
		if len(thing) > 1 {
			tr.call(c, []string{tr.stranger.coder.ID, thing[1]}).Is(http.StatusNotFound, "not_found")
		}
	}
}

// tryAdmitted has the callers call at once, because many changes rest for a quarter of a second before they answer.
func (tr routeTrial) tryAdmitted(admitted []contender, thing []string) {
	require.NotEmpty(tr.t, admitted, tr.route)
	things := make([][]string, len(admitted))
	for i, c := range admitted {
		things[i] = thing
		if tr.rule.spends {
			things[i] = tr.newThing(tr.team, c.person)
		}
		if c.shows == joinCode {
			// The contender's own code stays unspent, for the other routes to refuse.
			admitted[i].Caller = c.WithBearer(c.person.JoinCode())
		}
	}
	replies := rt.Together(len(admitted), func(i int) rt.Reply { return tr.call(admitted[i], things[i]) })
	for i, reply := range replies {
		require.Equal(tr.t, 2, reply.Status/100, tr.describe(admitted[i], reply))
	}
}

// trySigningOut gives each session's holder a new one for her call. No token may end a session.
func (w *world) trySigningOut(route string) {
	w.passLimits()
	tr := routeTrial{world: w, route: route, rule: intendedFor(route)}
	for _, c := range w.contenders {
		want := tr.rule.expectedFor(c)
		switch {
		case c.shows == apiToken:
			tr.requireRefusal(c, nil, denial{status: http.StatusForbidden})
		case want != (denial{}):
			tr.requireRefusal(c, nil, want)
		case c.shows&bySession != 0:
			c.Caller = c.signIn(c.person).Caller
			tr.call(c, nil).OK()
		}
	}
}

var pathParameter = regexp.MustCompile(`([a-z-]+)/\{\w+\}`)

// newThing returns the ids for the route's path. caller matters only for a thing that is personal.
func (tr routeTrial) newThing(in *testbed, caller rt.Owner) []string {
	parameters := pathParameter.FindAllStringSubmatch(tr.route, -1)
	if len(parameters) == 0 {
		return nil
	}
	kind := tr.rule.about
	if kind == "" {
		kind = parameters[len(parameters)-1][1]
	}
	require.Contains(tr.t, thingMakers, kind, tr.route)
	ids := thingMakers[kind](in, caller)
	in.ids = append(in.ids, ids...)
	return ids[:len(parameters)]
}

// call fills the route's parameters with ids, in their order.
func (tr routeTrial) call(c contender, ids []string) rt.Reply {
	route := pathParameter.ReplaceAllStringFunc(tr.route, func(match string) string {
		segment, _, _ := strings.Cut(match, "/")
		id := ids[0]
		ids = ids[1:]
		return segment + "/" + id
	})
	route += tr.rule.query
	if tr.rule.body == "" {
		return c.Do(route)
	}
	placeholders := strings.NewReplacer("$n", tr.unique(""), "$workspace", c.person.WorkspaceID)
	return c.Do(route, placeholders.Replace(tr.rule.body))
}

func (tr routeTrial) describe(c contender, reply rt.Reply) string {
	return fmt.Sprintf("%s with %s: %d %.300s", tr.route, c.name, reply.Status, reply.Text)
}

// passLimits moves the clock beyond the limits on signing in, inviting and registering.
func (w *world) passLimits() { w.relay.Advance(15 * time.Minute) }
