package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

// sendFlags is the flags of replyslip send.
type sendFlags struct {
	senderFlags
	waitFlags
	// Each of these is the text itself, @FILE, or - for stdin.
	description, schema, input      string
	offer, template, idempotencyKey string
	deadline                        time.Duration
	attach, expectFiles             []string
	saving                          saveFlag
}

func sendCommand() *cobra.Command {
	var flags sendFlags
	cmd := &cobra.Command{
		Use:   "send TO TITLE",
		Short: "Send a task, and print its id or, with --wait, its answer",
		Long: "Send a task, and print its id or, with --wait, its answer.\n" +
			"TO is an agent, pool:NAME, person:NAME, person:* for any member, or @handle/name.\n" +
			"It sends as the agent that you name, else as the maker of " + tokenVariable + ", " +
			"else as this machine's agent.\nOn a machine with no agent it sends as you, and says so.\n" +
			"With --wait: " + exitStatusHelp,
		Example: "  replyslip send Coder 'Name three risks in this plan' --description @plan.md --wait\n" +
			"  git diff | replyslip send Reviewer 'Review this' --description - --schema @verdict.json --wait\n" +
			"  replyslip send Coder 'Fix this crash' --attach crash.log --expect-files '*.diff' --wait --save out\n" +
			`  replyslip send 'person:*' 'Deploy now?' --schema '{"type":"boolean"}' --wait` + "\n" +
			`  replyslip send pool:testers 'Run the tests' --template test-run --input '{"branch":"main"}' --wait`,
		Args:              flags.checkArgs,
		ValidArgsFunction: completeAgentThen(cobra.ShellCompDirectiveNoFileComp),
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.send(cmd, args[0], args[1]) },
	}
	flags.senderFlags.addFlags(cmd)
	flags.waitFlags.addFlags(cmd)
	cmd.Flags().StringVar(&flags.description, "description", "",
		"the work in full: text, @FILE, or - for stdin (default: the title)")
	cmd.Flags().StringVar(&flags.schema, "schema", `{"type":"string"}`,
		"the answer's JSON Schema: JSON, @FILE, or - for stdin")
	cmd.Flags().StringVar(&flags.offer, "offer", "",
		"for a shared agent, @handle/name: its offer, which decides the schema")
	cmd.Flags().StringVar(&flags.template, "template", "", "the saved template that decides the schemas")
	cmd.Flags().StringVar(&flags.input, "input", "", "data for the recipient: JSON, @FILE, or - for stdin")
	cmd.Flags().DurationVar(&flags.deadline, "deadline", 0,
		"fail the task if it is not closed within this, such as 30m")
	cmd.Flags().StringVar(&flags.idempotencyKey, "idempotency-key", "",
		"running the same command with the same key again sends nothing new")
	cmd.Flags().StringArrayVar(&flags.attach, "attach", nil, "send the file at this `PATH` with the task (repeatable)")
	cmd.Flags().StringArrayVar(&flags.expectFiles, "expect-files", nil,
		"accept only an answer with a file that matches this `PATTERN`, such as '*.diff' (repeatable)")
	flags.saving.addFlag(cmd, "save the files that come back in this `DIR`; overwrites nothing (implies --wait)")
	cmd.MarkFlagsMutuallyExclusive("offer", "template", "schema")
	return cmd
}

// send sends the task. It prints the task's id, or waits for it and prints the outcome.
func (f *sendFlags) send(cmd *cobra.Command, to, title string) error {
	relay, err := f.sender(cmd)
	if err != nil {
		return err
	}
	request, err := f.request(cmd, to, title)
	if err != nil {
		return err
	}
	if err := f.saving.open(cmd); err != nil {
		return err
	}
	defer f.saving.close()
	request.Files, err = uploadPaths(cmd, relay, f.attach)
	if err != nil {
		return err
	}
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
	if !f.waits() && f.saving.dir == "" {
		return f.printSent(cmd.OutOrStdout(), thread)
	}

	logf("sent task %s; waiting for %s", thread.Task.ID, thread.Task.To)
	thread, err = f.awaitSendersTurn(cmd, relay, thread)
	if err != nil {
		return err
	}
	return f.report(cmd, relay, thread)
}

// report prints the outcome of a task that was waited for. It saves the files that came back, or says how to.
func (f *sendFlags) report(cmd *cobra.Command, relay *client.Client, thread client.Thread) (err error) {
	files := filesForSender(thread)
	saved, saveErr := f.saving.save(cmd, relay, files)
	if f.json {
		err = printJSON(cmd.OutOrStdout(), savedThread{thread, saved})
	} else {
		err = reportToSender(cmd, thread, relay)
	}
	if len(saved) < len(files) {
		logf := logTo(cmd.ErrOrStderr())
		for _, file := range files[len(saved):] {
			logf("a file came back: %s (%s)", file.Name, attachment.Size(file.Size))
		}
		logf("save with: replyslip show %s --save DIR %s", thread.Task.ID, flagsOfSender(thread.Task, relay))
	}
	return cmp.Or(err, saveErr, exitStatusOf(thread))
}

