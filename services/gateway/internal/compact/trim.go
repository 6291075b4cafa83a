package compact

import (
	"reflect"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// The values of a member's compact tag.
const (
	// never marks what no tool takes and no model needs.
	never = "never"
	// request marks what a task's sender has said, which both parties know once they act on the task.
	request = "request"
	// unlessSameAs precedes the name of the member that this one mostly repeats.
	unlessSameAs = "unless="
)

// trim takes out of a reply, at any depth, whatever tells its reader nothing.
func (c *Call) trim(n *node) {
	for _, child := range n.children {
		c.trim(child)
	}
	if n.isList {
		return
	}
	// A member can be judged by another, so none goes before all are judged.
	var kept []*node
	for _, member := range n.children {
		isNeedless := isEmpty(member) || c.isKnown(member) || c.isEcho(member)
		if !isNeedless {
			kept = append(kept, member)
		}
	}
	n.children = kept
}

// isEmpty reports whether a member is a null of the relay's own. Below the reply's top, false and [] count too.
func isEmpty(member *node) bool {
	if member.goType == callersJSON {
		return member.text.Kind() == 'n' && !isCallersNull(member)
	}
	if member.text.Kind() == 'n' {
		return true
	}
	isAtTop := member.parent.parent == nil
	// A false behind a pointer says more than its absence does.
	isPlainFalse := member.text.Kind() == 'f' && member.Type.Kind() == reflect.Bool
	isEmptyList := member.isList && len(member.children) == 0
	return !isAtTop && (isPlainFalse || isEmptyList)
}

// isCallersNull tells a null that a caller has given from one that stands for no value.
func isCallersNull(member *node) bool {
	if member.parent.goType == taskType {
		return member.Name == "result" && member.parent.textOf("status") == "done"
	}
	return member.Optional
}

// isKnown goes by a member's compact tag.
func (c *Call) isKnown(member *node) bool {
	if other, mostlyRepeats := strings.CutPrefix(member.Compact, unlessSameAs); mostlyRepeats {
		return plainText(member.text) == member.parent.textOf(other)
	}
	return member.Compact == never || (member.Compact == request && c.knowsRequest(member.parent))
}

// knowsRequest reports whether the caller has just acted on a task, or hears that one has closed.
func (c *Call) knowsRequest(task *node) bool {
	if c.op == operation.Wait.Operation {
		return slices.Contains([]string{"done", "failed"}, task.textOf("status"))
	}
	return c.givesReceipt()
}

// givesReceipt is true of a tool that acts on what its caller has seen. claim_task brings a task that it has not.
func (c *Call) givesReceipt() bool {
	return !c.op.Tool.ReadOnly && c.op != operation.ClaimTask.Operation
}

// isEcho reports whether a member repeats an argument, as result does result_json, and fail_reason does reason.
func (c *Call) isEcho(member *node) bool {
	if !c.givesReceipt() || member.text == nil || member.Name == "id" {
		return false
	}
	if member.goType == callersJSON {
		return c.sent[member.Name] != nil || c.sent[member.Name+asText] != nil
	}
	for name, value := range c.sent {
		isNamesake := member.Name == name || strings.HasSuffix(member.Name, "_"+name)
		if isNamesake && strings.TrimSpace(plainText(value)) == strings.TrimSpace(plainText(member.text)) {
			return true
		}
	}
	return false
}
