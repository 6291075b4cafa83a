package compact

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/jsonsyntax"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

const (
	// asText ends the name of an argument that holds another's value as JSON text.
	asText = "_json"
	// partName is the argument that asks for a piece of a value which was too long for a reply.
	partName = "part"

	// maxPageBytes makes a page of several items fit a reply, so that no item is marked read and then left out.
	maxPageBytes = 24 << 10
	// maxOwnPartBytes bounds the parts that get_task and read_file cut themselves.
	maxOwnPartBytes = 16 << 10
)

// Call is one call of a tool.
type Call struct {
	// Arguments is what the operation is to be run on.
	Arguments []byte

	op *operation.Operation
	// sent has the operation's inputs that the caller has given.
	sent map[string]jsontext.Value
	part string
}

// addedInputs returns the arguments that a tool has on this endpoint alone.
func addedInputs(op *operation.Operation) []field.Input {
	var added []field.Input
	for _, in := range op.Inputs {
		_, hasOwnText := find(op.Inputs, in.Name+asText)
		if in.Type == field.AnyJSONType && !hasOwnText {
			added = append(added, field.Text(in.Name+asText))
		}
	}
	if isRepeatable(op) {
		added = append(added, field.Text(partName))
	}
	return added
}

// isRepeatable reports whether a second call gives the same reply. A second wait does not give what the first has read.
func isRepeatable(op *operation.Operation) bool {
	return op.Tool.ReadOnly && op != operation.Wait.Operation
}

func find(inputs []field.Input, name string) (field.Input, bool) {
	i := slices.IndexFunc(inputs, func(in field.Input) bool { return in.Name == name })
	if i < 0 {
		return field.Input{}, false
	}
	return inputs[i], true
}

// Read takes a call's arguments. Those that are no JSON object are left for the operation to refuse.
func Read(op *operation.Operation, arguments []byte) (*Call, error) {
	call := &Call{Arguments: arguments, op: op, sent: map[string]jsontext.Value{}}
	object := field.MeantArguments(arguments)
	if object.Kind() != '{' || !utf8.Valid(object) {
		return call, nil
	}

	added := addedInputs(op)
	known := slices.Concat(op.Inputs, added)
	shown := listedArguments(op)
	// An unknown argument is passed on, for the operation to warn of.
	rewritten := []byte("{")
	for name, value := range membersOf(object) {
		in, isKnown := find(known, name)
		_, isShown := find(shown, name)
		_, isRepeated := call.sent[name]
		switch {
		case !isKnown:
			rewritten = appendMember(rewritten, name, value)
		case isRepeated:
			return nil, input.Refuse(name, "is given twice")
		case !isUnused(in, value, isShown):
			call.sent[name] = value
		}
	}
	for _, in := range added {
		if err := call.takeAdded(in.Name); err != nil {
			return nil, err
		}
	}
	if err := call.checkQuotes(); err != nil {
		return nil, err
	}
	call.limitSizes()
	for name, value := range call.sent {
		rewritten = appendMember(rewritten, name, value)
	}
	rewritten = append(rewritten, '}')
	call.Arguments = rewritten
	return call, nil
}

// isUnused reports whether value is what a model in strict mode, which must give every argument, gives for none.
// The operation knows the placeholders of the other types itself.
func isUnused(in field.Input, value jsontext.Value, isShown bool) bool {
	if value.Kind() == 'n' {
		return in.Type != field.AnyJSONType && !in.IsNullable
	}
	return isShown && !in.IsRequired && string(value) == `""`
}

// takeAdded takes an argument that the operation does not know out of those that were sent.
func (c *Call) takeAdded(name string) error {
	value, isSent := c.sent[name]
	delete(c.sent, name)
	if !isSent || string(value) == `""` {
		return nil
	}
	// A client that parses whatever looks like JSON sends the value itself.
	text := plainText(value)
	if name == partName {
		c.part = strings.TrimSpace(text)
		return nil
	}

	target := strings.TrimSuffix(name, asText)
	other, hasBoth := c.sent[target]
	if hasBoth && other.Kind() != 'n' && !input.IsPlaceholder(other) {
		return input.Refuse(name, "replaces %s; send only one of them", target)
	}
	if err := checkJSONText(name, text); err != nil {
		return err
	}
	c.sent[target] = bytes.TrimSpace([]byte(text))
	return nil
}

// checkQuotes refuses plain words in an operation's own argument for JSON text. Here that argument is the usual way to
// send a string, and the operation's refusal would not say that one needs quotes.
func (c *Call) checkQuotes() error {
	for name, value := range c.sent {
		if !strings.HasSuffix(name, asText) {
			continue
		}
		text := plainText(value)
		first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
		if unicode.IsLetter(first) {
			return checkJSONText(name, text)
		}
	}
	return nil
}

func checkJSONText(name, text string) error {
	if err := jsonsyntax.Check([]byte(text)); err != nil {
		return input.Refuse(name, "must be JSON text, in which a string has quotes: %v", err)
	}
	return nil
}

// limitSizes asks the operation for no more than a reply can hold.
func (c *Call) limitSizes() {
	_, isPaged := find(c.op.Inputs, "page_bytes")
	pageBytes := c.number("page_bytes")
	if isPaged && (pageBytes <= 0 || pageBytes > maxPageBytes) {
		c.sent["page_bytes"] = fmt.Append(nil, maxPageBytes)
	}
	if c.number("max_bytes") > maxOwnPartBytes {
		c.sent["max_bytes"] = fmt.Append(nil, maxOwnPartBytes)
	}
}

// number returns an argument that is a number, or a string that holds one. Any other counts as 0.
func (c *Call) number(name string) float64 {
	number, _ := strconv.ParseFloat(strings.TrimSpace(plainText(c.sent[name])), 64)
	return number
}
