package tools

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/gateway/internal/compact"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// compactList is the SDK's list with other tools in it.
type compactList struct {
	*mcp.ListToolsResult
	Tools []compact.Tool `json:"tools"`
}

// listCompactly replaces the list of tools. The SDK still knows them all, so that one which is not listed works.
func listCompactly(next mcp.MethodHandler) mcp.MethodHandler {
	tools := compact.Tools()
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		replied, err := next(ctx, method, req)
		list, isList := replied.(*mcp.ListToolsResult)
		if err != nil || !isList {
			return replied, err
		}
		return &compactList{ListToolsResult: list, Tools: tools}, nil
	}
}

// runCompactly runs an operation on arguments that were sent to the compact endpoint.
func runCompactly(ctx context.Context, op *operation.Operation, call *operation.Call, sent []byte) (result, error) {
	read, err := compact.Read(op, sent)
	if err != nil {
		return result{}, fmt.Errorf("read the arguments: %w", err)
	}
	reply, err := op.RunJSON(ctx, call, read.Arguments)
	if err != nil {
		return result{}, fmt.Errorf("run the tool: %w", err)
	}
	trimmed, err := read.Trim(reply, warning.From(ctx))
	if err != nil {
		return result{}, fmt.Errorf("trim the reply: %w", err)
	}
	image := imageOf(reply)
	if image != nil && !trimmed.AdmitImage(image.Data) {
		image = nil
	}
	return result{text: []byte(trimmed.Text()), image: image}, nil
}
