package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/directory"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
)

// An agent's profile is what others choose it by: its description, and the templates of the tasks that it does.

const maxTemplates = 20

func setsProfile(req *authv1.SetBrakesRequest) bool {
	return req.Description != nil || len(req.GetTemplates()) > 0
}

// setProfile gives a locked agent the request's description and templates. What the request leaves out stays.
func setProfile(
	ctx context.Context, tx *change.Tx, agent store.AuthAgent, req *authv1.SetBrakesRequest,
) (store.AuthAgent, error) {
	var check input.Check
	next := store.SetProfileParams{ID: agent.ID, Description: agent.Description, Templates: agent.Templates}
	if req.Description != nil {
		description := check.Optional("description", strings.TrimSpace(req.GetDescription()), maxDescriptionLength)
		next.Description = rpc.OptionalText(description)
	}
	if len(req.GetTemplates()) > 0 {
		next.Templates = checkTemplates(&check, req.GetTemplates())
	}
	if err := check.Err(); err != nil {
		return store.AuthAgent{}, err
	}

	changes := audit.Details{}
	changes.NoteChanged("description", !reflect.DeepEqual(next.Description, agent.Description))
	if !slices.Equal(next.Templates, agent.Templates) {
		changes["templates"] = next.Templates
		changes["previous_templates"] = agent.Templates
	}
	if len(changes) == 0 {
		return agent, nil
	}
	tx.Record(audit.AgentUpdated, targetOf(agent), changes)
	saved, err := tx.SetProfile(ctx, next)
	if err != nil {
		return store.AuthAgent{}, fmt.Errorf("save the description and templates: %w", err)
	}
	return saved, nil
}

// checkTemplates returns the names in a JSON array in their stored form: in lower case, sorted, and each once.
func checkTemplates(check *input.Check, text []byte) []string {
	var names []string
	err := json.Unmarshal(text, &names)
	if err != nil || names == nil {
		check.Add("templates", `must be an array of templates' names, such as ["review"]; [] is none`)
		return nil
	}
	for i, name := range names {
		names[i] = strings.ToLower(strings.TrimSpace(name))
		if !directory.LabelPattern.MatchString(names[i]) {
			check.Add(fmt.Sprint("templates.", i), "must be 1-64 letters, digits, '_' or '-', starting with a letter")
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	check.Count("templates", len(names), maxTemplates)
	return names
}
