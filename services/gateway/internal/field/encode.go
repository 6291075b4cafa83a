package field

import (
	"bytes"
	"encoding/json"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
)

// Encode returns the JSON object from which Decode would fill req again. The inputs must not be objects.
func Encode(req proto.Message, inputs []Input) json.RawMessage {
	message := req.ProtoReflect()
	var members [][]byte
	for _, in := range inputs {
		source := descriptorOf(message, in.Name)
		if message.Has(source) {
			name := []byte(strconv.Quote(in.Name) + ":")
			members = append(members, append(name, encodeValue(message.Get(source))...))
		}
	}
	return json.RawMessage("{" + string(bytes.Join(members, []byte(","))) + "}")
}

func encodeValue(value protoreflect.Value) []byte {
	plain := value.Interface()
	switch held := plain.(type) {
	case []byte:
		return held
	case protoreflect.List:
		items := make([]any, held.Len())
		for i := range items {
			items[i] = held.Get(i).Interface()
		}
		plain = items
	}
	text, _ := exactjson.Marshal(plain) // Text, numbers and booleans always have a JSON form.
	return text
}
