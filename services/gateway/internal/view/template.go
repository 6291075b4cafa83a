package view

import (
	"encoding/json"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

type Template struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	ResultSchema json.RawMessage `json:"result_schema"`
	InputSchema  json.RawMessage `json:"input_schema"`
	ExpectFiles  []string        `json:"expect_files,omitempty"`
	CreatedAt    Time            `json:"created_at" null:"never"`
	UpdatedAt    Time            `json:"updated_at" null:"never"`
}

func TemplateOf(template *tasksv1.Template) Template {
	return Template{
		Name:         template.GetName(),
		Description:  template.GetDescription(),
		ResultSchema: orNull(template.GetResultSchema()),
		InputSchema:  orNull(template.GetInputSchema()),
		ExpectFiles:  template.GetExpectFiles(),
		CreatedAt:    timeOf(template.GetCreatedAt()),
		UpdatedAt:    timeOf(template.GetUpdatedAt()),
	}
}
