package schema

import (
	"encoding/json"
	"math/big"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// instrument rewires compiled nodes to run under m, and estimates their size in bytes.
func instrument(nodes []*node, m *meter, t *translation, assertFormats bool) (bytes int) {
	const nodeBytes = 1200
	var tracksProperties, tracksItems bool
	for _, n := range nodes {
		tracksProperties = tracksProperties || n.UnevaluatedProperties != nil
		tracksItems = tracksItems || n.UnevaluatedItems != nil
		n.UnevaluatedProperties = nameIfFalse(n.UnevaluatedProperties, "unevaluatedProperties", "properties", m)
		n.UnevaluatedItems = nameIfFalse(n.UnevaluatedItems, "unevaluatedItems", "items", m)
	}
	for _, n := range nodes {
		nodeToll := tollFor(n, m)
		nodeToll.tracksProperties = tracksProperties
		nodeToll.tracksItems = tracksItems
		if !assertFormats {
			n.Format = nil // Before 2019-09 the library would assert it regardless.
		}
		taken := takeKeywords(n, m)
		if t.isNullable(n) {
			taken.allowNull(n)
			bytes += nodeBytes
		}
		n.Extensions = []jsonschema.SchemaExt{taken}
		// With type, const and enum taken, format is the first thing the library checks. So the toll poses as one.
		n.Format = &jsonschema.Format{Validate: nodeToll.charge}
		bytes += nodeBytes + 2*len(n.Location)
	}
	for _, n := range nodes {
		n.Bool = nil // A boolean schema would skip the toll.
		taken := n.Extensions[0].(*keywords)
		taken.isLeaf = asksOnlyForType(n, taken)
	}
	return bytes
}

// nameIfFalse replaces the schema false with one whose failure names its
// keyword. The original stays as it is, since a $ref may also lead to it.
func nameIfFalse(n *node, keyword, noun string, m *meter) *node {
	if !isFalse(n) {
		return n
	}
	failure := &unevaluated{keyword: keyword, noun: noun}
	return &node{
		Location:   n.Location,
		Format:     &jsonschema.Format{Validate: (&toll{meter: m}).charge},
		Extensions: []jsonschema.SchemaExt{&keywords{meter: m, never: failure}},
	}
}

// isFalse reports whether n is the schema false, which nothing matches.
func isFalse(n *node) bool {
	return n != nil && n.Bool != nil && !*n.Bool
}

// toll charges for what the library is about to do with one value at one node.
type toll struct {
	meter *meter
	// names counts the property names that are looked up in an object.
	names int
	// required counts those of them that an error may list.
	required int
	// dependencies counts the rules that may each add an error.
	dependencies int
	multipleOf   *big.Rat
	// With unevaluatedProperties or unevaluatedItems about, the library may
	// build a set of the value's members at every node.
	tracksProperties, tracksItems bool
}

// tollFor counts what the library will do at n for each value, whatever the value is.
func tollFor(n *node, m *meter) *toll {
	required := len(n.Required)
	for _, dependency := range n.Dependencies {
		names, _ := dependency.([]string)
		required += len(names)
	}
	for _, names := range n.DependentRequired {
		required += len(names)
	}
	dependencies := len(n.Dependencies) + len(n.DependentRequired)
	return &toll{
		meter:        m,
		names:        required + dependencies + len(n.Properties) + len(n.DependentSchemas),
		required:     required,
		dependencies: dependencies,
		multipleOf:   n.MultipleOf,
	}
}

// charge puts on the meter the steps and memory that this value will cost at the node.
// It has the signature of a format's check, and never finds fault.
func (t *toll) charge(value any) error {
	const (
		nameBytes     = 32
		setEntryBytes = 40
	)
	steps := 1
	// tracked counts the members that the library will put in a set.
	tracked := 0
	switch value := value.(type) {
	case map[string]any:
		steps += (len(value) + t.names) / 8
		t.meter.hold(t.required * nameBytes)
		t.meter.holdErrors(min(t.dependencies, len(value)))
		if t.tracksProperties {
			tracked = len(value)
		}
	case []any:
		if t.tracksItems {
			tracked = len(value)
		}
	case string:
		steps += len(value) / 128
	case json.Number:
		steps += len(value) / 32
		if t.multipleOf != nil {
			steps += arithmeticSteps(value, t.multipleOf)
		}
	}
	t.meter.holdErrors(1)
	t.meter.hold(tracked * setEntryBytes)
	t.meter.spend(steps + tracked/2)
	return nil
}
