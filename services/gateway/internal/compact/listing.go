// Package compact presents the tools of /api/mcp in fewer bytes, for /api/mcp/compact.
//
// It runs no operation itself. It derives a shorter list from the operations' declarations, rewrites a call's arguments
// into those that its operation declares, and trims the reply.
package compact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// Instructions follows those of /api/mcp.
const Instructions = `Pass "", 0, [] or null for an argument that you do not use. ` +
	"A reply leaves out what is null, and what you have just sent. " +
	"If it has rest, something was too long for it: make the calls listed there."

// listed has the tools that the list shows, each with the optional arguments that it shows. All others work too.
var listed = map[string][]string{
	"whoami":      {},
	"list_agents": {"cursor"},
	"create_task": {
		"result_schema", "template", "input_json", "files", "offer", "parent_id", "deadline_seconds", "wait_seconds",
	},
	"create_task_group": {"result_schema", "join", "quorum", "agree_on"},
	"wait":              {"task_ids", "group_id", "timeout_seconds", "cursor"},
	"list_tasks":        {"status", "role", "cursor"},
	"get_task":          {"cursor", partName},
	"claim_task":        {"id"},
	"report_progress":   {},
	"complete_task":     {"result_json", "files"},
	"ask":               {},
	"fail_task":         {},
	"answer_task":       {},
	"cancel_task":       {},
	"send_message":      {"task_id", "files"},
	"list_messages":     {"cursor", partName},
	"put_file":          {"text"},
	"read_file":         {"offset", partName},
	"list_templates":    {"cursor", partName},
	"get_agent_card":    {"cursor", partName},
}

// reworded replaces the declared texts that speak of something which this endpoint leaves out.
// A key is a tool's name, or that and an argument's.
var reworded = map[string]string{
	"claim_task": "Take a task from your pools, so that nobody else does it; {} if there is none. " +
		"Close it or call report_progress within 15 minutes.",
	"fail_task":                 "Give up a task that you received, so that its sender stops waiting. This is final.",
	"create_task.result_schema": "JSON Schema of the answer, as JSON text. Required, except with template or offer.",
	"create_task.input_json":    "Data for the recipient, as JSON text.",
	"create_task_group.agree_on": "JSON Pointer, such as /approved. " +
		"Only results that are equal there count together.",
	"complete_task.result_json": "Required. The answer as JSON text, matching result_schema.",
}

// maxEvidentMeaning is the length up to which a meaning, such as "Task id.", says no more than its argument's name.
const maxEvidentMeaning = 17

// Tool is an entry of tools/list.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	InputSchema Schema `json:"inputSchema"`
	Annotations Hints  `json:"annotations"`
}

// Schema has only the keywords that both OpenAI's strict mode and Gemini take.
//
// Strict mode requires every argument, and Gemini takes no union with null. So a model must be able to pass "" or 0
// for one that it does not use, which an enum or a minimum would forbid.
type Schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Items       *Schema           `json:"items,omitempty"`
	Properties  map[string]Schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitempty"`
}

// Hints leaves out each hint that has the protocol's default.
type Hints struct {
	ReadOnly    bool  `json:"readOnlyHint,omitempty"`
	Destructive *bool `json:"destructiveHint,omitempty"`
	Idempotent  bool  `json:"idempotentHint,omitempty"`
}

// Tools returns the list.
func Tools() []Tool {
	var tools []Tool
	for _, op := range operation.Tools() {
		if _, isListed := listed[op.Tool.Name]; isListed {
			tools = append(tools, toolOf(op))
		}
	}
	return tools
}

func toolOf(op *operation.Operation) Tool {
	schema := Schema{Type: "object", Properties: map[string]Schema{}}
	for _, in := range listedArguments(op) {
		in.Meaning = cmp.Or(reworded[op.Tool.Name+"."+in.Name], in.Meaning)
		schema.Properties[in.Name] = schemaOf(in)
		if in.IsRequired {
			schema.Required = append(schema.Required, in.Name)
		}
	}
	hints := Hints{ReadOnly: op.Tool.ReadOnly, Idempotent: op.Tool.Idempotent}
	if !op.Tool.ReadOnly {
		hints.Destructive = &op.Tool.Destructive
	}
	return Tool{
		Name:        op.Tool.Name,
		Description: cmp.Or(reworded[op.Tool.Name], op.Tool.Description),
		InputSchema: schema,
		Annotations: hints,
	}
}

// listedArguments returns the arguments that the list shows of a tool.
func listedArguments(op *operation.Operation) []field.Input {
	optional, isListed := listed[op.Tool.Name]
	if !isListed {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(op.Arguments(), addedInputs(op)), func(in field.Input) bool {
		return !in.IsRequired && !slices.Contains(optional, in.Name)
	})
}

func schemaOf(in field.Input) Schema {
	schema := Schema{Type: "string", Description: describe(in)}
	switch in.Type {
	case field.IntegerType:
		schema.Type = "integer"
	case field.BooleanType:
		schema.Type = "boolean"
	case field.TextListType:
		schema.Type = "array"
		schema.Items = &Schema{Type: "string"}
	}
	return schema
}

func describe(in field.Input) string {
	switch {
	case len(in.Values) > 0:
		return strings.Join(in.Values, "|") + ". " + in.Meaning
	case len(in.Meaning) <= maxEvidentMeaning && !strings.HasPrefix(in.Meaning, "Default"):
		return ""
	}
	return in.Meaning
}
