package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
)

// awaitedGroup is a group that a command waits for.
type awaitedGroup struct {
	relay *client.Client
	group *client.GroupThreads
}

func (a awaitedGroup) name() string { return "group " + a.group.Group.ID }

func (a awaitedGroup) goesOn() bool { return groupGoesOn(*a.group) }

func (a awaitedGroup) awaitChange(ctx context.Context) error {
	return a.relay.AwaitGroupChange(ctx, a.group.Group.ID)
}

func (a awaitedGroup) refresh(ctx context.Context) error { return a.relay.RefreshGroup(ctx, a.group) }

func (a awaitedGroup) cancel(ctx context.Context, reason string) (bool, error) {
	cancelledAny := false
	for _, thread := range a.group.Threads {
		cancelled, err := awaitedTask{relay: a.relay, thread: &thread}.cancel(ctx, reason)
		if err != nil {
			return cancelledAny, err
		}
		cancelledAny = cancelledAny || cancelled
	}
	return cancelledAny, nil
}

// cancelGroup withdraws the unfinished tasks of a group. It fails if there are none, as for a closed task.
func cancelGroup(ctx context.Context, relay *client.Client, group client.GroupThreads, reason string) error {
	cancelled, err := awaitedGroup{relay: relay, group: &group}.cancel(ctx, reason)
	if err == nil && !cancelled {
		return errors.New("the group has settled, so none of its tasks is unfinished")
	}
	return err
}

// findGroup tries an id that is no task's as a group's. If it is neither, the error is noTask.
func findGroup(ctx context.Context, relay *client.Client, id string, noTask error) (client.GroupThreads, error) {
	group, err := relay.FindGroup(ctx, id)
	if !errors.Is(err, client.ErrNoGroup) {
		return group, err
	}
	if relay.IsPerson() {
		return client.GroupThreads{}, fmt.Errorf("%w\nFor a group from before the last %d tasks, add --as SENDER",
			noTask, client.SearchedTasks)
	}
	return client.GroupThreads{}, noTask
}

// groupGoesOn reports whether the group is open, and could be met even if no question of its tasks were answered.
func groupGoesOn(group client.GroupThreads) bool {
	if group.Group.Status != client.Open {
		return false
	}
	// The counts are all of one moment. The tasks were read later, so only their questions are taken from them.
	counts := group.Group
	counting := counts.Done
	if counts.NeedsAgreement() {
		counting = 0
		for _, entry := range counts.Tally {
			counting = max(counting, entry.Count)
		}
	}
	unfinished := counts.Size - counts.Done - counts.Failed
	asking := len(askingThreads(group))
	return asking == 0 || int(counting+unfinished)-asking >= int(counts.Quorum)
}

// askingThreads returns the tasks that wait for a reply to their question.
func askingThreads(group client.GroupThreads) []client.Thread {
	return slices.DeleteFunc(slices.Clone(group.Threads), func(thread client.Thread) bool {
		return thread.Task.Status != client.NeedsInfo || isRecipientsTurn(thread)
	})
}

// countedThreads returns the tasks whose results have met the group, and so none that was outvoted.
func countedThreads(group client.GroupThreads) []client.Thread {
	if group.Group.Status != client.Met {
		return nil
	}
	done := slices.DeleteFunc(slices.Clone(group.Threads), func(thread client.Thread) bool {
		return thread.Task.Status != client.Done
	})
	if !group.Group.NeedsAgreement() {
		return done
	}
	valueOf := func(thread client.Thread) []byte { return jsonvalue.At(thread.Task.Result, group.Group.AgreeOn) }
	var agreed []byte
	for _, thread := range done {
		// The tally starts with the most frequent value, and names a task that has it.
		if thread.Task.ID == group.Group.Tally[0].TaskID {
			agreed = valueOf(thread)
		}
	}
	return slices.DeleteFunc(done, func(thread client.Thread) bool { return !isSameValue(valueOf(thread), agreed) })
}

// savedGroup is what --json prints: the group, and where --save has put its files.
type savedGroup struct {
	client.GroupThreads
	Saved []attachment.Saved `json:"saved,omitempty"`
}

// awaitGroup is awaitTask for a group. It saves the files that came back, and calls report unless JSON is wanted.
func (w *waitFlags) awaitGroup(
	cmd *cobra.Command, relay *client.Client, group client.GroupThreads, saving saveFlag,
	report func(client.GroupThreads) error,
) (err error) {
	cancelled := false
	if w.waits() {
		cancelled, err = w.await(cmd, awaitedGroup{relay: relay, group: &group})
		if err != nil {
			return err
		}
	}
	var files []api.File
	for _, thread := range group.Threads {
		files = append(files, filesForSender(thread)...)
	}
	saved, saveErr := saving.save(cmd, relay, files)
	if w.json {
		err = printJSON(cmd.OutOrStdout(), savedGroup{group, saved})
	} else {
		err = report(group)
	}
	// An open group has an unfinished task and a settled one shows all, so there is always one.
	asSender := flagsOfSender(group.Threads[0].Task, relay)
	logUnsaved(cmd, files[len(saved):], group.Group.ID, asSender)
	if err != nil || saveErr != nil {
		return cmp.Or(err, saveErr)
	}

	if group.Group.Status == client.Open && w.waits() {
		logf := logTo(cmd.ErrOrStderr())
		for _, thread := range askingThreads(group) {
			logf("reply to %s with: replyslip answer %s '...' %s", thread.Task.To, thread.Task.ID, asSender)
		}
		logf("to go on waiting: replyslip show %s %s %s", group.Group.ID, w.waitAgain(saving), asSender)
	}
	return w.exitStatusOfGroup(cmd, group, cancelled)
}

// exitStatusOfGroup returns the error with which a command ends for this group.
func (w *waitFlags) exitStatusOfGroup(cmd *cobra.Command, group client.GroupThreads, cancelled bool) error {
	switch {
	case group.Group.Status == client.Met:
		counted := countedThreads(group)
		// No result must never pass for the expected one.
		if len(counted) < int(group.Group.Quorum) {
			return errors.New("the group is met, but not all of its results could be read")
		}
		return w.judge(cmd, counted...)
	case cancelled || groupGoesOn(group):
		return exitStatusError(exitStillOpen)
	case group.Group.Status == client.Open:
		return exitStatusError(exitNeedsInfo)
	}
	return exitStatusError(exitFailed)
}
