package compact

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const (
	// MaxReplyBytes is the longest text of any reply.
	MaxReplyBytes = 32_000
	// minCutBytes keeps a reply's ids, statuses and untrusted marks, which are all shorter.
	minCutBytes = 200
	// maxRepeatedBytes is more than any id or cursor takes.
	maxRepeatedBytes = 300

	// imagePart asks read_file for an image, whatever its size. An image cannot be cut.
	imagePart = "image"
)

// Reply is an operation's reply, trimmed.
type Reply struct {
	call *Call
	root *node
	// rest has the JSON of each call that reads something which was left out.
	rest []string
}

// Trim takes the operation's reply.
func (c *Call) Trim(reply any, warnings []string) (*Reply, error) {
	text, err := exactjson.Marshal(view.WithWarnings(reply, warnings))
	if err != nil {
		return nil, fmt.Errorf("encode the reply: %w", err)
	}
	r := &Reply{call: c, root: parse(text, c.op.Reply())}
	c.trim(r.root)
	return r, nil
}

// AdmitImage reports whether an image may follow the text. If not, the text will say how to ask for it.
func (r *Reply) AdmitImage(image []byte) bool {
	if r.call.part == imagePart || r.root.size()+base64.StdEncoding.EncodedLen(len(image)) <= MaxReplyBytes {
		return true
	}
	r.addRest(r.call.again(imagePart))
	return false
}

// Text returns the reply's JSON, within MaxReplyBytes.
func (r *Reply) Text() string {
	if r.call.part != "" && r.call.part != imagePart {
		if text, isThere := r.withPart(); isThere {
			return text
		}
		// The call may have marked other things read, so its reply is shown as usual.
		warn(r.root, "That part is not in this reply. Copy it exactly, or follow next_cursor if the list has moved on.")
	}
	for _, n := range r.root.all() {
		if n.goType == taskType && n.member("omitted") != nil {
			r.addRest(callOf("get_task", "id", n.textOf("id")))
		}
	}
	for len(r.json()) > MaxReplyBytes {
		largest := largestIn(r.root)
		if largest == r.root {
			break
		}
		r.addRest(r.call.reading(largest))
		omit(largest)
	}
	return string(r.json())
}

func (r *Reply) addRest(call string) {
	if !slices.Contains(r.rest, call) {
		r.rest = append(r.rest, call)
	}
}

func (r *Reply) json() jsontext.Value {
	if len(r.rest) == 0 {
		return r.root.json()
	}
	calls := &node{isList: true}
	for _, call := range r.rest {
		calls.add(view.Member{}, &node{text: jsontext.Value(call)})
	}
	whole := &node{children: slices.Clone(r.root.children)}
	whole.add(view.Member{Name: "rest"}, calls)
	return whole.json()
}

// largestIn returns the member whose going saves most and hides least: the one long value if there is one, and
// otherwise the list or object of many short ones. It returns n if nothing in it is worth cutting.
func largestIn(n *node) *node {
	var largest *node
	largestSize := minCutBytes - 1
	for _, child := range n.children {
		size := child.size()
		if size > largestSize && child.Name != "omitted" {
			largest = child
			largestSize = size
		}
	}
	if largest == nil {
		return n
	}
	if !n.isList {
		return largestIn(largest)
	}
	// An item never goes alone, since its list would seem whole without it.
	inItem := largestIn(largest)
	if inItem == largest || inItem.size() < n.size()/4 {
		return n
	}
	return inItem
}

// omit takes a member out of its object, and names it there.
func omit(member *node) {
	member.detach()
	appendTo(member.parent, "omitted", member.Name)
}

func warn(reply *node, sentence string) { appendTo(reply, view.WarningsMember.Name, sentence) }

// appendTo adds a string to one of an object's lists, which it starts if need be.
func appendTo(object *node, name, text string) {
	if object.member(name) == nil {
		object.add(view.Member{Name: name}, &node{isList: true})
	}
	object.member(name).add(view.Member{}, &node{text: quoted(text)})
}

// reading returns the call that reads a member which does not fit this call's reply.
func (c *Call) reading(member *node) string {
	for holder := member; holder.parent != nil; holder = holder.parent {
		if holder.parent.goType == taskType {
			return callOf("get_task", "id", holder.parent.textOf("id"), partName, "task."+holder.Name)
		}
	}
	if isRepeatable(c.op) {
		return c.again(member.path())
	}
	// What is left is about a task: its thread, or its result in a group's tally. Or else it is a lone message.
	for _, n := range slices.Concat([]*node{member.parent}, member.children) {
		if n.textOf("task_id") != "" {
			return callOf("get_task", "id", n.textOf("task_id"))
		}
		if n.goType == messageType {
			return callOf("list_messages")
		}
	}
	return callOf("list_tasks")
}

// again returns this call, asking for a part.
func (c *Call) again(part string) string {
	arguments := []byte("{")
	for _, in := range c.op.Inputs {
		value := c.sent[in.Name]
		isOurs := in.Name == "page_bytes" && c.number(in.Name) == maxPageBytes
		if value != nil && !isOurs && len(value) <= maxRepeatedBytes {
			arguments = appendMember(arguments, in.Name, value)
		}
	}
	return callWith(c.op.Tool.Name, appendMember(arguments, partName, quoted(part)))
}

// callOf returns the JSON of a call. Each name among its arguments is followed by its value.
func callOf(tool string, namesAndValues ...string) string {
	arguments := []byte("{")
	for pair := range slices.Chunk(namesAndValues, 2) {
		arguments = appendMember(arguments, pair[0], quoted(pair[1]))
	}
	return callWith(tool, arguments)
}

func callWith(tool string, openArguments []byte) string {
	return fmt.Sprintf(`{"tool":%q,"arguments":%s}}`, tool, openArguments)
}
