package worker

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/pkg/exactjson"
)

// The variables that tell a program its task, and the lease by which its worker holds that.
const (
	taskVariable  = "REPLYSLIP_TASK_ID"
	leaseVariable = "REPLYSLIP_LEASE_ID"
)

// WithOwnLease is for a program that a worker runs. It adds the worker's lease to a call by which the program answers
// its own task, since the relay would take that for another process's. Any other call's arguments stay as they are.
func WithOwnLease(tool string, arguments json.RawMessage) json.RawMessage {
	leaseID := os.Getenv(leaseVariable)
	answers := []string{api.CompleteTaskOp.Tool, api.FailTaskOp.Tool, api.AskOp.Tool, api.ReportProgressOp.Tool}
	if leaseID == "" || !slices.Contains(answers, tool) {
		return arguments
	}
	// Whatever is wrong with the arguments is for the relay to say.
	var (
		members map[string]json.RawMessage
		id      string
	)
	_ = json.Unmarshal(arguments, &members)
	_ = json.Unmarshal(members["id"], &id)
	isOwnTask := id != "" && strings.EqualFold(strings.TrimSpace(id), os.Getenv(taskVariable))
	if !isOwnTask || members["lease_id"] != nil {
		return arguments
	}
	members["lease_id"], _ = exactjson.Marshal(leaseID) // A string always encodes.
	withLease, _ := exactjson.Marshal(members)          // So does what has just been decoded.
	return withLease
}
