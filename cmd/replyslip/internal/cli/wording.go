package cli

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
	"github.com/replyslip-go/replyslip/pkg/fault"
)

// The relay words its refusals and warnings for a model that calls tools. This file words them for a person who
// has typed a command.

// flagsOfFields lists the relay's fields whose flag has another name.
var flagsOfFields = map[string]string{
	"accept_redirect":     "webhook-accept-redirect",
	"auth":                "webhook-auth",
	"deadline_seconds":    "deadline",
	"files":               "attach",
	"format":              "webhook-format",
	"lease_seconds":       "lease",
	"pools":               "pool",
	"result_schema":       "schema",
	"retry_delay_seconds": "retry-delay",
	"templates":           "template",
	"timeout_seconds":     "webhook-timeout",
	"url":                 "webhook",
	"watcher_key_id":      "watcher-key",
}

// advice turns what a model should call into what a person should run. The rules apply in order.
var advice = []struct {
	forModel  *regexp.Regexp
	forPerson string
}{
	{regexp.MustCompile(` Correct everything in details\.validation_errors[^.]*\.`), ""},
	{regexp.MustCompile(` [^.]*, whose id you pass in files\.`), ""},
	{regexp.MustCompile(`can call (answer|cancel)_task\.`), "can $1 it."},
	{regexp.MustCompile(`; there is nothing more to do for it`), ""},
	{regexp.MustCompile(`Call get_task\b`), "Run replyslip show ID"},
	{regexp.MustCompile(`Call list_tasks\b`), "Run replyslip tasks"},
	{regexp.MustCompile(`Call list_agents\b`), "Run replyslip agent list"},
	{regexp.MustCompile(`Call list_templates\.`), "The dashboard lists them."},
	{regexp.MustCompile(`Call get_agent_card to see (them|yours)\.`), "The tool get_agent_card lists them."},
	{regexp.MustCompile(`Call get_agent_card, then send`), "Send"},
	{regexp.MustCompile(`offers in offer\b`), "offers with --offer"},
	{regexp.MustCompile(`^templates\.\d+ `), "templates "},
	{regexp.MustCompile(`^(daily_send_cap must .*, or) null`), "$1 " + noCap},
	{regexp.MustCompile(`\bcall again\b`), "try again"},
	{regexp.MustCompile(`for a call with`), "for a command with"},
	{regexp.MustCompile(`Repeat that call\b`), "Repeat that command"},
	// Any other sentence that names a tool to call is of no use to a person.
	{regexp.MustCompile(`([.?]) [^.?]*\b[Cc]all [a-z]+_[a-z_]+[^.?]*\.`), "$1"},
}

// fieldName matches a word that has an underscore or starts a clause, as the name of a field does.
var fieldName = regexp.MustCompile(`(^|; )[a-z_]+\b|\b[a-z]+(_[a-z]+)+\b`)

var scheduledField = regexp.MustCompile(`(^|; )task\.([a-z])`)

// wrongArgumentCount matches cobra's errors, which have no type, and do not say what the arguments are.
var wrongArgumentCount = regexp.MustCompile(`^(accepts|requires) [\w ]+ arg\(s\), (only )?received \d+$`)

// explain words an error of cmd for a person. It drops a fault's code, adds a refusal's details, and hides any key.
func explain(cmd *cobra.Command, err error) string {
	message := err.Error()
	if wrongArgumentCount.MatchString(message) {
		message += "; usage: " + cmd.UseLine()
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		message = strings.Replace(message, refusal.Error(), forPerson(cmd, refusal.Message), 1)
	}
	if refusal, ok := errors.AsType[*client.RefusalError](err); ok {
		message = strings.Replace(message, refusal.Message, forPerson(cmd, refusal.Message), 1)
		for _, violation := range refusal.Violations() {
			message += "\n  " + violation
		}
	}
	return screen.WithoutKeys(screen.Text(message))
}

// showWarnings has the warnings of the command's replies printed on stderr.
func showWarnings(cmd *cobra.Command, _ []string) {
	logf := logTo(cmd.ErrOrStderr())
	warn := func(sentence string) { logf("warning: %s", forPerson(cmd, sentence)) }
	cmd.SetContext(client.OnWarning(cmd.Context(), warn))
}

// forPerson rewords a message of the relay's with the command's own flags and arguments.
func forPerson(cmd *cobra.Command, message string) string {
	// Whoever runs call does name tools and fields.
	if cmd.Name() == "call" {
		return message
	}
	for _, rule := range advice {
		message = rule.forModel.ReplaceAllString(message, rule.forPerson)
	}
	// A schedule has its task's fields under task.
	message = scheduledField.ReplaceAllString(message, "$1$2")
	return fieldName.ReplaceAllStringFunc(message, func(match string) string {
		field := strings.TrimPrefix(match, "; ")
		return strings.TrimSuffix(match, field) + nameOnCommandLine(cmd, field)
	})
}

// nameOnCommandLine returns the flag or the argument of cmd that fills a field, or else the field's own name.
func nameOnCommandLine(cmd *cobra.Command, field string) string {
	flag, renamed := flagsOfFields[field]
	if !renamed {
		flag = strings.ReplaceAll(field, "_", "-")
	}
	hasFlag := cmd.Flags().Lookup(flag) != nil
	arguments := strings.FieldsFunc(cmd.Use, func(r rune) bool { return strings.ContainsRune(" [].", r) })
	switch {
	case hasFlag && strings.HasSuffix(field, "_seconds"):
		return "--" + flag + ", in seconds,"
	case hasFlag:
		return "--" + flag
	case slices.Contains(arguments, strings.ToUpper(field)):
		return strings.ToUpper(field)
	}
	return field
}
