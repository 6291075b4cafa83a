package relaytest

import "github.com/replyslip-go/replyslip/pkg/ids"

// A2A calls a method of an agent's A2A server by JSON-RPC. The reply has result or error.
func (c Caller) A2A(address, method string, params any) Reply {
	c.t.Helper()
	call := JSON{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
	return c.With("A2A-Version", "1.0").Do("POST /a2a/"+address, call)
}

// A2AMessage returns the params of a SendMessage that does not wait. Without a taskID, it makes a task.
func A2AMessage(taskID string, parts ...JSON) JSON {
	return JSON{
		"message":       JSON{"messageId": ids.New(), "role": "ROLE_USER", "taskId": taskID, "parts": parts},
		"configuration": JSON{"returnImmediately": true},
	}
}
