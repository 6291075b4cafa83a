package compact

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var (
	callersJSON = reflect.TypeFor[json.RawMessage]()
	taskType    = reflect.TypeFor[view.Task]()
	messageType = reflect.TypeFor[view.Message]()
	unknownType = reflect.TypeFor[any]()
)

// node is a value in a reply. It is a leaf with text, or else one of the relay's own objects or lists.
// A caller's JSON is a leaf, so no rule reaches inside it.
type node struct {
	// Member is how the value is declared in its object. It is empty for a list's item.
	view.Member
	// goType is the value's type, without pointers.
	goType   reflect.Type
	text     jsontext.Value
	isList   bool
	parent   *node
	children []*node
}

// parse reads the JSON of a value of goType.
func parse(text jsontext.Value, goType reflect.Type) *node {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	n := &node{goType: goType}
	switch {
	case goType == callersJSON:
		n.text = text
	case text.Kind() == '[':
		n.isList = true
		for _, item := range itemsOf(text) {
			n.add(view.Member{}, parse(item, elementOf(goType)))
		}
	case text.Kind() == '{':
		declared := declaredMembers(goType)
		for name, value := range membersOf(text) {
			member := cmp.Or(declared[name], &view.Member{Name: name, Type: elementOf(goType)})
			n.add(*member, parse(value, member.Type))
		}
	default:
		n.text = text
	}
	return n
}

func declaredMembers(goType reflect.Type) map[string]*view.Member {
	if goType.Kind() != reflect.Struct {
		return nil
	}
	byName := map[string]*view.Member{}
	for _, member := range view.MembersOf(goType) {
		byName[member.Name] = &member
	}
	return byName
}

func elementOf(goType reflect.Type) reflect.Type {
	if goType.Kind() == reflect.Slice || goType.Kind() == reflect.Map {
		return goType.Elem()
	}
	return unknownType
}

func (n *node) add(member view.Member, child *node) {
	child.Member = member
	child.parent = n
	n.children = append(n.children, child)
}

// set adds a leaf to an object.
func (n *node) set(name string, text jsontext.Value) {
	n.add(view.Member{Name: name}, &node{text: text})
}

// detach takes the node out of its object.
func (n *node) detach() {
	n.parent.children = slices.DeleteFunc(n.parent.children, func(sibling *node) bool { return sibling == n })
}

// member returns nil if the object has no such member.
func (n *node) member(name string) *node {
	for _, child := range n.children {
		if child.Name == name {
			return child
		}
	}
	return nil
}

// textOf returns a member's plain text, or "".
func (n *node) textOf(name string) string {
	member := n.member(name)
	if member == nil {
		return ""
	}
	return plainText(member.text)
}

// all returns the node and everything below it.
func (n *node) all() []*node {
	nodes := []*node{n}
	for _, child := range n.children {
		nodes = append(nodes, child.all()...)
	}
	return nodes
}

// path names the node within its reply, as in messages.ID.body. An item goes by its id or name if it has one, since a
// later reply can have it at another place.
func (n *node) path() string {
	step := n.Name
	if n.parent.isList {
		step = cmp.Or(n.textOf("id"), n.textOf("name"), strconv.Itoa(slices.Index(n.parent.children, n)))
	}
	if n.parent.parent == nil {
		return step
	}
	return n.parent.path() + "." + step
}

func (n *node) json() jsontext.Value {
	if n.text != nil {
		return n.text
	}
	if !n.isList {
		object := []byte("{")
		for _, child := range n.children {
			object = appendMember(object, child.Name, child.json())
		}
		return append(object, '}')
	}
	list := []byte("[")
	for i, child := range n.children {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, child.json()...)
	}
	return append(list, ']')
}

func (n *node) size() int { return len(n.json()) }
