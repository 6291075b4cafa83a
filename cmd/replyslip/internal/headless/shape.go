package headless

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// strictness is how much of JSON Schema a client's model takes.
type strictness bool

const (
	lenient strictness = false
	// strict is OpenAI's structured output: everything has a type, and each object is closed and has no optional part.
	strict strictness = true
)

// These limits are the lowest that the models' APIs have had. They also end a schema that refers to itself.
const (
	maxDepth   = 5
	maxSchemas = 100
	maxChoices = 250
	// maxShapeBytes also keeps a command line within what Windows takes.
	maxShapeBytes = 7000
)

// leftOut are the keywords without which a schema accepts at least as much. Some client refuses each of them.
var leftOut = strings.Fields(`$schema $comment $defs definitions title description default examples deprecated
	readOnly writeOnly format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
	minItems maxItems uniqueItems minProperties maxProperties`)

var (
	typeNames = []string{"object", "array", "string", "number", "integer", "boolean", "null"}
	// plainName is what Anthropic's API takes as the name of a tool's property.
	plainName = regexp.MustCompile(`^[\w.-]{1,64}$`)
	localRef  = regexp.MustCompile(`^#/(\$defs|definitions)/([\w.-]+)$`)
)

// keywords is a schema that has not been read further.
type keywords map[string]json.RawMessage

// shaper reduces a schema to its shape: types, properties and choices. Its methods report false for any part
// that a client might refuse or read differently from the relay.
type shaper struct {
	root       keywords
	strictness strictness
	schemas    int
	choices    int
}

// shapeOf returns the part of a schema that a client can hold its model to, or false if there is none.
// Either way the model reads the whole schema in its prompt, and the relay judges the answer by that.
func shapeOf(schema []byte, level strictness) (string, bool) {
	s := &shaper{strictness: level}
	if json.Unmarshal(schema, &s.root) != nil {
		return "", false
	}
	shape, ok := s.reduce(schema, 1)
	if !ok || string(shape["type"]) != `"object"` || shape["enum"] != nil {
		return "", false
	}
	text := encode(shape)
	return string(text), len(text) <= maxShapeBytes
}

// reduce returns the shape of one schema, with its references replaced by what they name.
func (s *shaper) reduce(schema []byte, depth int) (keywords, bool) {
	s.schemas++
	var shape keywords
	err := json.Unmarshal(schema, &shape)
	if err != nil || shape == nil || depth > maxDepth || s.schemas > maxSchemas {
		return nil, false
	}
	maps.DeleteFunc(shape, func(name string, _ json.RawMessage) bool { return slices.Contains(leftOut, name) })
	switch {
	case len(shape) == 1 && shape["$ref"] != nil:
		return s.reduce(s.resolve(shape["$ref"]), depth)
	case len(shape) == 1 && shape["anyOf"] != nil:
		return s.reduceAnyOf(shape["anyOf"], depth)
	}
	if shape["const"] != nil && shape["enum"] == nil {
		shape["enum"] = encode([]json.RawMessage{shape["const"]})
		delete(shape, "const")
	}
	if shape["type"] == nil && isListOfStrings(shape["enum"]) {
		shape["type"] = encode("string")
	}
	for name, value := range shape {
		reduced, ok := s.reduceKeyword(name, value, depth)
		if !ok {
			return nil, false
		}
		shape[name] = reduced
	}
	if s.strictness == strict {
		return shape, makeStrict(shape)
	}
	return shape, true
}

