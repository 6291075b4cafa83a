package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/services/gateway"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func asItIs(text string) string { return text }

// audit requires the open page to have no finding of axe-core, light and wide or dark and narrow, and to fit a phone.
func (b tab) audit(name string) {
	b.t.Helper()
	axe, err := os.ReadFile(
		filepath.Join(proc.Root(), "tests", "clients", "typescript", "node_modules", "axe-core", "axe.min.js"))
	rt.Needs(b.t, err == nil, "axe-core, which make test installs")
	_, err = chromedp.Run(b.ctx, chromedp.Evaluate[bool](string(axe)+";true"))
	require.NoError(b.t, err)
	for _, screen := range []struct {
		scheme string
		width  int64
	}{{"dark", 360}, {"light", 1280}} {
		b.prefer(screen.scheme)
		b.resize(screen.width, 800)
		assert.Empty(b.t,
			b.value(`axe.run({preload: false, resultTypes: ["violations"]}).then(({violations}) => violations
				.flatMap(({id, nodes}) => nodes.map(({html}) => id + ": " + html)).join("\n"))`),
			"%s, %v", name, screen)
		assert.Equal(b.t, "true", b.value(`document.documentElement.scrollWidth <= innerWidth`),
			"%s is wider than %v", name, screen)
		b.photograph(fmt.Sprintf("%s-%s", name, screen.scheme))
	}
}

// photograph saves the page if SCREENSHOTS names a folder.
func (b tab) photograph(name string) {
	if os.Getenv("SCREENSHOTS") == "" {
		return
	}
	// The dark scheme is the one that is shown at a phone's width.
	width := int64(1280)
	if strings.HasSuffix(name, "dark") {
		width = 360
	}
	b.resize(width, must(eval[int64](b, "document.documentElement.scrollHeight")))
	b.photographScreen(name)
}

// photographScreen is photograph for only what the window shows.
func (b tab) photographScreen(name string) {
	dir := os.Getenv("SCREENSHOTS")
	if dir == "" {
		return
	}
	picture := must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))
	require.NoError(b.t, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644))
}

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryPageOfABusyWorkspace(t *testing.T) {
	t.Parallel()
	w := newBusy(t, asItIs)
	b := signedInTab(t, w.relay, w.owner)
	says := map[string][]string{
		"overview": {
			"Deployer has gone quiet",
			"The last attempt to wake it failed: http 503",
			"Should a declined card",
			"Its watcher is not running",
			"@mobile",
			"@payments/Asker",
		},
		"task": {
			"Waiting for an answer",
			"must have required property 'findings'",
			"Keep the old column",
			"Time the migration on a copy",
			"Coder was woken (task)",
		},
		"task-stalled":  {"Stalled.", "Waking Deployer failed", "Deployer was reminded"},
		"agent":         {"Failing", "http 503"},
		"task-done":     {"It needs 1 of 2 done", "The index on charges is unused."},
		"task-guest":    {"@payments/Asker", "The next one."},
		"agent-sharing": {"@platform/Reviewer", "Approve"},
		"audit":         {"owner approved the guest @payments."},
		"not-found":     {"Not found"},

		"inbox":               {"Planner asks any member", "Tester has a question for you", "The nightly build"},
		"answer-buttons":      {"due in 4 h", "the patch (example.org)", "Approve"},
		"answer-form":         {"the first answer counts", "12345678901234567890.50"},
		"answer-done":         {"Answered by person:teammate", "Shorten the subject."},
		"answer-question":     {"A question from the agent Tester"},
		"task-for-her":        {"Answer it"},
		"task-done-by-person": {"By a person (teammate), in a browser"},
	}
	patterns := http.NewServeMux()
	unseen := gateway.Pages()
	for _, pattern := range unseen {
		patterns.Handle(pattern, http.NotFoundHandler())
	}
	for name, path := range w.pages {
		b.open(path)
		b.sees(append(says[name], "ReplySlip")...)
		require.Equal(t, strings.HasPrefix(name, "not-found"),
			b.value(`performance.getEntriesByType("navigation")[0].responseStatus`) != "200", name)
		b.audit(name)
		_, pattern := patterns.Handler(httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		unseen = slices.DeleteFunc(unseen, func(other string) bool { return other == pattern })
	}
	coveredElsewhere := []string{"/dashboard/connect", "/sign-in", "/sign-in/oidc", "/sign-in/oidc/callback"}
	require.Equal(t, coveredElsewhere, unseen)
}

func TestEmptyAndBrokenPagesSayWhatToDo(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner, stranger := relay.SignIn("owner"), relay.SignIn("stranger")
	b := signedInTab(t, relay, owner)
	foreign := stranger.Agent("Foreign")
	look := func(pages map[string]string) {
		for path, text := range pages {
			b.open("/dashboard" + path)
			b.sees(text)
			b.audit("empty-" + strings.ReplaceAll(text, " ", "-"))
		}
	}
	look(map[string]string{
		"/tasks":                "No tasks yet",
		"/agents":               "No agents yet",
		"/templates":            "No templates yet",
		"/sharing":              "no agent to share",
		"/access":               "No join codes yet",
		"/agents/" + foreign.ID: "Not found",
		"/tasks?cursor=7":       "“Cursor” must be",
	})
	id := owner.API("POST /agents", JSON{"name": "Lonely"}).At("agent.id")
	look(map[string]string{
		"":                           "Nothing needs you",
		"/agents/" + id:              "It has no key",
		"/agents/" + id + "/sharing": "needs a handle",
		"/tasks?q=x":                 "No task matches",
	})

	relay.Exec("alter table tasks.tasks rename to broken")
	look(map[string]string{"/tasks?q=x": "cannot show this now"})
	relay.Exec("alter table tasks.broken rename to tasks")
	b.press("Try again")
	b.sees("No task matches")
}

func TestMarkupShowsAsText(t *testing.T) {
	t.Parallel()
	const markup = `"'></textarea></title><img src=x onerror=alert(1)><script>alert(2)</script>`
	w := newBusy(t, func(text string) string { return text[:min(len(text), 4)] + markup })
	b := signedInTab(t, w.relay, w.owner)
	for name, path := range w.pages {
		if !strings.HasPrefix(path, "/dashboard") {
			continue
		}
		b.open(path)
		b.sees(markup)
		require.Equal(t, strings.HasPrefix(name, "not-found"),
			b.value(`performance.getEntriesByType("navigation")[0].responseStatus`) != "200", name)
		require.Equal(t, "0",
			b.value(`document.querySelectorAll("img[src=x], script:not([src]), [onerror], [style]").length`), name)
		b.resize(360, 800)
		require.Equal(t, "true", b.value(`document.documentElement.scrollWidth <= innerWidth`), name)
	}
	b.open("/dashboard/tasks?q=" + url.QueryEscape(markup) + "&done=" + url.QueryEscape(markup))
	b.sees("Add " + markup)
	require.Equal(t, markup, b.value(`document.querySelector("[name=q]").value`))
	require.Equal(t, "undefined",
		b.value(
			`(document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"})),
				window.ran)`),
		"an inline script is blocked")
}
