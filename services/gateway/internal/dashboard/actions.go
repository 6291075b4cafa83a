package dashboard

import (
	"strings"

	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// action is what a form can ask for: one operation.
type action struct {
	operation *operation.Operation
	// subject is the form's field with the id of what is acted on, where that field is not named as the input is.
	subject string
	// arguments reads the operation's other inputs from the form.
	arguments func(form) arguments
	// build takes the place of arguments where they depend on more than the form, or can be refused.
	build func(*visit) (arguments, error)
	// stored reads what the form edits. With it, a save changes only what the person has changed.
	stored func(*visit) (settings, error)
	// check comes first, where the operation would allow a slip or explain it badly.
	check func(*visit) error
	// personal says that it concerns the person herself, so it works on a page of any workspace.
	personal bool
	// done is shown after a redirect. Without it the response itself shows what was made.
	done string
	// next is where the redirect goes, if not back to the page.
	next func(*visit) string
}

// takesPart reports whether the operation leaves alone what it is not given.
func (a action) takesPart() bool { return strings.HasPrefix(a.operation.Route.Pattern, "PATCH ") }

// actions is keyed by the value of a form's button, whose name is "do".
var actions = joinActions(
	accountActions,
	workspaceActions,
	taskActions,
	scheduleActions,
	agentActions,
	accessActions,
	sharingActions,
)

// joinActions panics on a name that two tables have, since one form would then run the other's operation.
func joinActions(tables ...map[string]action) map[string]action {
	joined := map[string]action{}
	for _, table := range tables {
		for name, declared := range table {
			if _, isTaken := joined[name]; isTaken {
				panic("two actions are named " + name)
			}
			joined[name] = declared
		}
	}
	return joined
}

func goTo(path string) func(*visit) string {
	return func(*visit) string { return path }
}
