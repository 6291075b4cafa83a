package schema

import "reflect"

// Most values of a large result are strings and numbers whose subschema gives only their type. The library would
// allocate 250 bytes for each, just to call the toll and the extension. So those two are called directly, and the
// library is asked about any value that does not pass.

// libraryNotes are the fields of a node that hold no rule. Format and Extensions hold the toll and the extension.
var libraryNotes = map[string]bool{
	"DraftVersion": true, "Location": true, "Title": true, "Description": true, "Default": true, "Comment": true,
	"Examples": true, "ReadOnly": true, "WriteOnly": true, "Deprecated": true, "Format": true, "Extensions": true,
}

// libraryRules has the position of each other field, so a keyword that the library learns later is among them.
var libraryRules = func() []int {
	var positions []int
	for field := range reflect.TypeFor[node]().Fields() {
		if field.IsExported() && !libraryNotes[field.Name] {
			positions = append(positions, field.Index[0])
		}
	}
	return positions
}()

// asksOnlyForType reports whether an instrumented node has no rule for a string, number, boolean or null but its type.
func asksOnlyForType(n *node, k *keywords) bool {
	fields := reflect.ValueOf(n).Elem()
	for _, position := range libraryRules {
		if !fields.Field(position).IsZero() {
			return false
		}
	}
	isUnconditional := k.never == nil && k.when == nil && k.unlessNull == nil
	return isUnconditional && k.constant == nil && k.enum == nil && k.format == nil && k.bounds == nil
}

// passesAsLeaf reports whether a member at this depth matches n by its type alone. If so, it has paid the node's toll.
func passesAsLeaf(n *node, member any, depth int) bool {
	k := n.Extensions[0].(*keywords)
	if !k.isLeaf || isContainer(member) || (k.types != nil && !hasType(member, k.types)) {
		return false
	}
	_ = n.Format.Validate(member) // The toll never finds fault.
	k.meter.depth = depth
	return true
}
