package dashboard

import (
	"math"
	"net/url"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// consentText is kept as proof with each opt-in, so it is the very text beside the box.
const consentText = "Send me product news by email. I can unsubscribe at any time."

// arguments are an operation's inputs by name. They go to it as JSON, so it checks their types as for REST.
type arguments map[string]any

// fields reads text inputs that have the same names in the form.
func fields(names ...string) func(form) arguments {
	return func(f form) arguments {
		given := arguments{}
		for _, name := range names {
			given[name] = f.text(name)
		}
		return given
	}
}

// always gives one input the same value, whatever the form holds.
func always(name string, value bool) func(form) arguments {
	return func(form) arguments { return arguments{name: value} }
}

func (f form) consent() arguments {
	return arguments{"marketing_opt_in": f.flag("consent"), "consent_text": consentText}
}

func (f form) signInCode() arguments {
	given := f.consent()
	// On the pages she returns to the workspace that she used last.
	given["resume"] = true
	given["email"] = f.text("email")
	// People type a code in groups of digits.
	given["code"] = strings.Join(strings.Fields(f.text("code")), "")
	return given
}

func (f form) workspace() arguments {
	return arguments{"name": f.text("name"), "default_deadline_seconds": f.seconds("default_deadline")}
}

// seconds multiplies a deadline by the form's unit. Like number, it gives null or text for anything else.
func (f form) seconds(name string) any {
	amount, isNumber := f.number(name).(int)
	if !isNumber {
		return f.textOrNull(name)
	}
	unitSeconds, _ := f.number("unit").(int)
	return min(max(amount, 0), math.MaxInt32) * unitSeconds
}

func (f form) handle() arguments {
	handle := strings.ToLower(strings.TrimPrefix(f.text("handle"), "@"))
	return arguments{"handle": rpc.OptionalText(handle)}
}

func (f form) answer() arguments {
	// The page escapes the question, whose line breaks a browser would change.
	question, _ := url.QueryUnescape(f.Get("question"))
	return arguments{"answer": f.text("answer"), "question": question}
}

func (f form) pools() arguments { return arguments{"pools": f.list("pools")} }

func (f form) sendCap() arguments { return arguments{"daily_send_cap": f.number("daily_send_cap")} }

func (f form) joinCode() arguments { return arguments{"expires_in_hours": f.number("hours")} }

func (f form) template() arguments {
	given := f.schemaFields()
	given["name"] = f.text("name")
	return given
}

func (f form) newOffer() arguments {
	given := f.offer()
	given["name"] = f.text("name")
	return given
}

// offer reads what can be edited in an offer that exists.
func (f form) offer() arguments {
	given := f.schemaFields()
	given["accepts_files"] = f.flag("accepts_files")
	return given
}

// schemaFields reads what templates and offers have in common, but for the name.
func (f form) schemaFields() arguments {
	return arguments{
		"description":   f.text("description"),
		"result_schema": f.schema("result_schema"),
		"input_schema":  f.schema("input_schema"),
		"expect_files":  f.patterns(),
	}
}

func (f form) invitation() arguments {
	given := f.terms()
	given["guest_handle"] = f.text("guest_handle")
	return given
}

func (f form) terms() arguments {
	return arguments{"offers": f.list("offers"), "daily_cap": f.number("daily_cap")}
}
