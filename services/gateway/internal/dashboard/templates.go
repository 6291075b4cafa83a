package dashboard

import (
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// schemaForm is the form of a template or an offer.
type schemaForm struct {
	Action       string
	OfferID      string
	Name         string
	Description  string
	ResultSchema string
	InputSchema  string
	ExpectFiles  string
	AcceptsFiles bool
	// Stored says that the form edits one that exists.
	Stored bool
	// Shown has the digests of a stored one.
	Shown string
	// OnlyOfferOf has the guests who are granted this offer and no other.
	OnlyOfferOf []string
	// Open says that the form has just been refused.
	Open bool
}

// IsOffer reports whether the form is an offer's, and not a template's.
func (f schemaForm) IsOffer() bool { return strings.HasSuffix(f.Action, "-offer") }

var savesOfSchemas = []string{"create-template", "save-template", "create-offer", "update-offer"}

// keepTyped gives the form that was refused back what was typed into it. The last of forms is that for a new one.
// It takes the text if what was being edited has been deleted.
func (v *visit) keepTyped(forms []schemaForm) []schemaForm {
	for i := range forms {
		forms[i].Shown = forms[i].settings().Digests()
	}
	refusedSave := slices.Contains(savesOfSchemas, v.RefusedAction())
	if !refusedSave {
		return forms
	}
	edited := slices.IndexFunc(forms, func(shown schemaForm) bool {
		return shown.Stored && shown.Name == v.submitted.Get("stored")
	})
	if edited < 0 {
		edited = len(forms) - 1
		forms[edited].Name = v.submitted.Get("name")
	}
	shown := &forms[edited]
	shown.Open = true
	shown.Shown = v.submitted.Get(shownField)
	shown.Description = v.submitted.Get("description")
	shown.ResultSchema = v.submitted.Get("result_schema")
	shown.InputSchema = v.submitted.Get("input_schema")
	shown.ExpectFiles = v.submitted.Get(expectFilesField)
	shown.AcceptsFiles = v.submitted.flag("accepts_files")
	return forms
}

type templatesPage struct {
	operation.TemplatesReply
	// Forms has one for each template, and ends with that of a new one.
	Forms []schemaForm
}

func loadTemplates(v *visit) (any, error) {
	reply, err := ask(v, operation.ListTemplates, &tasksv1.ListTemplatesRequest{Cursor: v.Query("cursor")})
	if err != nil {
		return nil, err
	}
	forms := append(rpc.Map(reply.Templates, templateForm), schemaForm{Action: "create-template"})
	return templatesPage{TemplatesReply: reply, Forms: v.keepTyped(forms)}, nil
}

func templateForm(stored view.Template) schemaForm {
	return schemaForm{
		Action:       "save-template",
		Name:         stored.Name,
		Description:  stored.Description,
		ResultSchema: indented(stored.ResultSchema),
		InputSchema:  indented(stored.InputSchema),
		ExpectFiles:  patternsText(stored.ExpectFiles),
		Stored:       true,
	}
}

// namedTemplate returns the template that the submitted form names.
func (v *visit) namedTemplate() (view.Template, error) {
	name := strings.ToValidUTF8(v.submitted.text("name"), "?")
	reply, err := ask(v, operation.GetTemplate, &tasksv1.GetTemplateRequest{Name: name})
	return reply.Template, err
}

// templateIsNew keeps the form for a new template from replacing one.
func (v *visit) templateIsNew() error {
	existing, err := v.namedTemplate()
	if fault.Is(err, "not_found") {
		return nil
	}
	if err != nil {
		return err
	}
	return fault.Conflict.New("template_exists",
		"There is a template named %s already. Choose another name, or edit that one.", existing.Name)
}
