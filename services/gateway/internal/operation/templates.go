package operation

import (
	"context"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var templateOperations = list(SaveTemplate, ListTemplates, GetTemplate, DeleteTemplate)

var templateName = field.Text("name").Required().Means("Letters, digits, _ and -.")

type TemplateReply struct {
	Template view.Template `json:"template"`
}

func showTemplate[Response interface{ GetTemplate() *tasksv1.Template }](res Response) TemplateReply {
	return TemplateReply{Template: view.TemplateOf(res.GetTemplate())}
}

var SaveTemplate = forward[*tasksv1.SaveTemplateRequest](Operation{
	Method: tasksv1.TemplateService_SaveTemplate_FullMethodName,
	Tool: Tool{
		Name:        "save_template",
		Description: "Create or replace a named kind of task, for create_task's template.",
		Destructive: true,
		Idempotent:  true,
	},
	Route: Route{
		Pattern: "POST /templates",
		Notes:   "Creates or replaces. A workspace can have 200.",
		Creates: true,
		Body:    JSONBody,
	},
	Inputs: []field.Input{
		templateName,
		field.Text("description").Required().UpTo(input.MaxAboutLength).Means("What such a task asks for."),
		resultSchema,
		inputSchema,
		expectFiles,
	},
}, showTemplate[*tasksv1.SaveTemplateResponse])

type TemplatesReply struct {
	Templates  []view.Template `json:"templates"`
	NextCursor *string         `json:"next_cursor"`
}

var ListTemplates = declare(Operation{
	Method: tasksv1.TemplateService_ListTemplates_FullMethodName,
	Tool: Tool{
		Name:        "list_templates",
		Description: "Your workspace's templates, with their schemas.",
		ReadOnly:    true,
	},
	Route:  Route{Pattern: "GET /templates", Load: LargePage},
	Inputs: []field.Input{cursor, pageBytes.For(field.Agents)},
}, func(ctx context.Context, call *Call, req *tasksv1.ListTemplatesRequest) (TemplatesReply, error) {
	res, err := call.Templates.ListTemplates(ctx, req)
	if err != nil {
		return TemplatesReply{}, err
	}
	size := call.pageSize(req.PageBytes)
	templates, next := view.Page(res.GetTemplates(), res.GetMore(), size, view.TemplateOf, (*tasksv1.Template).GetName)
	return TemplatesReply{Templates: templates, NextCursor: next}, nil
})

var GetTemplate = forward[*tasksv1.GetTemplateRequest](Operation{
	Method: tasksv1.TemplateService_GetTemplate_FullMethodName,
	Route:  Route{Pattern: "GET /templates/{name}"},
	Inputs: []field.Input{templateName},
}, showTemplate[*tasksv1.GetTemplateResponse])

var DeleteTemplate = forward[*tasksv1.DeleteTemplateRequest](Operation{
	Method: tasksv1.TemplateService_DeleteTemplate_FullMethodName,
	Route:  Route{Pattern: "DELETE /templates/{name}", Notes: "Tasks made from it keep their schemas."},
	Inputs: []field.Input{templateName},
}, showOK[*tasksv1.DeleteTemplateResponse])
