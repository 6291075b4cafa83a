package auditstore

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/ratelimit"
)

// maxDetailsBytes bounds the JSON of an entry's details.
const maxDetailsBytes = 4 << 10

// dailyCap is how many entries some actors may write to one table in 24 hours.
type dailyCap struct {
	entries int32
	// what follows "Too many" in the refusal.
	what string
}

// dailyCaps bound the log by refusing changes. Dropping old entries instead would let an actor erase her own.
// Agents and tokens are cheap to make, so they count together. Neither can use up a person's cap.
var dailyCaps = map[string]dailyCap{
	audit.ByAgent:  {entries: 2_000, what: "changes by this workspace's agents"},
	audit.ByToken:  {entries: 20_000, what: "changes by your API tokens"},
	audit.ByPerson: {entries: 20_000, what: "changes by you"},
}

// uncapped names the actions that no cap counts or refuses, so that a person can always sign in and take access away.
// Each undoes or uses up something else, which has a limit of its own.
var uncapped = []string{
	audit.SignedIn.Name,
	audit.AccountTied.Name,
	audit.AddressChanged.Name,
	audit.SignedOut.Name,
	audit.SessionEnded.Name,
	audit.OtherSessionsEnded.Name,
	audit.TokenRevoked.Name,
	audit.InvitationRevoked.Name,
	audit.InvitationAccepted.Name,
	audit.MemberRemoved.Name,
	audit.MemberLeft.Name,
	audit.AgentRegistered.Name,
	audit.AgentPaused.Name,
	audit.AgentRevoked.Name,
	audit.KeyRevoked.Name,
	audit.ConnectionEnded.Name,
	audit.JoinCodeRevoked.Name,
	audit.WatcherKeyRevoked.Name,
	audit.AgentUnshared.Name,
	audit.ShareRevoked.Name,
	audit.TaskAnswered.Name,
	audit.TaskCancelled.Name,
	audit.TaskDeleted.Name,
	audit.MessagesDeleted.Name,
}

// checkDailyCap refuses an entry for which its actor has no room. Concurrent changes can pass the cap by a few.
func (t Table) checkDailyCap(ctx context.Context, tx DB, entry audit.Entry) error {
	by := entry.Actor
	limit, isCapped := dailyCaps[by.Kind]
	if !isCapped || slices.Contains(uncapped, entry.Action.Name) {
		return nil
	}
	nthLatest := `select at from ` + t.name() + `
		where workspace_id = $1 and at > $2 and action <> all($3)
			and actor_kind = $4 and maker_id = $5 and (actor_kind <> 'person' or actor_id = $6)
		order by at desc offset $7 limit 1`
	since := entry.At.Add(-ratelimit.CapWindow)
	row := tx.QueryRow(ctx, nthLatest,
		entry.WorkspaceID, since, uncapped, by.Kind, by.MakerID, by.ID, limit.entries-1)
	var filledAt time.Time
	err := row.Scan(&filledAt)
	if postgres.NoRows(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("count the day's entries: %w", err)
	}
	//nolint:wrapcheck // It makes a refusal.
	return ratelimit.CapReached(limit.what, "daily_changes", limit.entries, filledAt, entry.At)
}

// encodeDetails returns a JSON object of about maxDetailsBytes at most. The longest values give way first.
func encodeDetails(details audit.Details) ([]byte, error) {
	values := map[string]json.RawMessage{}
	for name, value := range details {
		text, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		values[name] = text
	}

	shortestFirst := slices.Sorted(maps.Keys(values))
	slices.SortStableFunc(shortestFirst, func(a, b string) int { return len(values[a]) - len(values[b]) })
	size := 0
	for _, name := range shortestFirst {
		size += len(name) + len(values[name])
		if size > maxDetailsBytes {
			values[name] = json.RawMessage(`"(too long to record)"`)
		}
	}
	return json.Marshal(values) //nolint:wrapcheck // Its values are JSON already, so it cannot fail.
}
