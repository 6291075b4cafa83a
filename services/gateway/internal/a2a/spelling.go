package a2a

import (
	"bytes"
	"encoding/json"

	"github.com/replyslip-go/replyslip/pkg/exactjson"
)

// camelNames has the protocol's names for the params that some clients spell as its proto does.
// The JSON form of a proto allows both, but the SDK would ignore these in silence.
var camelNames = map[string]string{
	"task_id":                "taskId",
	"context_id":             "contextId",
	"history_length":         "historyLength",
	"page_size":              "pageSize",
	"page_token":             "pageToken",
	"include_artifacts":      "includeArtifacts",
	"status_timestamp_after": "statusTimestampAfter",
}

// withCamelParams returns a JSON-RPC call with those params renamed. It leaves any other body for the SDK to judge.
func withCamelParams(body []byte) []byte {
	// Only a send is large, and that has none of these params.
	const maxBytes = 16 << 10
	if len(body) > maxBytes || !bytes.Contains(body, []byte("_")) {
		return body
	}
	var call, params map[string]json.RawMessage
	if json.Unmarshal(body, &call) != nil || json.Unmarshal(call["params"], &params) != nil {
		return body
	}
	count := len(params)
	for snake, camel := range camelNames {
		if params[snake] != nil && params[camel] == nil {
			params[camel] = params[snake]
		}
	}
	if len(params) == count {
		return body
	}
	// What has just been decoded cannot fail to encode.
	call["params"], _ = exactjson.Marshal(params)
	renamed, _ := exactjson.Marshal(call)
	return renamed
}

// withParams gives empty params to a JSON-RPC call that has none. JSON-RPC allows that, but the SDK does not.
func withParams(body []byte) []byte {
	var call map[string]json.RawMessage
	if bytes.Contains(body, []byte(`"params"`)) || json.Unmarshal(body, &call) != nil || call == nil {
		return body
	}
	call["params"] = json.RawMessage("{}")
	completed, _ := exactjson.Marshal(call) // what has just been decoded cannot fail to encode
	return completed
}
