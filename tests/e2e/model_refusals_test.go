package e2e

import "slices"

// These are the model's rules of who may make which call on a task.

func (c modelCall) isSenders() bool { return c.tool == "answer_task" || c.tool == "cancel_task" }

func (t *modelTask) isSender(actor string) bool { return actor == t.from || actor == person }

func (t *modelTask) isMember(actor string) bool { return t.pooled && slices.Contains(modelPool, actor) }

// refusal returns the error code of a call that the actor may not make at all, or "".
func (t *modelTask) refusal(c modelCall) string {
	if c.tool == "claim_task" && c.leaseID != "" {
		return t.renewalRefusal(c)
	}
	if t.isSender(c.actor) {
		if c.isSenders() || c.tool == "get_task" {
			return ""
		}
		return "forbidden"
	}
	if c.tool == "get_task" && t.isFollowedFor(c.actor) {
		return ""
	}
	if t.held() {
		return t.refusalWhileHeld(c.actor)
	}
	if c.tool == "claim_task" && (t.isMember(c.actor) || c.actor == t.to) {
		return t.claimRefusal()
	}

	lostLease := slices.Contains(t.formerHolders, c.actor) && t.pooled
	seesTask := c.actor == t.to || (t.isMember(c.actor) && t.to == "")
	switch {
	case !seesTask && lostLease:
		return "lease_lost"
	case !seesTask && t.isMember(c.actor):
		return "already_claimed"
	case !seesTask:
		return "not_found"
	case c.tool == "get_task":
		return ""
	case c.isSenders():
		return "forbidden"
	case lostLease, c.leaseID != "" && c.leaseID != t.leaseID:
		return "lease_lost"
	default:
		return ""
	}
}

func (t *modelTask) refusalWhileHeld(actor string) string {
	if slices.Contains(t.formerHolders, actor) {
		return "lease_lost"
	}
	return "not_found"
}

func (t *modelTask) claimRefusal() string {
	isTaken := (t.pooled && t.to != "") || (t.leased && t.unfinished())
	if isTaken {
		return "already_claimed"
	}
	return ""
}

// renewalRefusal is for a call that renews a lease or ends it.
func (t *modelTask) renewalRefusal(c modelCall) string {
	lostLease := t.pooled && slices.Contains(t.formerHolders, c.actor)
	switch {
	case c.actor == t.to && c.leaseID == t.leaseID && !lostLease:
		return ""
	case t.isMember(c.actor) && t.to != "" && c.actor != t.to && !lostLease:
		return "already_claimed"
	case t.isSender(c.actor) || lostLease:
		return "lease_lost"
	case t.held():
		return t.refusalWhileHeld(c.actor)
	case c.actor == t.to || t.isMember(c.actor):
		return "lease_lost"
	default:
		return "not_found"
	}
}

// isFollowedFor reports whether an agent has received a task that follows this one.
func (t *modelTask) isFollowedFor(agent string) bool {
	if t.held() && t.unfinished() && len(t.formerHolders) == 0 {
		return false
	}
	return slices.ContainsFunc(t.followers, func(later *modelTask) bool { return later.to == agent && !later.held() })
}

// repeatsFailure reports whether a call says again what has ended the latest attempt.
func (t *modelTask) repeatsFailure(c modelCall) bool {
	if !c.retryable || c.actor != t.failedBy || !t.unfinished() {
		return false
	}
	hadLease := t.pooled || t.failedLeaseID != ""
	if hadLease && c.leaseID != "" {
		return c.leaseID == t.failedLeaseID
	}
	return t.held()
}
