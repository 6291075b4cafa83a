package dashboard

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/audit"
	auditv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/audit/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

type auditPage struct {
	Entries    []auditRow
	NextCursor *string
	// Actions are the filter's choices.
	Actions []auditChoices
	// Export downloads all the entries that the filters let through.
	Export string
}

type auditRow struct {
	view.AuditEntry
	// Time is exact, unlike on other pages, so that it can be compared with other logs.
	Time string
	// TargetPath is the target's page, if it has one.
	TargetPath string
	Facts      []auditFact
}

// auditFact is one of an entry's details.
type auditFact struct {
	Label string
	Text  string
}

// auditChoices is the actions whose names start alike.
type auditChoices struct {
	Label string
	Start string
	Names []string
}

func loadAudit(v *visit) (any, error) {
	req := &auditv1.ListAuditEntriesRequest{
		Actor:  v.Query("actor"),
		Action: v.Query("action"),
		Cursor: v.Query("cursor"),
	}
	log, err := ask(v, operation.ListAuditEntries, req)
	if err != nil {
		return nil, err
	}
	filters := url.Values{"actor": {req.GetActor()}, "action": {req.GetAction()}}
	return auditPage{
		Entries:    rpc.Map(log.Entries, auditRowOf),
		NextCursor: log.NextCursor,
		Actions:    groupAuditActions(req.GetAction()),
		Export:     "/api/v1/audit/export?" + filters.Encode(),
	}, nil
}

func auditRowOf(entry view.AuditEntry) auditRow {
	row := auditRow{
		AuditEntry: entry,
		Time:       parseTime(entry.At).Format(time.DateTime) + " UTC",
		Facts:      auditFactsOf(entry.Details),
	}
	switch {
	case entry.Target.Kind == "agent":
		row.TargetPath = home + "/agents/" + plain(entry.Target.ID)
	case entry.Target.Kind == "schedule" && entry.Action != audit.ScheduleDeleted.Name:
		row.TargetPath = schedulePath(plain(entry.Target.ID))
	case entry.Target.Kind == "task" && entry.Action != audit.TaskDeleted.Name:
		row.TargetPath = taskPath(plain(entry.Target.ID))
	}
	return row
}

// auditFactsOf leaves out the ids, which mean nothing to a reader. The export has them.
func auditFactsOf(text json.RawMessage) []auditFact {
	var details map[string]json.RawMessage
	_ = json.Unmarshal(text, &details) // the services store only objects
	var facts []auditFact
	for _, name := range slices.Sorted(maps.Keys(details)) {
		if strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_ids") {
			continue
		}
		facts = append(facts, auditFact{Label: words(name), Text: cmp.Or(wordValue(details[name]), "none")})
	}
	return facts
}

// wordValue writes JSON as a person would. Null and an empty list give no text.
func wordValue(text json.RawMessage) string {
	var items []json.RawMessage
	if json.Unmarshal(text, &items) == nil {
		return strings.Join(rpc.Map(items, wordValue), ", ")
	}
	var plainText string
	if json.Unmarshal(text, &plainText) == nil {
		return plainText
	}
	return cmp.Or(map[string]string{"true": "yes", "false": "no"}[string(text)], string(text))
}

// groupAuditActions returns the choices of the filter. The chosen one is among them even if it came from a link.
func groupAuditActions(chosen string) []auditChoices {
	namesByNoun := map[string][]string{}
	isListed := chosen == ""
	for _, action := range audit.Actions {
		noun, _, _ := strings.Cut(action.Name, ".")
		namesByNoun[noun] = append(namesByNoun[noun], action.Name)
		isListed = isListed || chosen == action.Name || chosen == noun+"."
	}
	var groups []auditChoices
	if !isListed {
		groups = append(groups, auditChoices{Label: "Other", Start: chosen})
	}
	for _, noun := range slices.Sorted(maps.Keys(namesByNoun)) {
		groups = append(groups, auditChoices{
			Label: capitalized(words(noun)),
			Start: noun + ".",
			Names: namesByNoun[noun],
		})
	}
	return groups
}
