package schema

import (
	"context"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
)

// Reach is what a schema says of the place that a JSON Pointer names.
type Reach struct {
	// Described says that some subschema is meant for that place.
	Described bool
	// Forbidden says that no value that matches the schema has anything there. It is set only where that is certain.
	Forbidden bool
	// Listed has the properties that the schema declares where the pointer leaves it, sorted.
	Listed []string
}

// Reach follows a pointer through a schema. It fails as Accept does.
func (c *Checker) Reach(ctx context.Context, tenant string, s Schema, pointer string) (Reach, error) {
	var reach Reach
	err := c.run(ctx, tenant, s, func(sch *compiled, lim limits) error {
		sch.meter.start(ctx, lim, lim.baseSteps)
		reach = sch.follow(jsonvalue.Tokens(pointer))
		return nil
	})
	return reach, err
}

// follow keeps two sets of subschemas for the value that it has come to: those that the value must match, and those
// that it may be asked to. Only the first can forbid a member, and any of the second can describe one.
func (sch *compiled) follow(tokens []string) Reach {
	certain := []*node{sch.root}
	possible := []*node{sch.root}
	for _, token := range tokens {
		certainRules := keywordsFrom(certain, mustAlsoMatch)
		possibleRules := keywordsFrom(possible, mayAlsoMatch)
		sch.meter.spend(len(certainRules) + len(possibleRules))

		certain = nil
		possible = nil
		forbidden := false
		for _, rules := range certainRules {
			forbidden = forbidden || rules.forbidsMember(token)
			certain = append(certain, rules.certainMember(token))
		}
		for _, rules := range possibleRules {
			possible = append(possible, rules.possibleMembers(token)...)
		}
		possible = withoutNil(possible)
		if forbidden || len(possible) == 0 {
			return Reach{Forbidden: forbidden, Listed: declaredBy(possibleRules)}
		}
	}
	return Reach{Described: true}
}

// keywordsFrom returns the keywords of the nodes, and of all that next leads to from them.
func keywordsFrom(nodes []*node, next func(*node) []*node) []*keywords {
	var found []*keywords
	seen := map[*node]bool{nil: true}
	for queue := slices.Clone(nodes); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if seen[n] {
			continue
		}
		seen[n] = true
		if n.Ref != nil && n.DraftVersion < 2019 {
			// These dialects ignore the siblings of a $ref.
			queue = append(queue, n.Ref)
			continue
		}
		found = append(found, keywordsOf(n))
		queue = append(queue, next(n)...)
	}
	return found
}

// keywordsOf returns what instrument has taken from a node.
func keywordsOf(n *node) *keywords {
	for _, extension := range n.Extensions {
		if taken, isOurs := extension.(*keywords); isOurs {
			return taken
		}
	}
	return &keywords{}
}

// mustAlsoMatch returns the subschemas that every value but null must match if it matches n. Some may be nil.
func mustAlsoMatch(n *node) []*node {
	return append([]*node{n.Ref, keywordsOf(n).unlessNull}, n.AllOf...)
}

// mayAlsoMatch returns the subschemas that n can apply to its own value. Some may be nil.
func mayAlsoMatch(n *node) []*node {
	taken := keywordsOf(n)
	return append(sameValueSchemas(n), taken.unlessNull, taken.then, taken.otherwise)
}

// forbidsMember reports whether no value that passes these keywords has a member that token names.
func (k *keywords) forbidsMember(token string) bool {
	allows := func(name string) bool { return k.types == nil || slices.Contains(k.types, name) }
	_, isIndex := jsonvalue.Index(token)
	if isIndex && allows("array") {
		return false
	}
	declared, isDeclared := k.properties.declared[token]
	if isDeclared {
		return !allows("object") || keywordsOf(declared).never != nil
	}
	return !allows("object") || (k.properties.closed && k.properties.patterns == nil)
}

// certainMember returns a subschema that the member must match, or nil. A token that is an index can name an item as
// well as a property, so nothing is certain of it.
func (k *keywords) certainMember(token string) *node {
	if _, isIndex := jsonvalue.Index(token); isIndex {
		return nil
	}
	return k.properties.declared[token]
}

// possibleMembers returns the subschemas that can be meant for the member. Some may be nil.
func (k *keywords) possibleMembers(token string) []*node {
	if declared, isDeclared := k.properties.declared[token]; isDeclared {
		return []*node{declared}
	}
	found := []*node{k.properties.additional}
	for _, rule := range k.properties.patterns {
		found = append(found, rule.schema)
	}
	index, isIndex := jsonvalue.Index(token)
	switch {
	case !isIndex:
		return found
	case index < len(k.items.tuple):
		return append(found, k.items.tuple[index])
	default:
		return append(found, k.items.rest)
	}
}

func declaredBy(all []*keywords) []string {
	var names []string
	for _, rules := range all {
		names = append(names, rules.properties.order...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
