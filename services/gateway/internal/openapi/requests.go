package openapi

import (
	"slices"

	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// describeRequest adds a route's parameters and body to its description.
func (s schemas) describeRequest(described object, op *operation.Operation) {
	inputs := op.RouteInputs()
	var parameters []object
	for _, in := range inputs.Path {
		parameters = append(parameters, object{"name": in.Name, "in": "path", "required": true, "schema": s.input(in)})
	}
	for _, in := range inputs.Query {
		parameters = append(parameters, object{"name": in.Name, "in": "query", "schema": s.input(in)})
	}
	if len(parameters) > 0 {
		described["parameters"] = parameters
	}
	if len(inputs.Body) > 0 {
		described["requestBody"] = object{
			"required": !op.Route.BodyOptional,
			"content":  content(jsonType, s.inputs(inputs.Body)),
		}
	}
}

// inputs describes an object whose members are these inputs.
func (s schemas) inputs(inputs []field.Input) object {
	var shape record
	for _, in := range inputs {
		shape.add(in.Name, s.input(in), in.IsRequired)
	}
	return shape.schema()
}

func (s schemas) input(in field.Input) object {
	switch {
	case in.Type == field.SchemaType:
		return schemaInput(in.IsNullable)
	case in.IsNullable:
		return orNull(s.inputValue(in))
	}
	return s.inputValue(in)
}

// inputValue describes the values of an input other than null.
func (s schemas) inputValue(in field.Input) object {
	if len(in.Values) > 0 {
		return s.oneOf(in.Values)
	}
	switch in.Type {
	case field.TextType:
		return text(in.Name)
	case field.TimeType:
		return object{"type": "string", "format": "date-time"}
	case field.IntegerType:
		return object{"type": "integer", "format": "int32"}
	case field.BooleanType:
		return object{"type": "boolean"}
	case field.TextListType:
		return listOf(text(in.Name))
	case field.TextMapType:
		return mapOf(text(""))
	case field.ObjectType:
		return s.inputs(in.Members)
	case field.ObjectListType:
		return listOf(s.inputs(in.Members))
	}
	return anyJSON()
}

func schemaInput(nullable bool) object {
	schema := object{
		"type":        []string{"object", "boolean", "string"},
		"description": "A JSON Schema, or a string that holds one.",
		// Generators take an object with no properties for one that must be empty.
		"additionalProperties": true,
	}
	if nullable {
		schema["type"] = []string{"object", "boolean", "string", "null"}
		schema["description"] = "A JSON Schema, a string that holds one, or null for none."
	}
	return schema
}

// oneOf refers to the one of view.Choices that has these values, and otherwise lists them.
func (s schemas) oneOf(values []string) object {
	for name, choices := range view.Choices {
		if slices.Equal(choices, values) {
			return s.choice(name)
		}
	}
	return object{"type": "string", "enum": values}
}