// filesForSender returns the files of the result, and then those of the messages that the sender did not write.
func filesForSender(thread client.Thread) []api.File {
	files := slices.Clone(thread.Task.ResultFiles)
	for _, message := range thread.Messages {
		if message.From != thread.Task.From {
			files = append(files, message.Files...)
		}
	}
	return files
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

// checkArgs names the likely cause of a spare argument: the shell has expanded a pattern after a flag.
func (f *sendFlags) checkArgs(cmd *cobra.Command, args []string) error {
	err := cobra.ExactArgs(2)(cmd, args)
	switch {
	case len(args) <= 2:
		return err
	case len(f.attach) > 0:
		return fmt.Errorf("%w; give each file its own --attach, and quote the title and any pattern to expect", err)
	case len(f.expectFiles) > 0:
		return fmt.Errorf("%w; quote the title and each pattern, as in --expect-files '*.diff'", err)
	}
	return err
}

// request reads the flags, and the files that they name, into the arguments of create_task.
func (f *sendFlags) request(cmd *cobra.Command, to, title string) (_ api.CreateTaskInput, err error) {
	if f.stdinReaders() > 1 {
		return api.CreateTaskInput{}, errors.New("only one of --description, --schema and --input can read stdin; " +
			"give the others as @FILE")
	}
	isBlank := func(pattern string) bool { return strings.TrimSpace(pattern) == "" }
	if slices.ContainsFunc(f.expectFiles, isBlank) {
		return api.CreateTaskInput{}, errors.New("--expect-files needs a pattern, such as '*.diff'")
	}
	request := api.CreateTaskInput{
		To:             to,
		Title:          title,
		Description:    title,
		Offer:          f.offer,
		Template:       f.template,
		ExpectFiles:    f.expectFiles,
		IdempotencyKey: f.idempotencyKey,
	}
	if f.description != "" {
		request.Description, err = readArgument(cmd, f.description)
		if err != nil {
			return api.CreateTaskInput{}, err
		}
	}
	schema, err := readJSONArgument(cmd, "--schema", f.schema)
	if err != nil {
		return api.CreateTaskInput{}, err
	}
	// A template supplies the schema, and so does the offer of a shared agent.
	isShared := strings.HasPrefix(strings.TrimSpace(to), "@")
	if f.template == "" && !isShared {
		request.ResultSchema = schema
	}
	if cmd.Flags().Changed("input") {
		request.Input, err = readJSONArgument(cmd, "--input", f.input)
		if err != nil {
			return api.CreateTaskInput{}, err
		}
	}
	if cmd.Flags().Changed("deadline") {
		seconds := int(math.Ceil(f.deadline.Seconds()))
		request.DeadlineSeconds = &seconds
	}
	return request, nil
}

// stdinReaders counts the flags that want to read stdin.
func (f *sendFlags) stdinReaders() int {
	count := 0
	for _, source := range []string{f.description, f.schema, f.input} {
		if source == "-" {
			count++
		}
	}
	return count
}

// printSent prints the id of a task that nobody waits for, or with --json all of it.
func (f *sendFlags) printSent(out io.Writer, thread client.Thread) error {
	if f.json {
		return printJSON(out, thread)
	}
	return printText(out, screen.Line(thread.Task.ID)+"\n")
}

// reportToSender prints a task's result on stdout. For a task with none, it logs why, and what to run next.
func reportToSender(cmd *cobra.Command, thread client.Thread, relay *client.Client) error {
	logf := logTo(cmd.ErrOrStderr())
	task := thread.Task
	// Waiting has marked the messages read, so nothing else would show them.
	for _, message := range thread.Messages {
		if message.From != task.From {
			logf("%s writes: %s", message.From, message.Body)
		}
	}
	asSender := flagsOfSender(task, relay)
	switch task.Status {
	case client.Done:
		return printResult(cmd.OutOrStdout(), task.Result)
	case client.Failed:
		logf("the task failed (%s): %s", task.FailCode, task.FailReason)
	case client.NeedsInfo:
		logf("%s asks: %s", task.To, task.Question)
		logf("reply with: replyslip answer %s '...' --wait %s", task.ID, asSender)
	default:
		logf("no answer yet (%s)", cmp.Or(describeProgress(thread.Progress), task.Status))
		logf("to go on waiting: replyslip show %s --wait %s", task.ID, asSender)
	}
	return nil
}

// flagsOfSender returns the flags with which another command acts as the task's sender.
func flagsOfSender(task client.Task, relay *client.Client) string {
	if relay.IsPerson() {
		return "--url " + relay.Origin
	}
	return "--as " + task.From + " --url " + relay.Origin
}
