package schemaform

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// browser uses a form's HTML as a person's browser does. It finds fields by their labels, not by their names.
// Each post goes to a new Form, as each request does.
type browser struct {
	t       testing.TB
	schema  string
	options Options
	form    *Form
	page    *html.Node
}

// path leads to a field by the labels of the groups around it, and its own. The empty path is the root.
type path []string

func (p path) to(label string) path { return append(slices.Clone(p), label) }

func open(t *testing.T, schema string) *browser {
	t.Helper()
	b := &browser{t: t, schema: schema, options: Options{Name: "result", Label: "Answer", Buttons: true}}
	b.form = New([]byte(schema), b.options)
	b.draw()
	return b
}

// openWith shows a value as Send again does, where a form is never buttons.
func openWith(tb testing.TB, schema, value string) *browser {
	tb.Helper()
	b := &browser{t: tb, schema: schema, options: Options{Name: "input", Label: "Answer"}}
	b.form = New([]byte(schema), b.options)
	b.form.Fill([]byte(value))
	b.draw()
	return b
}

func (b *browser) draw() {
	markup, err := b.form.HTML()
	require.NoError(b.t, err)
	b.page, err = html.Parse(strings.NewReader(string(markup)))
	require.NoError(b.t, err)
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasAttribute(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func dropAttribute(n *html.Node, name string) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func setAttribute(n *html.Node, name, value string) {
	dropAttribute(n, name)
	n.Attr = append(n.Attr, html.Attribute{Key: name, Val: value})
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return text.String()
}

// all returns the elements within n that have one of these tags, or of these classes after a dot.
func all(n *html.Node, selectors ...string) []*html.Node {
	var found []*html.Node
	for inner := range n.Descendants() {
		if matches(inner, selectors...) {
			found = append(found, inner)
		}
	}
	return found
}

func matches(n *html.Node, selectors ...string) bool {
	if n.Type != html.ElementNode {
		return false
	}
	isSelected := func(class string) bool { return slices.Contains(selectors, "."+class) }
	return slices.Contains(selectors, n.Data) || slices.ContainsFunc(strings.Fields(attribute(n, "class")), isSelected)
}

// fieldsIn returns the outermost fields within n.
func fieldsIn(n *html.Node) []*html.Node {
	var found []*html.Node
	for child := range n.ChildNodes() {
		if matches(child, ".sf-field", ".sf-group", ".sf-list") {
			found = append(found, child)
		} else {
			found = append(found, fieldsIn(child)...)
		}
	}
	return found
}

func labelOf(field *html.Node) string { return textOf(all(field, "bdi")[0]) }

func (b *browser) field(at path) *html.Node {
	found := fieldsIn(b.page)[0]
	for _, label := range at {
		inner := fieldsIn(found)
		position := slices.IndexFunc(inner, func(field *html.Node) bool { return labelOf(field) == label })
		require.NotEqual(b.t, -1, position, "no field %q on the way to %q in %s", label, at, b.schema)
		found = inner[position]
	}
	return found
}

// labels lists those of the fields in a group or a list.
func (b *browser) labels(at path) []string {
	var labels []string
	for _, field := range fieldsIn(b.field(at)) {
		labels = append(labels, labelOf(field))
	}
	return labels
}

func (b *browser) control(at path) *html.Node {
	return all(b.field(at), "input", "textarea", "select")[0]
}

func (b *browser) write(at path, text string) {
	control := b.control(at)
	if control.Data == "input" {
		require.NotContains(b.t, text, "\n", "%q has only one line in %s", at, b.schema)
		setAttribute(control, "value", text)
		return
	}
	require.Equal(b.t, "textarea", control.Data)
	if control.FirstChild != nil {
		control.RemoveChild(control.FirstChild)
	}
	control.AppendChild(&html.Node{Type: html.TextNode, Data: text})
}

// choose picks a radio button or an option of a menu, or ticks a box.
func (b *browser) choose(at path, label string) {
	candidates := all(b.field(at), "label", "option")
	position := slices.IndexFunc(candidates, func(n *html.Node) bool {
		return !hasAttribute(n, "for") && (textOf(n) == label || strings.HasPrefix(textOf(n), label+": "))
	})
	require.NotEqual(b.t, -1, position, "no option %q at %q in %s", label, at, b.schema)
	chosen := candidates[position]
	if chosen.Data == "option" {
		for _, other := range all(chosen.Parent, "option") {
			dropAttribute(other, "selected")
		}
		setAttribute(chosen, "selected", "")
		return
	}
	for _, other := range all(b.field(at), "input") {
		if attribute(other, "type") == "radio" {
			dropAttribute(other, "checked")
		}
	}
	setAttribute(all(chosen, "input")[0], "checked", "")
}

func (b *browser) add(at path) {
	buttons := all(b.field(at), ".sf-add")
	require.NotEmpty(b.t, buttons, "no Add at %q in %s", at, b.schema)
	b.step(buttons[len(buttons)-1])
}

func (b *browser) remove(row path) {
	buttons := all(b.field(row).Parent, ".sf-remove")
	require.NotEmpty(b.t, buttons, "no Remove at %q in %s", row, b.schema)
	b.step(buttons[len(buttons)-1])
}

func (b *browser) button(text string) *html.Node {
	buttons := all(b.page, "button")
	position := slices.IndexFunc(buttons, func(button *html.Node) bool { return textOf(button) == text })
	require.NotEqual(b.t, -1, position, "no button %q", text)
	return buttons[position]
}

func (b *browser) step(button *html.Node) {
	require.True(b.t, IsStep(b.post(button)))
	b.draw()
}

// send presses a button, or for nil the page's own. It returns the answer, or "" if the form has refused.
func (b *browser) send(button *html.Node) string {
	require.False(b.t, IsStep(b.post(button)))
	value, err := b.form.Value()
	require.Equal(b.t, err != nil, b.form.HasProblems())
	b.draw()
	return string(value)
}

func (b *browser) post(button *html.Node) url.Values {
	values := b.values()
	if button != nil && hasAttribute(button, "name") {
		values.Add(attribute(button, "name"), attribute(button, "value"))
	}
	b.form = New([]byte(b.schema), b.options)
	b.form.Post(values)
	return values
}

// values follows the HTML standard's construction of a form's entry list.
func (b *browser) values() url.Values {
	values := url.Values{}
	for _, control := range all(b.page, "input", "textarea", "select") {
		name := attribute(control, "name")
		isBox := slices.Contains([]string{"radio", "checkbox"}, attribute(control, "type"))
		switch {
		case control.Data == "textarea":
			values.Add(name, strings.ReplaceAll(textOf(control), "\n", "\r\n"))
		case control.Data == "select":
			options := all(control, "option")
			position := slices.IndexFunc(options, func(o *html.Node) bool { return hasAttribute(o, "selected") })
			values.Add(name, attribute(options[max(position, 0)], "value"))
		case !isBox || hasAttribute(control, "checked"):
			values.Add(name, sanitized(control))
		}
	}
	return values
}

// inputSyntax has what the inputs for dates and times hold. They drop anything else.
var inputSyntax = map[string]*regexp.Regexp{
	"date":           regexp.MustCompile(`^\d{4}-\d\d-\d\d$`),
	"time":           regexp.MustCompile(`^\d\d:\d\d(:\d\d)?$`),
	"datetime-local": regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?$`),
}

func sanitized(input *html.Node) string {
	value := strings.NewReplacer("\r", "", "\n", "").Replace(attribute(input, "value"))
	syntax := inputSyntax[attribute(input, "type")]
	if syntax != nil && !syntax.MatchString(value) {
		return ""
	}
	return value
}

// described returns the texts that a screen reader gives with a field.
func (b *browser) described(at path) string {
	owner := b.field(at)
	if owner.Data != "fieldset" {
		owner = b.control(at)
	}
	var texts []string
	for id := range strings.FieldsSeq(attribute(owner, "aria-describedby")) {
		texts = append(texts, textOf(b.withID(id)))
	}
	return strings.Join(texts, " | ")
}

func (b *browser) withID(id string) *html.Node {
	var found []*html.Node
	for n := range b.page.Descendants() {
		if attribute(n, "id") == id {
			found = append(found, n)
		}
	}
	require.Len(b.t, found, 1, "the id %s", id)
	return found[0]
}

// summary lists the problems at the top of the form, and checks that their links lead somewhere.
func (b *browser) summary() []string {
	var problems []string
	for _, item := range all(b.page, "li") {
		problems = append(problems, textOf(item))
		for _, link := range all(item, "a") {
			b.withID(strings.TrimPrefix(attribute(link, "href"), "#"))
		}
	}
	return problems
}

// focused returns the element that a browser focuses, or nil.
func (b *browser) focused() *html.Node {
	for n := range b.page.Descendants() {
		if hasAttribute(n, "autofocus") {
			return n
		}
	}
	return nil
}

// editors lists the labels of the JSON editors.
func (b *browser) editors() []string {
	var labels []string
	for _, editor := range all(b.page, ".code") {
		labels = append(labels, labelOf(editor.Parent))
	}
	return labels
}
