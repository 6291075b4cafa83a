package view

import (
	"reflect"
	"strings"
)

// Member is a field of a view or a reply, as its JSON has it. These tags say what its Go type cannot:
//
//	oneof:"TaskStatus"  its values are the Choices of that name
//	null:"never"        a Time that is always set
//	keys:"a,b"          a map that has exactly these keys
//	compact:"never"     when the compact endpoint leaves it out: see package compact
type Member struct {
	Name string
	// GoName is the name of the struct's field.
	GoName string
	Type   reflect.Type
	// Optional can be left out.
	Optional bool
	// NeverNull is always set, or else is left out when it is empty.
	NeverNull bool
	OneOf     string
	Keys      []string
	Compact   string
}

// MembersOf lists a struct's members in the order of its JSON, those of embedded structs included.
func MembersOf(view reflect.Type) []Member {
	var members []Member
	for declared := range view.Fields() {
		switch {
		case declared.Anonymous:
			members = append(members, embeddedMembers(declared.Type)...)
		case declared.IsExported() && declared.Tag.Get("json") != "-":
			members = append(members, memberOf(declared))
		}
	}
	return members
}

// embeddedMembers are all optional behind a pointer, since a nil one leaves them out.
func embeddedMembers(embedded reflect.Type) []Member {
	if embedded.Kind() != reflect.Pointer {
		return MembersOf(embedded)
	}
	members := MembersOf(embedded.Elem())
	for i := range members {
		members[i].Optional = true
	}
	return members
}

func memberOf(declared reflect.StructField) Member {
	name, options, _ := strings.Cut(declared.Tag.Get("json"), ",")
	member := Member{
		Name:      name,
		GoName:    declared.Name,
		Type:      declared.Type,
		Optional:  options != "",
		NeverNull: options != "" || declared.Tag.Get("null") == "never",
		OneOf:     declared.Tag.Get("oneof"),
		Compact:   declared.Tag.Get("compact"),
	}
	if keys := declared.Tag.Get("keys"); keys != "" {
		member.Keys = strings.Split(keys, ",")
	}
	return member
}
