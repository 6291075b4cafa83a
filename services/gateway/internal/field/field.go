// Package field declares the inputs of operations, and fills a gRPC request from those inputs alone.
package field

import (
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
)

// Type is the form that an input has in JSON.
type Type int

// The types of input. The function of the same name without "Type" starts an input's declaration.
const (
	TextType Type = iota
	TimeType
	IntegerType
	BooleanType
	TextListType
	TextMapType
	ObjectType
	ObjectListType
	SchemaType
	AnyJSONType
)

// Audience is whom the documents tell of an input. An input is accepted from every caller of its operation.
type Audience int

// The audiences. The zero value is both.
const (
	Everyone Audience = iota
	Agents
	People
	Nobody
)

// Input is one value that a caller may give. It fills the request's field of the same name.
type Input struct {
	Name string
	Type Type
	// Meaning is for a model that has read nothing else.
	Meaning    string
	IsRequired bool
	IsNullable bool
	// IsCap marks a limit. A caller who sends 0 for it may mean none, so 0 never stands for its default.
	IsCap bool
	// BlankIsValue marks text for which "" means something, so that null leaves it absent unless IsNullable.
	BlankIsValue bool
	// IsInQuery marks an input that a route takes in its query, though the route has a body.
	IsInQuery bool
	Audience  Audience
	// Values are the only ones allowed, if there are any.
	Values []string
	// The service that owns the operation enforces these limits. The documents show them, and Minimum also says
	// whether 0 is a value or a placeholder.
	MaxLength int
	Minimum   int
	Maximum   int
	// Members are the inputs of an object, or of each object in a list.
	Members []Input
	// Parent names a message in the request, if the field is in that one and not in the request itself.
	Parent string
}

// Text declares a string.
func Text(name string) Input { return Input{Name: name, Type: TextType} }

// Time declares a string that holds a time in ISO 8601.
func Time(name string) Input { return Input{Name: name, Type: TimeType} }

// Integer declares a whole number.
func Integer(name string) Input { return Input{Name: name, Type: IntegerType} }

// Boolean declares true or false.
func Boolean(name string) Input { return Input{Name: name, Type: BooleanType} }

// TextList declares an array of strings.
func TextList(name string) Input { return Input{Name: name, Type: TextListType} }

// TextMap declares an object with any names, whose values are strings.
func TextMap(name string) Input { return Input{Name: name, Type: TextMapType} }

// Schema declares a JSON Schema, or a string that holds one.
func Schema(name string) Input { return Input{Name: name, Type: SchemaType} }

// AnyJSON declares a value that is kept exactly as it was sent.
func AnyJSON(name string) Input { return Input{Name: name, Type: AnyJSONType} }

// Object declares an object with these members.
func Object(name string, members ...Input) Input {
	return Input{Name: name, Type: ObjectType, Members: members}
}

// ObjectList declares an array of objects with these members.
func ObjectList(name string, members ...Input) Input {
	return Input{Name: name, Type: ObjectListType, Members: members}
}

// Means says what the input is for.
func (in Input) Means(meaning string) Input {
	in.Meaning = meaning
	return in
}

// Required marks an input without which the call is refused.
func (in Input) Required() Input {
	in.IsRequired = true
	return in
}

// OrNull marks an input that null clears.
func (in Input) OrNull() Input {
	in.IsNullable = true
	return in
}

// Cap marks a number that limits what someone may do.
func (in Input) Cap() Input {
	in.IsCap = true
	return in
}

// OrBlank marks text for which "" is a value of its own.
func (in Input) OrBlank() Input {
	in.BlankIsValue = true
	return in
}

// InQuery puts an input in the query of a route that has a body.
func (in Input) InQuery() Input {
	in.IsInQuery = true
	return in
}

// OneOf limits text to these values.
func (in Input) OneOf(values ...string) Input {
	in.Values = values
	return in
}

// UpTo gives the longest text that is allowed.
func (in Input) UpTo(maxLength int) Input {
	in.MaxLength = maxLength
	return in
}

// AtLeast gives the smallest number that is allowed.
func (in Input) AtLeast(minimum int) Input {
	in.Minimum = minimum
	return in
}

// Between gives the smallest and the largest number that are allowed.
func (in Input) Between(minimum, maximum int) Input {
	in.Minimum = minimum
	in.Maximum = maximum
	return in
}

// For lists the input in the documents of one audience only.
func (in Input) For(audience Audience) Input {
	in.Audience = audience
	return in
}

// Hidden keeps an input out of all documents. Released programs send it, so it is still accepted.
func (in Input) Hidden() Input { return in.For(Nobody) }

// ListedFor returns the inputs that the documents for an audience list.
func ListedFor(audience Audience, inputs []Input) []Input {
	var listed []Input
	for _, in := range inputs {
		if in.Audience == Everyone || in.Audience == audience {
			listed = append(listed, in)
		}
	}
	return listed
}

// PathValue returns the stored form of an input that is part of a URL's path. Each is an id, unless it is a name.
func PathValue(name, text string) (string, error) {
	if name == "name" {
		// Its service checks it further.
		return strings.ToValidUTF8(text, "?"), nil
	}
	id, ok := ids.Parse(text)
	if !ok {
		return "", fault.NotFound.New("not_found", "An id in the path is not a UUID.")
	}
	return id, nil
}
