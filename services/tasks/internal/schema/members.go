package schema

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// memberCheck applies subschemas to the items or properties of one value. It
// keeps only the failures that could be reported and counts the rest, where
// the library would keep hundreds of megabytes of them.
type memberCheck struct {
	ctx   *jsonschema.ValidatorContext
	meter *meter

	kept []*failed
	// listed counts the violations in kept, and omitted the others.
	listed  int
	omitted int
	// settled says that a member has failed where only the verdict matters, as under "not".
	settled bool
}

// apply validates the member that token names against n, and reports whether it kept a failure.
// The memory of a failure that is not kept goes back to the meter.
func (c *memberCheck) apply(n *node, member any, token string) bool {
	if c.settled {
		return false
	}
	heldBefore := c.meter.heldBytes
	var failure *failed
	if !passesAsLeaf(n, member, len(c.ctx.ValueLocation())+1) {
		failure = asFailure(c.ctx.Validate(n, member, []string{token}))
	}
	if failure != nil {
		// The library gives a failure no kind when it wants only a verdict.
		c.settled = failure.ErrorKind == nil
		violations := countViolations(failure)
		c.meter.spend(violations / 16)
		if c.listed < maxViolations {
			c.kept = append(c.kept, failure)
			c.listed += violations
			return true
		}
		c.omitted += violations
	}
	c.meter.heldBytes = heldBefore
	return false
}

// finish reports the kept failures as one group, which also carries the count of the others.
func (c *memberCheck) finish() {
	if len(c.kept) > 0 {
		c.ctx.AddErrors(c.kept, &members{omitted: c.omitted})
	}
}

// itemRules are items, prefixItems and additionalItems of any dialect.
type itemRules struct {
	// tuple has a schema for each of the first items, and rest is that of all later ones.
	tuple []*node
	rest  *node
	// tooLong is set when nothing may follow the tuple.
	tooLong *brokenRule
}

// takeItemRules removes a node's rules for items from the library's care, and returns them.
func takeItemRules(n *node) itemRules {
	r := itemRules{tuple: n.PrefixItems, rest: n.Items2020}
	// closedBy is the keyword, if any, that forbids items after the tuple.
	closedBy := ""
	switch items := n.Items.(type) {
	case *node:
		r.rest = items
	case []*node:
		r.tuple = items
		r.rest = asNode(n.AdditionalItems)
		if n.AdditionalItems == false {
			closedBy = "additionalItems"
		}
	default:
		if len(r.tuple) > 0 && isFalse(r.rest) {
			r.rest = nil
			closedBy = "items"
		}
	}
	if closedBy != "" {
		message := fmt.Sprintf("must NOT have more than %d items", len(r.tuple))
		r.tooLong = &brokenRule{keyword: closedBy, message: message}
	}

	n.Items = nil
	n.AdditionalItems = nil
	n.PrefixItems = nil
	n.Items2020 = nil
	return r
}

// check applies to each item of an array the schema for its position.
func (r *itemRules) check(ctx *jsonschema.ValidatorContext, m *meter, items []any) {
	if r.tooLong != nil && len(items) > len(r.tuple) {
		ctx.AddError(r.tooLong)
	}
	c := memberCheck{ctx: ctx, meter: m}
	for i, item := range items {
		n := r.rest
		if i < len(r.tuple) {
			n = r.tuple[i]
		}
		if n == nil || c.settled {
			break
		}
		c.apply(n, item, strconv.Itoa(i))
	}
	c.finish()
}

// propertyRules are propertyNames, properties, patternProperties and additionalProperties.
type propertyRules struct {
	names    *node
	declared map[string]*node
	// order has the keys of declared, sorted.
	order      []string
	patterns   []patternRule
	additional *node
	// closed says that additionalProperties is false.
	closed bool
}

type patternRule struct {
	pattern jsonschema.Regexp
	schema  *node
}

// takePropertyRules removes a node's rules for properties from the library's care, and returns them.
func takePropertyRules(n *node) propertyRules {
	r := propertyRules{
		names:      n.PropertyNames,
		declared:   n.Properties,
		order:      slices.Sorted(maps.Keys(n.Properties)),
		additional: asNode(n.AdditionalProperties),
		closed:     n.AdditionalProperties == false,
	}
	for pattern, schema := range n.PatternProperties {
		r.patterns = append(r.patterns, patternRule{pattern: pattern, schema: schema})
	}
	slices.SortFunc(r.patterns, func(a, b patternRule) int {
		return strings.Compare(a.pattern.String(), b.pattern.String())
	})

	n.PropertyNames = nil
	n.Properties = nil
	n.PatternProperties = nil
	n.AdditionalProperties = nil
	return r
}

// check applies the declared properties to an object. It goes through all its names only if another rule needs that.
func (r *propertyRules) check(ctx *jsonschema.ValidatorContext, m *meter, object map[string]any) {
	c := memberCheck{ctx: ctx, meter: m}
	seen := 0
	for _, name := range r.order {
		if member, ok := object[name]; ok {
			seen++
			ctx.EvaluatedProp(name)
			c.apply(r.declared[name], member, name)
		}
	}
	hasUndeclared := seen < len(object)
	limitsUndeclared := r.closed || r.additional != nil
	if r.names != nil || r.patterns != nil || (hasUndeclared && limitsUndeclared) {
		r.checkEveryName(&c, object)
	}
	c.finish()
}

// checkEveryName applies propertyNames, patternProperties and additionalProperties to each name of an object.
func (r *propertyRules) checkEveryName(c *memberCheck, object map[string]any) {
	c.meter.spend(len(object))
	var extra []string
	for _, name := range slices.Sorted(maps.Keys(object)) {
		c.meter.spend(len(name) / 128)
		if r.names != nil {
			r.checkName(c, name)
		}
		_, covered := r.declared[name]
		for _, rule := range r.patterns {
			if rule.pattern.MatchString(name) {
				covered = true
				c.ctx.EvaluatedProp(name)
				c.apply(rule.schema, object[name], name)
			}
		}
		switch {
		case covered:
		case r.closed:
			extra = append(extra, name)
		case r.additional != nil:
			c.apply(r.additional, object[name], name)
		}
	}
	if extra != nil {
		c.meter.hold(cap(extra) * pathTokenBytes)
		c.ctx.AddError(&kind.AdditionalProperties{Properties: extra})
	}
}

// checkName applies propertyNames to one name. A name's own violations are followed by one that says which it was.
func (r *propertyRules) checkName(c *memberCheck, name string) {
	omittedBefore := c.omitted
	kept := c.apply(r.names, name, name)
	if kept {
		last := &c.kept[len(c.kept)-1]
		*last = &failed{
			SchemaURL:        r.names.Location,
			InstanceLocation: slices.Clone(c.ctx.ValueLocation()),
			ErrorKind:        &kind.PropertyNames{Property: name},
			Causes:           []*failed{*last},
		}
		c.listed++
	} else if c.omitted > omittedBefore {
		c.omitted++
	}
}
