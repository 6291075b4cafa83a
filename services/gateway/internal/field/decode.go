package field

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/jsonlimit"
	"github.com/replyslip-go/replyslip/pkg/jsonsyntax"
)

// maxItems is the longest list that any input takes. The services hold the limits of each.
const maxItems = 1000

// JavaScript can write half a surrogate pair, which in text becomes U+FFFD.
var lenientSurrogates = jsontext.AllowInvalidUTF8(true)

// Decode fills req from text, a JSON object, and names each input of the wrong type.
//
// A member that is no input is ignored, with a warning. A bytes field takes any JSON value as its exact text, and
// shares its memory with text. null empties a text field, so that an optional one is present but blank, and leaves
// other fields absent, as it does text that is declared OrBlank. null empties an object that is declared OrNull.
func Decode(ctx context.Context, req proto.Message, text []byte, inputs []Input) error {
	return new(decoder).decode(ctx, req, text, inputs)
}

// DecodeLeniently is Decode for a model's arguments. It reads a value that Decode would refuse as what was plainly
// meant: a placeholder as no value, and one of the wrong type by the type of its input.
func DecodeLeniently(ctx context.Context, req proto.Message, text []byte, inputs []Input) error {
	d := decoder{isLenient: true}
	return d.decode(ctx, req, MeantArguments(text), inputs)
}

func (d *decoder) decode(ctx context.Context, req proto.Message, text []byte, inputs []Input) error {
	if !utf8.Valid(text) {
		return fault.Invalid.New("invalid_json", "The JSON is not UTF-8. Save or send it in that encoding.")
	}
	given, err := readMembers(text, inputs)
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("read the inputs: %w", jsonlimit.RepeatedKey("", err))
	}
	if err != nil {
		return fault.Invalid.New("invalid_json", "The JSON does not parse: %v.", cmp.Or(jsonsyntax.Check(text), err))
	}
	d.fill(req.ProtoReflect(), "", given)
	d.ignored.warn(ctx)
	return d.check.Err()
}

// decoder converts JSON whose syntax has been checked, and gathers the values of the wrong type.
type decoder struct {
	isLenient bool
	check     input.Check
	ignored   ignored
}

// fill sets the fields of message that were given. path says where their object is in the request.
func (d *decoder) fill(message protoreflect.Message, path string, given members) {
	if !given.isObject {
		d.check.Add(path, "must be a JSON object")
		return
	}
	d.ignored.note(path, given)
	for i, in := range given.inputs {
		value := given.values[i]
		if value != nil && d.isLenient {
			value = meantValue(in, value)
		}
		if value == nil {
			continue
		}
		holder := message
		if in.Parent != "" {
			holder = message.Mutable(descriptorOf(message, in.Parent)).Message()
		}
		d.set(holder, in, join(path, in.Name), value)
	}
}

func descriptorOf(message protoreflect.Message, name string) protoreflect.FieldDescriptor {
	return message.Descriptor().Fields().ByName(protoreflect.Name(name))
}

// set stores the value of one input in its field.
func (d *decoder) set(message protoreflect.Message, in Input, path string, value jsontext.Value) {
	target := descriptorOf(message, in.Name)
	switch {
	case target.Kind() == protoreflect.BytesKind:
		message.Set(target, protoreflect.ValueOfBytes(value))
	case value.Kind() == 'n':
		meansBlank := in.IsNullable || !in.BlankIsValue
		if target.Kind() == protoreflect.StringKind && !target.IsList() && meansBlank {
			message.Set(target, protoreflect.ValueOfString(""))
		}
		if in.Type == ObjectType && in.IsNullable {
			message.Set(target, message.NewField(target))
		}
	case target.IsList():
		d.appendItems(message.Mutable(target).List(), in, path, value)
	default:
		message.Set(target, d.convert(message.NewField(target), in, path, value))
	}
}

func (d *decoder) appendItems(list protoreflect.List, in Input, path string, array jsontext.Value) {
	if array.Kind() != '[' {
		d.check.Add(path, "must be an array")
		return
	}
	// The syntax has been checked, so reading cannot fail.
	items := jsontext.NewDecoder(bytes.NewBuffer(array), lenientSurrogates, jsontext.AllowDuplicateNames(true))
	_, _ = items.ReadToken()
	for i := 0; items.PeekKind() != ']'; i++ {
		if i == maxItems {
			d.check.Add(path, "has far too many items: over %d", maxItems)
			return
		}
		item, _ := items.ReadValue()
		if d.isLenient && in.Type == TextListType {
			item = meantText(item)
		}
		list.Append(d.convert(list.NewElement(), in, path+"."+strconv.Itoa(i), item))
	}
}

// convert returns value in the type of blank, which is an empty value of the field.
func (d *decoder) convert(blank protoreflect.Value, in Input, path string, value jsontext.Value) protoreflect.Value {
	switch target := blank.Interface().(type) {
	case string:
		return protoreflect.ValueOfString(d.text(path, value))
	case bool:
		return protoreflect.ValueOfBool(d.boolean(path, value))
	case int32:
		return protoreflect.ValueOfInt32(d.integer(path, value))
	case protoreflect.Message:
		given, _ := readMembers(value, in.Members) // the syntax has been checked
		d.fill(target, path, given)
	default:
		d.check.Add(path, "cannot be set")
	}
	return blank
}

func (d *decoder) text(path string, value jsontext.Value) string {
	var text string
	isPlain := value.Kind() == '"' && !bytes.ContainsRune(value, '\\')
	if isPlain {
		text = string(value[1 : len(value)-1])
	} else if json.Unmarshal(value, &text, lenientSurrogates) != nil {
		d.check.Add(path, "must be a string")
	}
	if strings.ContainsRune(text, 0) {
		d.check.Add(path, "must not hold a NUL character")
	}
	return text
}

func (d *decoder) boolean(path string, value jsontext.Value) bool {
	if value.Kind() != 't' && value.Kind() != 'f' {
		d.check.Add(path, "must be true or false")
	}
	return value.Kind() == 't'
}

func (d *decoder) integer(path string, value jsontext.Value) int32 {
	number, err := strconv.ParseFloat(string(value), 64)
	if errors.Is(err, strconv.ErrSyntax) || number != math.Trunc(number) {
		d.check.Add(path, "must be a whole number")
	}
	// A number that does not fit is clamped, so that the service refuses it with the field's real range.
	return int32(min(max(number, math.MinInt32), math.MaxInt32))
}

// KeepOnly clears each field of req that no input names. It is for a request that Decode has not filled.
func KeepOnly(req proto.Message, inputs []Input) {
	message := req.ProtoReflect()
	message.Range(func(set protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		name := string(set.Name())
		isNamed := slices.ContainsFunc(inputs, func(in Input) bool { return cmp.Or(in.Parent, in.Name) == name })
		if !isNamed {
			message.Clear(set)
		}
		return true
	})
}
