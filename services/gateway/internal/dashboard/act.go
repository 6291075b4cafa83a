package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
)

// redraw is the one value of "do" that is no action. It shows the page with the form as it was submitted, as after a
// row was added or a draft was brought back.
const redraw = "redraw"

// act runs the submitted form's action. A refusal becomes the page's Problem, and is no error.
func (v *visit) act() (httpStatus int, err error) {
	name := v.submitted.Get("do")
	if err := v.uploadRefusal(); err != nil {
		return v.refuse(name, err), nil
	}
	if v.Redrawn() {
		return http.StatusOK, nil
	}
	wanted, known := actions[name]
	if !known {
		return 0, fault.Invalid.New("invalid_form", "This page has no such form. Load it again.")
	}

	if v.page.run != nil {
		err = v.page.run(v, wanted)
	} else {
		err = v.run(wanted)
	}
	if fault.Is(err, "unauthorized") {
		return 0, err
	}
	if err != nil {
		return v.refuse(name, err), nil
	}
	if wanted.done == "" && wanted.next == nil {
		return http.StatusOK, nil
	}

	next := v.Here()
	if wanted.next != nil {
		next = wanted.next(v)
	}
	if wanted.done != "" {
		next = withQuery(next, "done", name)
	}
	if v.othersChanged {
		next = withQuery(next, "merged", "true")
	}
	return 0, redirectError(next)
}

// refuse makes an action's failure the page's Problem.
func (v *visit) refuse(actionName string, err error) (httpStatus int) {
	v.refusal = fault.Public(v.r.Context(), v.desk.Relay.Log, actionName, err)
	v.Problem = v.submitted.word(v.refusal)
	v.FieldAtFault = v.submitted.fieldAtFault(v.refusal)
	v.Rivals = rivalsOf(v.refusal)
	return int(v.refusal.Kind)
}

// run runs an action's operation on the submitted form, and keeps what that has made.
func (v *visit) run(wanted action) error {
	admit := v.admit
	if wanted.personal {
		admit = v.admitAnywhere
	}
	ctx, err := admit(wanted.operation)
	if err != nil {
		return err
	}
	stored, err := v.mergeForm(wanted)
	if err != nil {
		return err
	}
	if err := v.checkForm(wanted); err != nil {
		return err
	}
	given, err := v.argumentsFor(wanted)
	if err != nil {
		return err
	}
	if stored != nil && wanted.takesPart() && wanted.arguments != nil {
		given.dropUnchanged(wanted.arguments(stored.asForm()))
		if len(given) == 0 {
			return nil
		}
	}
	if err := v.addTargets(given, wanted); err != nil {
		return err
	}
	text, err := exactjson.Marshal(given)
	if err != nil {
		return fmt.Errorf("encode the form: %w", err)
	}
	ctx = warning.Collect(ctx)
	reply, err := wanted.operation.RunJSON(ctx, v.newCall(), text)
	if err != nil {
		return fmt.Errorf("act on the form: %w", err)
	}
	v.Made = madeBy(reply)
	v.Warnings = warning.From(ctx)
	return nil
}

func (v *visit) argumentsFor(wanted action) (arguments, error) {
	switch {
	case wanted.build != nil:
		return wanted.build(v)
	case wanted.arguments != nil:
		return wanted.arguments(v.submitted), nil
	}
	return arguments{}, nil
}

// mergeForm brings the submitted form up to date with what it edits, and returns that. Most forms edit nothing.
func (v *visit) mergeForm(wanted action) (settings, error) {
	if wanted.stored == nil {
		return nil, nil
	}
	stored, err := wanted.stored(v)
	if err != nil {
		return nil, err
	}
	v.othersChanged, err = v.submitted.merge(stored)
	return stored, err
}

// checkForm makes the refusals that the operation would not make, or would word for a program.
func (v *visit) checkForm(wanted action) error {
	if err := v.submitted.checkSchemas(wanted.operation.Inputs); err != nil {
		return err
	}
	if wanted.check == nil {
		return nil
	}
	return wanted.check(v)
}

// addTargets adds the inputs which say what an action's operation acts on.
func (v *visit) addTargets(given arguments, wanted action) error {
	targets := wanted.operation.RouteInputs().Path
	for i, target := range targets {
		source := target.Name
		if i == len(targets)-1 && wanted.subject != "" {
			source = wanted.subject
		}
		value, err := v.target(target.Name, source)
		if err != nil {
			return err
		}
		given[target.Name] = value
	}
	return nil
}

// target reads an input of a route's path from source, which is a field of the form, or else is in the page's path.
func (v *visit) target(name, source string) (string, error) {
	value, err := field.PathValue(name, cmp.Or(v.submitted.text(source), v.r.PathValue(source)))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", source, err)
	}
	return value, nil
}

// showSuccessNotice shows what the action before a redirect has done. The query only chooses among fixed texts.
func (v *visit) showSuccessNotice() {
	name := v.URL.Query().Get("done")
	if name == "" {
		return
	}
	v.Done = actions[name].done
	if v.Done != "" && v.URL.Query().Has("merged") {
		v.Done += " Someone else had made changes meanwhile, and those are kept."
	}
	here := withQuery(v.Here(), "done", "")
	v.URL, _ = url.Parse(withQuery(here, "merged", "")) // it has been parsed before
}

// withQuery sets one parameter of a path, or for "" removes it.
func withQuery(path, name, value string) string {
	path, text, _ := strings.Cut(path, "?")
	query, _ := url.ParseQuery(text) // it keeps what it can read
	if value == "" {
		query.Del(name)
	} else {
		query.Set(name, value)
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}
