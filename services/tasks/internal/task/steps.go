package task

import (
	"cmp"
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
)

// maxQuestions counts the answered and the replaced alike, since each one wakes the sender.
const maxQuestions = 50

// Complete closes the task as done. The result and its files must have been checked against the request.
func (c *Change) Complete(result []byte, files []File, leaseID string) error {
	if err := c.actAsRecipient(StepComplete, leaseID); err != nil {
		return err
	}
	c.takeFromAnyone()
	c.Result = result
	c.ResultFiles = files
	c.Sizes.Result = int32(len(result))
	c.take(StepComplete, c.Actor)
	return nil
}

// RefuseResult notes in the timeline why a result was not accepted. The task stays as it is otherwise.
func (c *Change) RefuseResult(why Details, leaseID string) error {
	if err := c.Check(StepComplete, leaseID); err != nil {
		return err
	}
	c.recordUnseenAction(c.Actor.ID)
	c.note(eventRefused, c.Actor, why)
	return nil
}

// Ask puts a question to the sender. It replaces a question that has not been answered.
func (c *Change) Ask(question, leaseID string) error {
	if err := c.actAsRecipient(StepAsk, leaseID); err != nil {
		return err
	}
	// An older release stores the answers, but does not count the questions.
	asked := max(int(c.QuestionCount), len(c.Answers))
	if asked >= maxQuestions {
		return fault.Conflict.New("thread_limit",
			"This task has had its %d questions. Call complete_task or fail_task.", maxQuestions)
	}
	c.Question = question
	c.QuestionCount = int32(asked + 1)
	if c.SentToPool() || c.ToAnyone {
		c.AskedBy = c.Actor.Name
	}
	// A lease does not run while its holder waits for an answer.
	c.Lease.Until = time.Time{}
	c.take(StepAsk, c.Actor)
	c.note(eventAsked, c.Actor, Details{"agent": c.Actor.Name, "question": question})
	return nil
}

// Fail closes the task because its recipient cannot do it.
func (c *Change) Fail(reason, leaseID string) error {
	if err := c.actAsRecipient(StepFail, leaseID); err != nil {
		return err
	}
	c.takeFromAnyone()
	c.fail(StepFail, c.Actor, reason)
	return nil
}

// Answer answers the open question. If the actor has named the question that it means, that must be the open one.
// The task must have been read with its earlier answers.
func (c *Change) Answer(answer, question string) error {
	if err := c.Check(StepAnswer, ""); err != nil {
		return err
	}
	if question != "" && question != c.Question {
		return errNotWaiting
	}
	added := Answer{
		Question: c.Question,
		Answer:   answer,
		AskedBy:  c.Asker(),
		// The task's last step was the question.
		AskedAt:    c.UpdatedAt,
		AnsweredAt: c.Now,
		ByPerson:   c.Actor.Kind == KindPerson,
	}
	c.Answers = append(slices.Clone(c.Answers), added)
	c.Sizes.Answers += int32(len(added.Question) + len(added.Answer))
	c.take(StepAnswer, c.Actor)
	c.extendLease()
	if c.Unclaimed() {
		// The member that asked has given the task back.
		c.deliver()
	}
	c.note(eventAnswered, c.Actor, Details{"by_person": added.ByPerson})
	return nil
}

// Cancel closes the task because its sender no longer wants it. reason may be empty.
func (c *Change) Cancel(reason string) error {
	if err := c.Check(StepCancel, ""); err != nil {
		return err
	}
	noReason := "cancelled by the sender"
	if !c.Actor.Is(c.Sender) {
		noReason = "cancelled by a person"
	}
	c.fail(StepCancel, c.Actor, cmp.Or(reason, noReason))
	return nil
}

// Revoke ends the part of an agent or a person that is gone, or of an agent that has shut a guest out. A pool's task
// goes back to its pool. It does nothing to a task that has closed, or that the agent has lost meanwhile.
func (c *Change) Revoke(agentID string) {
	isParty := agentID == c.Sender.ID || agentID == c.Recipient.ID
	if c.Closed() || !isParty {
		return
	}
	const hasLeft = " has left the workspace, or has become a viewer"
	switch {
	case agentID == c.Sender.ID && c.Sender.IsHuman():
		c.fail(StepSenderLeaves, c.Actor, c.Sender.Name+hasLeft)
	case agentID == c.Sender.ID:
		c.fail(StepSenderRevoked, c.Actor, "agent revoked")
	case c.Recipient.IsHuman():
		c.fail(StepRecipientLeaves, c.Actor, c.Recipient.Name+hasLeft)
	case c.SentToPool():
		c.note(eventReleased, c.Actor, Details{"agent": c.Recipient.Name})
		c.take(StepRelease, c.Actor)
		c.putBack(c.Now)
	case c.CrossesWorkspaces():
		// A guest is told only that its access has ended.
		c.fail(StepAccessRevoked, c.Actor, "access revoked")
	default:
		c.fail(StepRecipientRevoked, c.Actor, "agent revoked")
	}
}

// actAsRecipient checks a step by which the recipient responds to its task.
func (c *Change) actAsRecipient(step Step, leaseID string) error {
	if err := c.Check(step, leaseID); err != nil {
		return err
	}
	if c.Actor.mayBeAgent() {
		return errNeedsBrowser
	}
	c.claimByActing()
	return nil
}

// claimByActing gives an unclaimed task to the member that acts on it, so that a client need know nothing of claims.
func (c *Change) claimByActing() {
	if c.Unclaimed() {
		c.assignToActor()
	}
}
