package cli

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// laterFlags are those of send whose arguments a relay of 0.1.0 would drop in silence.
var laterFlags = []string{"max-attempts", "retry-delay", "priority", "follows", "not-before", "agree-on"}

// timeLayouts are the ways in which --not-before takes a time.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
}

// sendFlags is the flags of replyslip send.
type sendFlags struct {
	senderFlags
	waitFlags
	task                      taskFlags
	group                     groupFlags
	idempotencyKey, notBefore string
	saving                    saveFlag
}

func sendCommand() *cobra.Command {
	var flags sendFlags
	cmd := &cobra.Command{
		Use:   "send TO TITLE",
		Short: "Send a task, and print its id or, with --wait, its answer",
		Long: "Send a task, and print its id or, with --wait, its answer.\n" +
			"TO is an agent, pool:NAME, person:NAME, person:* for any member, or @handle/name. " +
			"Several, as in A,B,C, make a group.\n" +
			"It sends as the agent that you name or whose key is in " + keyVariable + ", else as the maker of " +
			tokenVariable + ",\nelse as this machine's agent. " +
			"On a machine with no agent it sends as you, and says so.\n" +
			"With --wait: " + exitStatusHelp,
		Example: "  replyslip send Coder 'Name three risks in this plan' --description @plan.md --wait\n" +
			"  git diff | replyslip send Reviewer 'Review this' --description - --schema @verdict.json --wait\n" +
			"  replyslip send Coder 'Fix this crash' --attach crash.log --expect-files '*.diff' --wait --save out\n" +
			`  replyslip send 'person:*' 'Deploy now?' --schema '{"type":"boolean"}' --expect true` + "\n" +
			"  replyslip send A,B,C 'Review this' --schema @verdict.json --quorum 2 --agree-on /verdict --wait\n" +
			`  replyslip send pool:testers 'Run the tests' --template test-run --input '{"branch":"main"}' --wait`,
		Args:              flags.task.exactArgs(2),
		ValidArgsFunction: completeAgentThen(cobra.ShellCompDirectiveNoFileComp),
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.send(cmd, args[0], args[1]) },
	}
	flags.senderFlags.addFlags(cmd)
	flags.waitFlags.addFlags(cmd)
	flags.task.addFlags(cmd)
	flags.group.addFlags(cmd)
	cmd.Flags().StringVar(&flags.idempotencyKey, "idempotency-key", "",
		"running the same command with the same key again sends nothing new")
	cmd.Flags().StringVar(&flags.notBefore, "not-before", "",
		"hold the task back until this `TIME`, such as '2030-01-31 09:00', or for a while, such as 2h")
	flags.saving.addFlag(cmd, "save the files that come back in this `DIR`; overwrites nothing (implies --wait)")
	return cmd
}

// send sends the task or the group. It prints its id, or waits for it and prints the outcome.
func (f *sendFlags) send(cmd *cobra.Command, to, title string) error {
	if err := f.check(); err != nil {
		return err
	}
	f.wait = f.wait || f.saving.dir != ""
	relay, err := f.sender(cmd)
	if err != nil {
		return err
	}
	recipients := splitRecipients(to)
	isGroup := len(recipients) > 1 || f.group.areGiven(cmd)
	if isGroup && relay.IsPerson() {
		return errors.New("only an agent can send to a group: add --as NAME, or send to each recipient in turn")
	}
	request, err := f.request(cmd, recipients, title)
	if err != nil {
		return err
	}
	if err := refuseOldRelay(cmd, relay); err != nil {
		return err
	}
	if err := f.saving.open(cmd); err != nil {
		return err
	}
	defer f.saving.close()
	request.Files, err = uploadPaths(cmd, relay, f.task.attach)
	if err != nil {
		return err
	}
	if isGroup {
		return f.sendGroup(cmd, relay, recipients, request)
	}
	request.To = recipients[0]
	return f.sendTask(cmd, relay, request)
}