// reduceKeyword returns the value that a keyword has in the shape.
func (s *shaper) reduceKeyword(name string, value json.RawMessage, depth int) (json.RawMessage, bool) {
	switch name {
	case "type":
		isUnknown := func(name string) bool { return !slices.Contains(typeNames, name) }
		return value, len(typesIn(value)) > 0 && !slices.ContainsFunc(typesIn(value), isUnknown)
	case "enum":
		var choices []json.RawMessage
		err := json.Unmarshal(value, &choices)
		s.choices += len(choices)
		return value, err == nil && len(choices) > 0 && s.choices <= maxChoices
	case "required":
		return value, isListOfStrings(value)
	case "additionalProperties":
		return value, string(value) == "false" || string(value) == "true"
	case "items":
		items, ok := s.reduce(value, depth+1)
		return encode(items), ok
	case "properties":
		return s.reduceProperties(value, depth)
	}
	return nil, false
}

// reduceProperties keeps their order, since a model writes in it, and reasons are meant to come before a verdict.
func (s *shaper) reduceProperties(properties json.RawMessage, depth int) (json.RawMessage, bool) {
	decoder := json.NewDecoder(bytes.NewReader(properties))
	opening, err := decoder.Token()
	if err != nil || opening != json.Delim('{') {
		return nil, false
	}
	var members []string
	for decoder.More() {
		token, _ := decoder.Token() // The whole schema has been decoded once already.
		name, _ := token.(string)
		var property json.RawMessage
		_ = decoder.Decode(&property)
		shape, ok := s.reduce(property, depth+1)
		if !ok || !plainName.MatchString(name) {
			return nil, false
		}
		members = append(members, `"`+name+`":`+string(encode(shape)))
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}"), true
}

// reduceAnyOf takes one object at most, since OpenAI's API refuses two that start alike.
func (s *shaper) reduceAnyOf(anyOf json.RawMessage, depth int) (keywords, bool) {
	var options []json.RawMessage
	if json.Unmarshal(anyOf, &options) != nil || len(options) == 0 {
		return nil, false
	}
	objects := 0
	for i, option := range options {
		shape, ok := s.reduce(option, depth+1)
		if !ok {
			return nil, false
		}
		if shape["properties"] != nil {
			objects++
		}
		options[i] = encode(shape)
	}
	return keywords{"anyOf": encode(options)}, objects <= 1 || s.strictness == lenient
}

// resolve returns the definition that a reference names, or nil.
func (s *shaper) resolve(ref json.RawMessage) json.RawMessage {
	var target string
	_ = json.Unmarshal(ref, &target) // Anything but a string names nothing.
	match := localRef.FindStringSubmatch(target)
	if match == nil {
		return nil
	}
	var definitions keywords
	_ = json.Unmarshal(s.root[match[1]], &definitions) // Without definitions, it names nothing.
	return definitions[match[2]]
}

// makeStrict closes an object whose properties are all required, and reports whether the shape is then strict.
func makeStrict(shape keywords) bool {
	types := typesIn(shape["type"])
	if len(types) == 0 || slices.Contains(types, "array") != (shape["items"] != nil) {
		return false
	}
	if !slices.Contains(types, "object") {
		return shape["properties"] == nil && shape["required"] == nil && shape["additionalProperties"] == nil
	}
	var properties keywords
	var required []string
	_ = json.Unmarshal(shape["properties"], &properties) // Each is either missing or has been checked.
	_ = json.Unmarshal(shape["required"], &required)
	slices.Sort(required)
	allRequired := slices.Equal(required, slices.Sorted(maps.Keys(properties)))
	wantsMore := string(shape["additionalProperties"]) == "true"
	shape["additionalProperties"] = encode(false)
	return len(properties) > 0 && allRequired && !wantsMore
}

// typesIn reads the value of "type", which is a name or a list of them.
func typesIn(value json.RawMessage) []string {
	var name string
	if json.Unmarshal(value, &name) == nil {
		return []string{name}
	}
	var names []string
	_ = json.Unmarshal(value, &names) // Anything else names no type.
	return names
}

func isListOfStrings(value json.RawMessage) bool {
	var list []*string
	err := json.Unmarshal(value, &list)
	return err == nil && list != nil && !slices.Contains(list, nil)
}

func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value) // It is given only JSON that has been decoded.
	return text
}
