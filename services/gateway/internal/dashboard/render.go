package dashboard

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

//go:embed templates assets
var files embed.FS

// templates is parsed on first use, which a relay without visitors never pays for.
var templates = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/shared/*.html"))
	byName := map[string]*template.Template{}
	for _, page := range pages {
		own := template.Must(shared.Clone())
		byName[page.template] = template.Must(own.ParseFS(files, "templates/"+page.template+".html"))
	}
	return byName
})

// assetVersion changes with the assets, so that browsers can keep them.
var assetVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(files, "assets/*") // the pattern is valid
	for _, name := range names {
		content, _ := files.ReadFile(name) // it is embedded
		hash.Write(content)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("v") == assetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
}

func (v *visit) render(httpStatus int) {
	var rendered strings.Builder
	if err := templates()[v.page.template].ExecuteTemplate(&rendered, "layout", v); err != nil {
		edge.WriteError(v.w, fault.Public(v.r.Context(), v.desk.Relay.Log, "render "+v.page.template, err))
		return
	}
	text := rendered.String()
	// An error can come before the visitor is known. Its page then stays with the workspace that the request names.
	workspaceID := cmp.Or(v.person.GetWorkspaceId(), v.workspaceID)
	if workspaceID != "" {
		text = nameWorkspaceIn(text, workspaceID)
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(httpStatus)
	_, _ = io.WriteString(v.w, text) // the visitor may have gone
}

// menuEntry is one link of the menu.
type menuEntry struct {
	Name    string
	Path    string
	Current bool
}

// Menu is empty on a public or bare page.
func (v *visit) Menu() []menuEntry {
	if v.page.isPublic() || v.page.bare {
		return nil
	}
	menu := []menuEntry{
		{Name: "Overview", Path: home},
		{Name: "Inbox", Path: inboxPath},
		{Name: "Tasks", Path: home + "/tasks"},
		{Name: "Schedules", Path: schedulesPath},
		{Name: "Agents", Path: home + "/agents"},
		{Name: "Templates", Path: home + "/templates"},
		{Name: "Sharing", Path: home + "/sharing"},
		{Name: "Access", Path: home + "/access"},
		{Name: "Members", Path: membersPath},
		{Name: "Audit log", Path: home + "/audit"},
		{Name: "Settings", Path: home + "/settings"},
	}
	menu = slices.DeleteFunc(menu, func(entry menuEntry) bool {
		return !v.MaySee(entry.Path) || entry.Path == inboxPath && !v.hasInbox()
	})
	for i := range menu {
		menu[i].Current = menu[i].Name == v.page.section
	}
	return menu
}

func (v *visit) Origin() string { return v.desk.Edge.Origin(v.r) }

func (v *visit) TickSeconds() int { return v.page.tickSeconds }

// Here is this page's address, for its forms and for loading it again.
func (v *visit) Here() string { return v.URL.RequestURI() }

// With is Here with one parameter changed.
func (v *visit) With(name string, value any) string { return withQuery(v.Here(), name, plain(value)) }

func (v *visit) Query(name string) string { return strings.TrimSpace(v.URL.Query().Get(name)) }

// moment is a time as a page shows it.
type moment struct {
	Exact string
	Rough string
}

// When says how long ago a time is, or how far ahead. It is nil for no time.
func (v *visit) When(at view.Time) *moment {
	if at == nil {
		return nil
	}
	age := v.desk.Relay.Now().Sub(parseTime(at))
	switch {
	case age < -time.Second:
		return &moment{Exact: *at, Rough: "in " + roughly(-age)}
	case age < time.Minute:
		return &moment{Exact: *at, Rough: "just now"}
	}
	return &moment{Exact: *at, Rough: roughly(age) + " ago"}
}
