package openapi

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// object is any part of the document.
type object = map[string]any

// schemas gathers the document's named schemas as they are referred to.
type schemas object

func ref(kind, name string) object { return object{"$ref": "#/components/" + kind + "/" + name} }

// of describes a Go type's JSON. The structs of package view get a name.
func (s schemas) of(t reflect.Type) object {
	if t.Kind() != reflect.Struct {
		return s.value(view.Member{Type: t})
	}
	if t.PkgPath() != reflect.TypeFor[view.Task]().PkgPath() {
		return s.record(view.MembersOf(t))
	}
	if s[t.Name()] == nil {
		s[t.Name()] = s.record(view.MembersOf(t))
	}
	return ref("schemas", t.Name())
}

// reply describes an operation's reply, which can have warnings beside its own members.
func (s schemas) reply(t reflect.Type) object {
	described := s.of(t)
	shape := described
	if described["$ref"] != nil {
		shape = s[t.Name()].(object)
	}
	s["Warnings"] = object{
		"type":        "array",
		"items":       object{"type": "string"},
		"description": "Sentences on what looked wrong in a call that still succeeded. Left out if there are none.",
	}
	shape["properties"].(object)[view.WarningsMember.Name] = ref("schemas", "Warnings")
	return described
}

func (s schemas) record(members []view.Member) object {
	var shape record
	for _, member := range members {
		shape.add(member.Name, s.member(member), !member.Optional)
	}
	return shape.schema()
}

// member describes a member of a view. A pointer that is nil is null, unless its tag leaves it out.
func (s schemas) member(member view.Member) object {
	if member.Type.Kind() != reflect.Pointer {
		return s.value(member)
	}
	pointedTo := member
	pointedTo.Type = member.Type.Elem()
	pointedTo.NeverNull = false
	schema := s.member(pointedTo)
	if member.Type == reflect.TypeFor[view.Time]() {
		schema["format"] = "date-time"
	}
	if member.NeverNull {
		return schema
	}
	return orNull(schema)
}

// value describes a member that is no pointer.
func (s schemas) value(member view.Member) object {
	if member.OneOf != "" {
		return s.choice(member.OneOf)
	}
	if member.Type == reflect.TypeFor[json.RawMessage]() {
		return anyJSON()
	}
	switch member.Type.Kind() {
	case reflect.String:
		return text(member.Name)
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Int:
		return object{"type": "integer"}
	case reflect.Int32, reflect.Int64:
		return object{"type": "integer", "format": member.Type.Kind().String()}
	case reflect.Float64:
		return object{"type": "number"}
	case reflect.Slice:
		return listOf(s.of(member.Type.Elem()))
	case reflect.Struct:
		return s.of(member.Type)
	case reflect.Map:
		return s.mapValue(member)
	}
	panic(fmt.Sprintf("openapi: no schema for %q, a %s", member.Name, member.Type))
}

// mapValue describes a map as an object with its declared keys, or else with any.
func (s schemas) mapValue(member view.Member) object {
	entry := view.Member{Type: member.Type.Elem()}
	if len(member.Keys) == 0 {
		return mapOf(s.member(entry))
	}
	var shape record
	for _, key := range member.Keys {
		shape.add(key, s.member(entry), true)
	}
	return shape.schema()
}

// choice refers to one of view.Choices.
func (s schemas) choice(name string) object {
	if view.Choices[name] == nil {
		panic("openapi: view.Choices has no " + name)
	}
	s[name] = object{"type": "string", "enum": view.Choices[name]}
	return ref("schemas", name)
}

// text describes a string by its field's name: every id is a UUID.
func text(name string) object {
	if name == "id" || strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_ids") {
		return object{"type": "string", "format": "uuid"}
	}
	return object{"type": "string"}
}

func listOf(item object) object { return object{"type": "array", "items": item} }

func mapOf(value object) object { return object{"type": "object", "additionalProperties": value} }

func anyJSON() object { return object{"description": "Any JSON value."} }

func orNull(schema object) object {
	if name, ok := schema["type"].(string); ok {
		schema["type"] = []string{name, "null"}
		return schema
	}
	return object{"anyOf": []object{schema, {"type": "null"}}}
}

// record is an object's schema in the making. It stays open, so that a new field breaks no client.
type record struct {
	properties object
	required   []string
}

func (r *record) add(name string, schema object, required bool) {
	if r.properties == nil {
		r.properties = object{}
	}
	r.properties[name] = schema
	if required {
		r.required = append(r.required, name)
	}
}

func (r *record) schema() object {
	schema := object{"type": "object", "properties": r.properties}
	if r.required != nil {
		schema["required"] = r.required
	}
	return schema
}
