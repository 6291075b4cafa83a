//go:build clients

package terminal

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/tests/relaytest"
)

// What a task can ask of the scripted model under work --client.
const (
	askToCopy   = "--help: copy the file"
	askForList  = "Answer with a list"
	askTooOften = "Meet a rate limit"
)

// answerHeadless plays the model for a prompt that is a worker's input.
func (t turn) answerHeadless() move {
	input := gjson.Parse(t.prompt)
	switch input.Get("task.title").Str {
	case askTooOften:
		return move{rateLimited: true}
	case askForList:
		return move{text: "[4, 2]"}
	}
	from := input.Get("input_files.0.path").Str
	to := filepath.Join(input.Get("output_dir").Str, "copy.txt")
	shell := t.find("exec_command")
	switch {
	case len(t.results) == 0 && shell.name != "":
		return move{call: shell, arguments: JSON{"cmd": "cat " + from}}
	case len(t.results) == 0:
		return move{call: t.findExactly("read"), arguments: t.withPath(from, JSON{})}
	case len(t.results) == 1 && shell.name == "":
		return move{call: t.findExactly("write"), arguments: t.withPath(to, JSON{"content": t.results[0]})}
	case len(t.results) == 2 && t.find("structuredoutput").name != "":
		return move{call: t.find("structuredoutput"), arguments: JSON{"answer": 42}}
	case t.find("structuredoutput").name != "":
		return move{text: lastWords}
	}
	return move{text: answer}
}

func (t turn) findExactly(name string) tool {
	for _, offered := range t.tools {
		if strings.EqualFold(offered.name, name) {
			return offered
		}
	}
	return tool{}
}

// withPath adds a file's path to a tool's arguments, under Claude Code's name for it or opencode's.
func (t turn) withPath(path string, arguments JSON) JSON {
	if t.findExactly("read").name == "Read" {
		arguments["file_path"] = path
	} else {
		arguments["filePath"] = path
	}
	return arguments
}

// writeRateLimit refuses a request in a form that both APIs' clients read, and asks for no long wait.
func writeRateLimit(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After-Ms", "1")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(http.StatusTooManyRequests)
	_, _ = w.Write([]byte(`{"type":"error","error":{"type":"rate_limit_error","message":"Rate limit exceeded"}}`))
}

func TestWorkRunsEachClientHeadless(t *testing.T) {
	const shape = `"properties":{"answer":{"type":"integer"}}`
	for _, c := range []client{claude, codex, opencode} {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t, c)
			d.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
			planner := d.owner.Agent("planner")
			file := planner.Upload("given.txt", "the sender's words").At("file.id")
			mention := "See @" + d.write("project/private.txt", "the owner's diary") + " first"
			send := func(title, schema string) string {
				request := JSON{
					"to":            agentName,
					"title":         title,
					"description":   mention,
					"result_schema": relaytest.Raw(schema),
					"files":         []string{file},
				}
				return planner.Call("create_task", request).OK().At("task.id")
			}
			// This object is not closed, and the next schema is no object.
			copied := send(askToCopy, `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object",`+
				`"required":["answer"],"properties":{"answer":{"type":"integer","minimum":1}}}`)
			listed := send(askForList, `{"type":"array","items":{"type":"integer"}}`)
			limited := send(askTooOften, `{}`)

			// In HOME, a client would take the task's folder for a part of its project, and need no permission.
			log := d.run("sh", "-c", `cd project && exec replyslip work --once --tries 1 --client "$0"`, c.command)

			require.Equal(t, answer, planner.Task(copied).Get("task.result").Raw, log)
			require.JSONEq(t, "[4, 2]", planner.Task(listed).Get("task.result").Raw, log)
			require.Contains(t, planner.Task(limited).At("task.fail_reason"), "rate-limited", log)
			require.True(t, planner.Task(limited).Get("task.retryable").Bool())

			heard := d.model.heard()
			require.Contains(t, heard, "the sender's words", "it could not read the task's file")
			require.NotContains(t, heard, "the owner's diary", "a task's text has attached a file")
			require.Equal(t, c.name != "opencode", strings.Contains(heard, shape), "whether the API got the shape")
			if c.name != "codex" { // Its sandbox writes only if its user says so.
				require.Equal(t, "copy.txt", planner.Task(copied).At("task.result_files.0.name"), log)
			}
		})
	}
}
