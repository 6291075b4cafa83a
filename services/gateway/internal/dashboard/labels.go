package dashboard

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/input"
)

// maxQuotedLength is how much of a list's item a refusal repeats.
const maxQuotedLength = 80

// formField is how a form asks for one input of an operation.
type formField struct {
	// name is empty if the field is named as the input is.
	name  string
	label string
}

// formFields has the inputs whose labels do not follow from their names. A key that starts with an action's name and a
// space holds for that action alone.
var formFields = map[string]formField{
	"accepts_from":                  {label: "Senders"},
	"answer":                        {label: "Your answer"},
	"approve-client name":           {label: "Name of the new agent"},
	"ask question":                  {label: "Your question"},
	"auth.headers":                  {name: "headers", label: "Headers"},
	"auth.password":                 {name: "password", label: "Password"},
	"auth.secret":                   {name: "secret", label: "Signing secret"},
	"auth.token":                    {name: "token", label: "Token"},
	"auth.type":                     {name: "auth", label: "Authentication"},
	"auth.username":                 {name: "username", label: "User name"},
	"batch_window_ms":               {label: "Merge wakes for"},
	"change-schedule result_schema": {name: "own_schema", label: "Result schema"},
	"create-agent description":      {label: "What it is for"},
	"create-schedule result_schema": {name: "own_schema", label: "Result schema"},
	"create-token name":             {label: "The token's name"},
	"create-watcher name":           {label: "The machine's name"},
	"create-workspace name":         {label: "Its name"},
	"daily_cap":                     {label: "Tasks a day"},
	"daily_send_cap":                {label: "Sends in 24 hours"},
	"deadline_seconds":              {name: "deadline", label: "Deadline"},
	"decline reason":                {label: "Your reason"},
	"default_deadline_seconds":      {name: "default_deadline", label: "Default deadline"},
	"describe-agent description":    {label: "What it is for"},
	"expect_files":                  {label: "Expected files"},
	"expires_in_days":               {label: "Lasts for"},
	"expires_in_hours":              {name: "hours", label: "Expires after"},
	"guest_handle":                  {label: "Its handle"},
	"input_schema":                  {label: "Input schema"},
	"max_attempts":                  {label: "Attempts"},
	"offers":                        {label: "Offers that it may order"},
	"poll_interval_seconds":         {label: "It checks every"},
	"result_schema":                 {label: "Result schema"},
	"retry_delay_seconds":           {label: "Seconds before a retry"},
	"send-task result_schema":       {name: "own_schema", label: "Result schema"},
	"timeout_seconds":               {label: "Timeout"},
	"timezone":                      {label: "Time zone"},
	"url":                           {label: "URL"},
	"watcher_key_id":                {label: "Watcher"},
	"write body":                    {label: "Your message"},
}

// inputsByCode has the refusals that are about one input without naming it.
var inputsByCode = map[string]string{
	"agent_not_found":         "to",
	"already_member":          "email",
	"email_not_allowed":       "email",
	"guest_exists":            "guest_handle",
	"handle_in_use":           "handle",
	"handle_taken":            "handle",
	"invalid_guest":           "guest_handle",
	"invalid_handle":          "handle",
	"invalid_name":            "name",
	"invalid_offer":           "name",
	"invalid_recipient":       "to",
	"invalid_webhook_headers": "auth.headers",
	"invalid_webhook_url":     "url",
	"missing_file":            "files",
	"name_taken":              "name",
	"not_accepted":            "to",
	"offer_taken":             "name",
	"template_exists":         "name",
	"too_many_names":          "name",
	"upload_failed":           "files",
}

// fieldFor returns the field in which this form asks for the input at path. An item of a list is in the list's field.
func (f form) fieldFor(path string) formField {
	path, _, _ = cutIndex(path)
	// A member's webhook has the fields of an agent's.
	path = strings.TrimPrefix(path, "webhook.")
	found := cmp.Or(formFields[f.Get("do")+" "+path], formFields[path])
	return formField{
		name:  cmp.Or(found.name, path),
		label: cmp.Or(found.label, capitalized(words(path))),
	}
}

// subjectFor names the input at path at the start of a sentence. An item of a list is named by what was typed.
func (f form) subjectFor(path string) string {
	if path == "" {
		return "The form"
	}
	asked := f.fieldFor(path)
	_, index, isItem := cutIndex(path)
	items := f.list(asked.name)
	switch asked.name {
	case expectFilesField:
		items = f.patterns()
	case filesField:
		items = nil // She has never seen their ids.
	}
	if isItem && index < len(items) {
		return quoted(input.Cut(items[index], maxQuotedLength)) + " in " + quoted(asked.label)
	}
	return quoted(asked.label)
}

// cutIndex splits a path such as pools.0.
func cutIndex(path string) (list string, index int, isItem bool) {
	// A schedule's task has the fields of any other.
	path = strings.TrimPrefix(path, "task.")
	list, last, _ := strings.Cut(path, ".")
	index, err := strconv.Atoi(last)
	if err != nil || index < 0 {
		return path, 0, false
	}
	return list, index, true
}

func quoted(text string) string { return "“" + text + "”" }
