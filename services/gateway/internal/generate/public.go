package main

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const publicHeader = `// Code generated from the gateway's operations by make generate. DO NOT EDIT.

package client

import (
	"encoding/json"
	"time"
)

// The relay's limits.
const (
	maxWaitSeconds = %d
	maxNoteLength = %d
)
`

// calledTools are the tools that the public client calls with types.
var calledTools = []string{
	"whoami", "create_task", "wait", "list_tasks", "get_task", "claim_task", "report_progress",
	"complete_task", "ask", "fail_task", "answer_task", "cancel_task",
}

// publicTypes has the comment of each type that the public client exports. Each is a promise, so the rest stay hidden.
var publicTypes = map[string]string{
	"Task":          "is a piece of work that one party has sent another. The API reference explains its fields.",
	"Message":       "is a text from one party to another, in a task's thread or by itself.",
	"File":          "is a file that the relay keeps. Client.Download gets its bytes.",
	"Answer":        "is a recipient's question, with its sender's reply.",
	"FailedAttempt": "is an attempt at a task that has failed, and was followed by another.",
	"Closer":        "is who has closed a task.",
	"Progress":      "says why a task is not done yet, and has its recipient's latest report.",
}

// publicClientTypes returns the generated part of the public client.
func publicClientTypes() ([]byte, error) {
	w := clientWriter{types: map[string]string{}, isPublic: true}
	source := bytes.NewBufferString(fmt.Sprintf(publicHeader, input.MaxWaitSeconds, input.MaxNoteLength))
	writeToolList(source, "repeatableTools", "change nothing more when they are repeated.", isRepeatable)
	writeToolList(source, "keyedTools", "take an idempotency_key.", takesIdempotencyKey)
	source.WriteString("\n// The tools that this package calls itself.\nconst (\n")
	for _, op := range operation.Tools() {
		if slices.Contains(calledTools, op.Tool.Name) {
			inputType := w.inputStruct(op.Name+"Input", op.Inputs)
			replyType := w.replyType(op.Reply())
			name := w.typeName(op.Name + "Tool")
			fmt.Fprintf(source, "%s tool[%s, %s] = %q\n", name, inputType, replyType, op.Tool.Name)
		}
	}
	source.WriteString(")\n")
	w.replyType(reflect.TypeFor[view.Violation]())
	for _, name := range slices.Sorted(maps.Keys(w.types)) {
		if comment, isExported := publicTypes[name]; isExported {
			fmt.Fprintf(source, "\n// %s %s", name, comment)
		}
		fmt.Fprintf(source, "\ntype %s struct {\n%s}\n", name, w.types[name])
	}
	return formatGo(source.Bytes())
}

func writeToolList(source *bytes.Buffer, name, comment string, belongs func(*operation.Operation) bool) {
	fmt.Fprintf(source, "\n// %s %s\nvar %s = []string{\n", name, comment, name)
	for _, op := range operation.Tools() {
		if belongs(op) {
			fmt.Fprintf(source, "%q,\n", op.Tool.Name)
		}
	}
	source.WriteString("}\n")
}

func isRepeatable(op *operation.Operation) bool { return op.Tool.ReadOnly || op.Tool.Idempotent }

func takesIdempotencyKey(op *operation.Operation) bool {
	return slices.ContainsFunc(op.Inputs, func(in field.Input) bool { return in.Name == "idempotency_key" })
}

// typeName hides a name from the users of the public client, unless it is one of publicTypes.
func (w *clientWriter) typeName(name string) string {
	_, isExported := publicTypes[name]
	if !w.isPublic || isExported {
		return name
	}
	return strings.ToLower(name[:1]) + name[1:]
}