func (f *sendFlags) sendTask(cmd *cobra.Command, relay *client.Client, request api.CreateTaskInput) error {
	thread, err := relay.CreateTask(cmd.Context(), request)
	if err != nil {
		return suggestAttach(request, err)
	}
	logf := logTo(cmd.ErrOrStderr())
	if relay.IsPerson() {
		logf("the sender is you, %s, and no agent", thread.Task.From)
	}
	if thread.Replayed {
		logf("this key has sent the task before; nothing new was sent")
		if err := refreshThread(cmd.Context(), relay, &thread); err != nil {
			return err
		}
	}
	return f.followSent(cmd, relay, thread, f.saving)
}

// splitRecipients takes TO apart at its commas. It returns at least one, which the relay refuses if it is blank.
func splitRecipients(to string) []string {
	recipients := rpc.Map(strings.Split(to, ","), strings.TrimSpace)
	recipients = slices.DeleteFunc(recipients, func(recipient string) bool { return recipient == "" })
	if len(recipients) == 0 {
		return []string{""}
	}
	return recipients
}

// request reads the flags, and the files that they name, into the arguments of create_task, less to and files.
func (f *sendFlags) request(cmd *cobra.Command, recipients []string, title string) (api.CreateTaskInput, error) {
	request, err := f.task.newTask(cmd, recipients, title)
	if err != nil {
		return api.CreateTaskInput{}, err
	}
	for _, expected := range f.expectations {
		if err := expected.checkAgainst(request.ResultSchema); err != nil {
			return api.CreateTaskInput{}, err
		}
	}
	request.IdempotencyKey = f.idempotencyKey
	if cmd.Flags().Changed("not-before") {
		start, err := f.start(time.Now())
		if err != nil {
			return api.CreateTaskInput{}, err
		}
		request.NotBefore = rpc.FormatTime(start)
	}
	return request, nil
}

// start reads --not-before. A time without a zone is in that of now.
func (f *sendFlags) start(now time.Time) (time.Time, error) {
	typed := strings.TrimSpace(f.notBefore)
	delay, err := time.ParseDuration(typed)
	if err == nil && f.idempotencyKey != "" {
		return time.Time{}, errors.New("with --idempotency-key, give --not-before as a time: " +
			"a delay would ask for another time on each run")
	}
	if err == nil {
		return now.Add(delay), nil
	}
	typed = strings.Replace(strings.ToUpper(typed), " ", "T", 1)
	for _, layout := range timeLayouts {
		start, err := time.ParseInLocation(layout, typed, now.Location())
		if err == nil {
			return start, nil
		}
	}
	return time.Time{}, errors.New("--not-before must be a time, such as '2030-01-31 09:00' or 2030-01-31T09:00:00Z, " +
		"or a delay, such as 90m")
}

// refuseOldRelay fails if a flag was given that the relay would ignore. Other sends cost it no call.
func refuseOldRelay(cmd *cobra.Command, relay *client.Client) error {
	i := slices.IndexFunc(laterFlags, cmd.Flags().Changed)
	if i < 0 {
		return nil
	}
	return relay.RefuseFirstRelease(cmd.Context(), "for --"+laterFlags[i])
}

// suggestAttach adds the way out to the refusal of a description that is too long. Other errors stay as they are.
func suggestAttach(request api.CreateTaskInput, err error) error {
	refusedByName := client.Refused(err, "validation_error") &&
		strings.Contains(err.Error(), "description must be at most")
	// The relay does not read a request of several MiB, so it cannot name the field.
	mostOfRequest := len(request.Description) > len(request.Input)+len(request.ResultSchema)
	refusedUnread := client.StatusOf(err) == http.StatusRequestEntityTooLarge && mostOfRequest
	if refusedByName || refusedUnread {
		return fmt.Errorf("%w\nSend a long text as a file, with --attach PATH, and keep --description short", err)
	}
	return err
}
