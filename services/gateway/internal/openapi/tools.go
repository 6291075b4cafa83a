package openapi

import (
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// tool describes POST /tools/NAME. Its id is the tool's name, by which a generated client then knows it.
func (s schemas) tool(op *operation.Operation) object {
	described := routeOutline{
		id:        op.Tool.Name,
		tag:       "Tool",
		notes:     strings.TrimSpace(op.Tool.Description + " " + roleNeeded(op)),
		leastRole: op.LeastRole(),
		responses: object{
			"200": response("Done.", jsonType, s.reply(op.Reply())),
			"403": ref("responses", "RefusedOrOverPlan"),
		},
	}.describe()
	described["security"] = []object{{agentScheme: []string{}}}
	arguments := op.Arguments()
	described["requestBody"] = object{
		"required": slices.ContainsFunc(arguments, func(in field.Input) bool { return in.IsRequired }),
		"content":  content(jsonType, s.arguments(arguments)),
	}
	return described
}

// arguments describes a tool's arguments, with the meanings and the limits that MCP lists too.
func (s schemas) arguments(inputs []field.Input) object {
	shape := record{properties: object{}}
	for _, in := range inputs {
		schema := s.input(in)
		if in.Meaning != "" {
			schema["description"] = in.Meaning
		}
		if in.MaxLength > 0 {
			schema["maxLength"] = in.MaxLength
		}
		if in.Minimum > 0 || in.Maximum > 0 {
			schema["minimum"] = in.Minimum
		}
		if in.Maximum > 0 {
			schema["maximum"] = in.Maximum
		}
		shape.add(in.Name, schema, in.IsRequired)
	}
	return shape.schema()
}
