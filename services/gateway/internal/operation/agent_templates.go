package operation

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
)

// Auth keeps the names of an agent's templates, and the tasks service keeps the templates. This file joins the two.

// maxSuggestedTemplates is how many of the workspace's templates a refusal names.
const maxSuggestedTemplates = 10

var errNoAgentTemplatesYet = fault.Unavailable.New("unavailable",
	"This relay's tasks service is of a release in which agents have no templates, so nothing was changed. "+
		"Its operator must finish the upgrade.")

// TemplateNames returns the names of the templates in the caller's workspace, in order.
func (c *Call) TemplateNames(ctx context.Context) ([]string, error) {
	res, err := c.Templates.ListTemplateNames(ctx, &tasksv1.ListTemplateNamesRequest{})
	if IsFromOlderService(err) {
		return nil, errNoAgentTemplatesYet
	}
	if err != nil {
		return nil, fmt.Errorf("list the templates' names: %w", err)
	}
	return res.GetNames(), nil
}

// requireTemplates refuses a JSON array that names a template which the workspace does not have.
// It lets through whatever is no array or no name, for auth to refuse.
func (c *Call) requireTemplates(ctx context.Context, text []byte) error {
	var names []string
	isArray := json.Unmarshal(text, &names) == nil
	if !isArray || len(names) == 0 {
		return nil
	}
	existing, err := c.TemplateNames(ctx)
	if err != nil {
		return err
	}
	for i, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		if directory.LabelPattern.MatchString(name) && !slices.Contains(existing, name) {
			return input.Refuse(fmt.Sprint("templates.", i),
				"names %q, which is no template of this workspace; %s", name, suggestTemplates(existing))
		}
	}
	return nil
}

func suggestTemplates(existing []string) string {
	if len(existing) == 0 {
		return "it has none yet, so save one first"
	}
	if len(existing) <= maxSuggestedTemplates {
		return "it has " + strings.Join(existing, ", ")
	}
	first := strings.Join(existing[:maxSuggestedTemplates], ", ")
	return fmt.Sprintf("it has %s and %d more", first, len(existing)-maxSuggestedTemplates)
}

// hideDeletedTemplates takes the names of deleted templates out of agents of the caller's workspace.
// When the tasks service does not answer, it leaves them all.
func (c *Call) hideDeletedTemplates(ctx context.Context, agents ...*authv1.Agent) {
	hasTemplates := func(agent *authv1.Agent) bool { return len(agent.GetTemplates()) > 0 }
	if !slices.ContainsFunc(agents, hasTemplates) {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, sideCallTimeout)
	defer cancel()
	existing, err := c.TemplateNames(ctx)
	if err != nil {
		c.Log.WarnContext(ctx, "showing agents' templates without checking that they exist", "error", err)
		return
	}
	isDeleted := func(name string) bool { return !slices.Contains(existing, name) }
	for _, agent := range agents {
		agent.Templates = slices.DeleteFunc(agent.Templates, isDeleted)
	}
}
