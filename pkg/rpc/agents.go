package rpc

import (
	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
)

var errNoDescribingYet = fault.Unavailable.New("unavailable",
	"This relay's auth service is of a release that cannot change an agent's description or templates, "+
		"so nothing was changed. Its operator must finish the upgrade.")

// describesAgent reports whether a request says what an agent does, which release 0.1.0 would drop.
func describesAgent(req any) bool {
	change, isChange := req.(*authv1.SetBrakesRequest)
	return isChange && (change.Description != nil || len(change.GetTemplates()) > 0)
}
