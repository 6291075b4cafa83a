package cli

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
)

// groupFlags is the flags of replyslip send that say when a group is met.
type groupFlags struct {
	join, agreeOn string
	quorum        int
}

func (g *groupFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&g.join, "join", "", "for a group: all must be done (the default), or only the first")
	cmd.Flags().IntVar(&g.quorum, "quorum", 0, "for a group: how many must be done")
	cmd.Flags().StringVar(&g.agreeOn, "agree-on", "",
		"for a group: count only results that are equal at this `POINTER`, such as /verdict, or '' for all of it")
	completeFlag(cmd, "join", oneOf("all", "first"))
}

func (g *groupFlags) areGiven(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("join") || cmd.Flags().Changed("quorum") || cmd.Flags().Changed("agree-on")
}

// request returns the arguments of create_task_group for a task that has no recipient yet.
func (g *groupFlags) request(
	cmd *cobra.Command, recipients []string, task api.CreateTaskInput,
) (api.CreateTaskGroupInput, error) {
	request, err := recast[api.CreateTaskGroupInput](task)
	if err != nil {
		return api.CreateTaskGroupInput{}, err
	}
	request.To = recipients
	request.Join = strings.ToLower(strings.TrimSpace(g.join))
	if cmd.Flags().Changed("quorum") {
		request.Join = cmp.Or(request.Join, "quorum")
		request.Quorum = &g.quorum
	}
	if cmd.Flags().Changed("agree-on") {
		request.AgreeOn = new(strings.TrimSpace(g.agreeOn))
	}
	return request, nil
}

// sendGroup sends the task to each recipient. It prints the group's id, or waits for it and prints the outcome.
func (f *sendFlags) sendGroup(
	cmd *cobra.Command, relay *client.Client, recipients []string, task api.CreateTaskInput,
) error {
	request, err := f.group.request(cmd, recipients, task)
	if err != nil {
		return err
	}
	group, err := relay.CreateGroup(cmd.Context(), request)
	if err != nil {
		return suggestAttach(task, err)
	}
	logf := logTo(cmd.ErrOrStderr())
	if group.Replayed {
		logf("this key has sent the group before; nothing new was sent")
		if err := relay.RefreshGroup(cmd.Context(), &group); err != nil {
			return err
		}
	}
	if !f.waits() {
		return f.printSent(cmd, group.Group.ID, group)
	}

	logf("sent group %s; waiting for %d of %s", group.Group.ID, group.Group.Quorum, strings.Join(recipients, ", "))
	return f.awaitGroup(cmd, relay, group, f.saving, func(group client.GroupThreads) error {
		for _, thread := range group.Threads {
			logMessages(cmd, thread)
			logf("%s", describeMember(thread))
		}
		logf("the group is %s", describeGroup(group.Group))
		return printGroupResult(cmd, group)
	})
}

// groupResult is one recipient's answer, as send prints it for a group.
type groupResult struct {
	To     string          `json:"to"`
	Result json.RawMessage `json:"result"`
}

// printGroupResult prints what a group that is met agrees on. If it needs no agreement, it prints each result.
func printGroupResult(cmd *cobra.Command, group client.GroupThreads) error {
	counted := countedThreads(group)
	if len(counted) > 0 && group.Group.NeedsAgreement() {
		// The group itself leaves out a large value.
		return printResult(cmd.OutOrStdout(), jsonvalue.At(counted[0].Task.Result, group.Group.AgreeOn))
	}
	for _, thread := range counted {
		err := printJSON(cmd.OutOrStdout(), groupResult{To: thread.Task.ToAddress, Result: thread.Task.Result})
		if err != nil {
			return err
		}
	}
	return nil
}
