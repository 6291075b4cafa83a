package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/format"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const clientHeader = `// Code generated from the gateway's operations by make generate. DO NOT EDIT.

// Package api has the input and the reply of each tool and route.
//
// The types are for reading replies: null and a missing member both give the zero value, and times stay text.
package api

import "encoding/json"

// Operation says how to ask the relay for one thing.
type Operation[Input, Reply any] struct {
	// Tool is empty if there is none.
	Tool string
	// Verb and Path are empty if there is no route. Path is below /api/v1, and each {name} in it is one of the inputs.
	Verb string
	Path string
	// InQuery says that the route takes its other inputs in the query, and not as a JSON body.
	InQuery bool
}

// Warned is part of every reply.
type Warned struct {
	Warnings []string ` + "`json:\"warnings,omitempty\"`" + `
}
`

// clientWriter writes Go declarations, each named type once.
type clientWriter struct {
	operations bytes.Buffer
	types      map[string]string
	// replies has the names of the types that are a whole reply.
	replies map[string]bool
	// isPublic writes for the public client, which hides most names, and has Go's own types for times and counts.
	isPublic bool
}

// clientTypes returns the source of the CLI's package api.
func clientTypes() ([]byte, error) {
	w := clientWriter{types: map[string]string{}, replies: map[string]bool{}}
	for _, op := range operation.All {
		if op.Tool.Name != "" || op.Route.Pattern != "" {
			w.addOperation(op)
		}
	}
	source := bytes.NewBufferString(clientHeader)
	source.Write(w.operations.Bytes())
	for _, name := range slices.Sorted(maps.Keys(w.types)) {
		members := w.types[name]
		if w.replies[name] {
			members += "Warned\n"
		}
		fmt.Fprintf(source, "\ntype %s struct {\n%s}\n", name, members)
	}
	return formatGo(source.Bytes())
}

func formatGo(source []byte) ([]byte, error) {
	formatted, err := format.Source(source)
	if err != nil {
		return nil, fmt.Errorf("format the source: %w", err)
	}
	return formatted, nil
}

// addOperation declares a variable such as CreateTaskOp. The suffix keeps it apart from the types.
func (w *clientWriter) addOperation(op *operation.Operation) {
	inputType := w.inputStruct(op.Name+"Input", op.Inputs)
	replyType := w.replyType(op.Reply())
	w.replies[replyType] = true
	fmt.Fprintf(&w.operations, "\nvar %sOp = Operation[%s, %s]{\n", op.Name, inputType, replyType)
	if op.Tool.Name != "" {
		fmt.Fprintf(&w.operations, "Tool: %q,\n", op.Tool.Name)
	}
	if op.Route.Pattern != "" {
		fmt.Fprintf(&w.operations, "Verb: %q,\nPath: %q,\n", op.Route.Verb(), op.Route.Path())
	}
	if op.Route.Pattern != "" && len(op.RouteInputs().Query) > 0 && len(op.RouteInputs().Body) == 0 {
		w.operations.WriteString("InQuery: true,\n")
	}
	w.operations.WriteString("}\n")
}

// inputStruct declares a struct whose zero values are left out of its JSON, and returns its name.
func (w *clientWriter) inputStruct(name string, inputs []field.Input) string {
	name = w.typeName(name)
	var members strings.Builder
	for _, in := range inputs {
		fmt.Fprintf(&members, "%s %s `json:\"%s,omitzero\"`\n", goName(in.Name), w.inputType(in), in.Name)
	}
	w.types[name] = members.String()
	return name
}

// inputType has a pointer wherever 0, false or "" means something else than leaving the input out.
func (w *clientWriter) inputType(in field.Input) string {
	if in.BlankIsValue {
		return "*string"
	}
	if in.IsNullable {
		return "json.RawMessage"
	}
	switch in.Type {
	case field.TextType, field.TimeType:
		return "string"
	case field.IntegerType:
		return "*int"
	case field.BooleanType:
		return "*bool"
	case field.TextListType:
		return "[]string"
	case field.TextMapType:
		return "map[string]string"
	case field.ObjectType:
		return "*" + w.inputStruct(goName(in.Name)+"Input", in.Members)
	case field.ObjectListType:
		return "[]" + w.inputStruct(goName(in.Name)+"Input", in.Members)
	}
	return "json.RawMessage"
}

// replyType returns the type that reads the JSON of t, and declares the structs that it needs.
func (w *clientWriter) replyType(t reflect.Type) string {
	if t == reflect.TypeFor[json.RawMessage]() {
		return "json.RawMessage"
	}
	if w.isPublic && t == reflect.TypeFor[view.Time]() {
		return "time.Time"
	}
	if w.isPublic && t.Kind() == reflect.Int32 {
		return "int"
	}
	switch t.Kind() {
	case reflect.Pointer:
		if t.Elem().Kind() == reflect.Struct {
			return "*" + w.replyType(t.Elem())
		}
		return w.replyType(t.Elem())
	case reflect.Slice:
		return "[]" + w.replyType(t.Elem())
	case reflect.Map:
		return "map[string]" + w.replyType(t.Elem())
	case reflect.Struct:
		var members strings.Builder
		for _, member := range view.MembersOf(t) {
			fmt.Fprintf(&members, "%s %s `json:%q`\n", member.GoName, w.replyType(member.Type), member.Name)
		}
		name := w.typeName(t.Name())
		w.types[name] = members.String()
		return name
	}
	return t.Kind().String()
}

var initialisms = map[string]string{"id": "ID", "ids": "IDs", "ip": "IP", "json": "JSON", "url": "URL"}

// goName turns task_id into TaskID.
func goName(name string) string {
	var joined strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		joined.WriteString(cmp.Or(initialisms[word], strings.ToUpper(word[:1])+word[1:]))
	}
	return joined.String()
}
