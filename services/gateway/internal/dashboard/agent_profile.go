package dashboard

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// templateNamesTimeout bounds the wait for the tasks service. The form can do without the other templates.
const templateNamesTimeout = 2 * time.Second

// agentProfileForm is what an agent does, as its form has it.
type agentProfileForm struct {
	Settings settings
	// Choices has the templates that can be ticked, by name.
	Choices []string
	ticked  []string
}

// Ticked reports whether a template's box is ticked.
func (f agentProfileForm) Ticked(name string) bool { return slices.Contains(f.ticked, name) }

// agentProfileForm starts the form from what is stored, or from what was ticked if it has been refused.
func (v *visit) agentProfileForm(agent listedAgent) agentProfileForm {
	shown := agentProfileForm{Settings: agentProfileSettings(agent), ticked: agent.Templates}
	if v.Refused("describe-agent") {
		shown.ticked = v.submitted.Values["templates"]
	}

	names, err := v.templateNames()
	if err != nil {
		// Its own templates must keep their boxes, or a save would take them away.
		names = agent.Templates
	}
	shown.Choices = slices.Sorted(slices.Values(names))
	return shown
}

func (v *visit) templateNames() ([]string, error) {
	ctx, err := v.admit(operation.ListTemplates.Operation)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, templateNamesTimeout)
	defer cancel()
	names, err := v.newCall().TemplateNames(ctx)
	if err != nil {
		return nil, fmt.Errorf("load the templates to choose from: %w", err)
	}
	return names, nil
}

func agentProfileSettings(agent listedAgent) settings {
	templates := agent.Templates
	return settings{
		oneField("What it is for", "description", agent.Description),
		{label: "Templates", fields: url.Values{"templates": templates}, text: strings.Join(templates, ", ")},
	}
}

func (f form) agentProfile() arguments {
	return arguments{"description": f.text("description"), "templates": f.list("templates")}
}
