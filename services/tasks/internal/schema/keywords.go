package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// keywords runs, as an extension of one node, the keywords taken from the library.
//
// The library gives up on a node at a failed type, const, enum or format,
// hiding other violations; compares values pair by pair; and does not say
// when an error came by way of "if".
type keywords struct {
	meter *meter

	// never is the error of every value, and is set only for the schema false.
	never          jsonschema.ErrorKind
	types          []string
	constant, enum *valueSet
	format         *jsonschema.Format
	bounds         []bound
	uniqueItems    bool
	// when, then and otherwise are "if", "then" and "else".
	when, then, otherwise *node
	items                 itemRules
	properties            propertyRules
	// unlessNull is set only if the node is nullable. It has the node's references, allOf, anyOf, oneOf and not.
	unlessNull *node
	// isLeaf says that the node asks only for a type, unless the value is an array or an object.
	isLeaf bool
}

// takeKeywords removes the keywords from the library's care, and returns the extension that runs them instead.
func takeKeywords(n *node, m *meter) *keywords {
	k := &keywords{
		meter:       m,
		format:      n.Format,
		uniqueItems: n.UniqueItems,
		when:        n.If,
		then:        n.Then,
		otherwise:   n.Else,
		bounds:      takeBounds(n),
		items:       takeItemRules(n),
		properties:  takePropertyRules(n),
	}
	if isFalse(n) {
		k.never = &kind.FalseSchema{}
	}
	if n.Types != nil {
		k.types = n.Types.ToStrings()
	}
	if n.Const != nil {
		k.constant = newValueSet([]any{*n.Const})
	}
	if n.Enum != nil {
		k.enum = newValueSet(n.Enum.Values)
	}

	n.Types = nil
	n.Const = nil
	n.Enum = nil
	n.Format = nil
	n.UniqueItems = false
	n.If = nil
	n.Then = nil
	n.Else = nil
	return k
}

// Validate adds to ctx an error for each keyword that the value breaks. The library calls it.
func (k *keywords) Validate(ctx *jsonschema.ValidatorContext, value any) {
	k.meter.depth = len(ctx.ValueLocation())
	if k.unlessNull != nil {
		if value == nil {
			return
		}
		ctx.AddErr(ctx.Validate(k.unlessNull, value, nil))
	}
	if k.never != nil {
		ctx.AddError(k.never)
	}
	if k.types != nil && !hasType(value, k.types) {
		ctx.AddError(&kind.Type{Want: k.types})
	}
	if k.constant != nil && !k.constant.has(value, k.meter) {
		ctx.AddError(&kind.Const{Want: k.constant.values[0]})
	}
	if k.enum != nil && !k.enum.has(value, k.meter) {
		ctx.AddError(&kind.Enum{Want: k.enum.values})
	}
	if k.when != nil {
		k.checkCondition(ctx, value)
	}

	switch value := value.(type) {
	case json.Number:
		k.checkBounds(ctx, value)
	case string:
		k.checkFormat(ctx, value)
	case []any:
		k.checkUnique(ctx, value)
		k.items.check(ctx, k.meter, value)
	case map[string]any:
		k.properties.check(ctx, k.meter, value)
	}
}

func (k *keywords) checkBounds(ctx *jsonschema.ValidatorContext, value json.Number) {
	for _, bound := range k.bounds {
		if !bound.allows(value, k.meter) {
			ctx.AddError(bound.broken)
		}
	}
}

func (k *keywords) checkFormat(ctx *jsonschema.ValidatorContext, value string) {
	if k.format == nil {
		return
	}
	k.meter.spend(1 + len(value)/8)
	if err := k.format.Validate(value); err != nil {
		ctx.AddError(&kind.Format{Want: k.format.Name})
	}
}

func (k *keywords) checkUnique(ctx *jsonschema.ValidatorContext, items []any) {
	if !k.uniqueItems {
		return
	}
	pair, found := firstDuplicate(items, k.meter)
	if found {
		ctx.AddError(&kind.UniqueItems{Duplicates: pair})
	}
}

// checkCondition applies "then" to a value that matches "if", and "else" to any other.
func (k *keywords) checkCondition(ctx *jsonschema.ValidatorContext, value any) {
	branch, name := k.then, "then"
	if ctx.Validate(k.when, value, nil) != nil {
		branch, name = k.otherwise, "else"
	}
	if branch == nil {
		return
	}
	failure := asFailure(ctx.Validate(branch, value, nil))
	if failure != nil {
		broken := &brokenRule{keyword: "if", message: fmt.Sprintf("must match %q schema", name)}
		ctx.AddErrors([]*failed{failure}, broken)
	}
}

// hasType reports whether a decoded value is of one of these JSON Schema types.
func hasType(value any, types []string) bool {
	switch value := value.(type) {
	case nil:
		return slices.Contains(types, "null")
	case bool:
		return slices.Contains(types, "boolean")
	case string:
		return slices.Contains(types, "string")
	case []any:
		return slices.Contains(types, "array")
	case json.Number:
		return slices.Contains(types, "number") || (slices.Contains(types, "integer") && isInteger(value))
	default:
		return slices.Contains(types, "object")
	}
}

// isInteger reports whether a number is whole, as 1.0 and 1e2 are.
func isInteger(n json.Number) bool {
	return !strings.ContainsAny(string(n), ".eE") || parseDecimal(n).exponent >= 0
}
