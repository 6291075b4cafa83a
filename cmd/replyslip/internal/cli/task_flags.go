package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/pkg/exactjson"
	"github.com/replyslip-go/replyslip/pkg/ids"
)

const defaultSchema = `{"type":"string"}`

var priorities = []string{"low", "normal", "high", "urgent"}

// taskFlags is the flags that describe a task, for send and for a schedule.
type taskFlags struct {
	// Each of these is the text itself, @FILE, or - for stdin.
	description, schema, input string
	offer, template            string
	priority, follows          string
	deadline, retryDelay       time.Duration
	maxAttempts                int
	attach, expectFiles        []string
}

func (f *taskFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.description, "description", "",
		"the work in full: text, @FILE, or - for stdin (default: the title)")
	cmd.Flags().StringVar(&f.schema, "schema", defaultSchema, "the answer's JSON Schema: JSON, @FILE, or - for stdin")
	cmd.Flags().StringVar(&f.offer, "offer", "",
		"for a shared agent, @handle/name: its offer, which decides the schema")
	cmd.Flags().StringVar(&f.template, "template", "", "the saved template that decides the schemas")
	cmd.Flags().StringVar(&f.input, "input", "", "data for the recipient: JSON, @FILE, or - for stdin")
	cmd.Flags().DurationVar(&f.deadline, "deadline", 0, "fail the task if it is not closed within this, such as 30m")
	cmd.Flags().StringArrayVar(&f.attach, "attach", nil, "send the file at this `PATH` with the task (repeatable)")
	cmd.Flags().StringArrayVar(&f.expectFiles, "expect-files", nil,
		"accept only an answer with a file that matches this `PATTERN`, such as '*.diff' (repeatable)")
	cmd.Flags().IntVar(&f.maxAttempts, "max-attempts", 0,
		"reopen the task after a retryable failure, for up to this many attempts (1 to 10)")
	cmd.Flags().DurationVar(&f.retryDelay, "retry-delay", 0,
		"with --max-attempts: the rest before the second attempt, such as 30s; it then doubles")
	cmd.Flags().StringVar(&f.priority, "priority", "",
		"which tasks are taken first: "+strings.Join(priorities, ", ")+" (default normal)")
	cmd.Flags().StringVar(&f.follows, "follows", "",
		"the `ID` of an earlier task of yours, whose request and result the recipient may then read")
	cmd.MarkFlagsMutuallyExclusive("template", "schema")
	completeFlag(cmd, "priority", oneOf(priorities...))
}

// exactArgs is cobra.ExactArgs that names the likely cause of a spare argument: the shell has expanded a pattern.
func (f *taskFlags) exactArgs(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		err := cobra.ExactArgs(count)(cmd, args)
		switch {
		case len(args) <= count:
			return err
		case len(f.attach) > 0:
			return fmt.Errorf("%w; give each file its own --attach, and quote the title and any pattern to expect", err)
		case len(f.expectFiles) > 0:
			return fmt.Errorf("%w; quote the title and each pattern, as in --expect-files '*.diff'", err)
		}
		return err
	}
}

// newTask returns the arguments of a task for these recipients, less the recipients and the files to attach.
func (f *taskFlags) newTask(cmd *cobra.Command, recipients []string, title string) (api.CreateTaskInput, error) {
	task := api.CreateTaskInput{Title: title, Description: title}
	if err := f.apply(cmd, &task, recipients); err != nil {
		return api.CreateTaskInput{}, err
	}
	return task, nil
}

// apply changes those arguments of a task whose flags were given. It leaves the files to attach to its caller.
func (f *taskFlags) apply(cmd *cobra.Command, task *api.CreateTaskInput, recipients []string) (err error) {
	if f.stdinReaders() > 1 {
		return errors.New("only one of --description, --schema and --input can read stdin; give the others as @FILE")
	}
	isBlank := func(pattern string) bool { return strings.TrimSpace(pattern) == "" }
	if slices.ContainsFunc(f.expectFiles, isBlank) {
		return errors.New("--expect-files needs a pattern, such as '*.diff'")
	}
	if f.expectFiles != nil {
		task.ExpectFiles = f.expectFiles
	}
	if f.description != "" {
		task.Description, err = readArgument(cmd, f.description)
		if err != nil {
			return err
		}
	}
	if cmd.Flags().Changed("input") {
		task.Input, err = readJSONArgument(cmd, "--input", f.input)
		if err != nil {
			return err
		}
	}
	if cmd.Flags().Changed("deadline") {
		task.DeadlineSeconds = wholeSeconds(f.deadline)
	}
	if err := f.applySchema(cmd, task, recipients); err != nil {
		return err
	}
	return f.applyJob(cmd, task)
}

// applySchema sets what decides the answer's shape: a schema or a template, and for a shared agent its offer.
func (f *taskFlags) applySchema(cmd *cobra.Command, task *api.CreateTaskInput, recipients []string) error {
	isOwn := func(to string) bool { return !isShared(to) }
	hasOwn := slices.ContainsFunc(recipients, isOwn)
	isMixed := hasOwn && slices.ContainsFunc(recipients, isShared)
	schemaIsGiven := cmd.Flags().Changed("schema")
	if f.offer != "" && (schemaIsGiven || f.template != "") && !isMixed {
		return errors.New("--offer decides the schema, so it cannot go with --schema or --template")
	}
	schema, err := readJSONArgument(cmd, "--schema", f.schema)
	if err != nil {
		return err
	}

	if f.offer != "" {
		task.Offer = f.offer
	}
	if schemaIsGiven || f.template != "" {
		task.Template = f.template
	}
	switch {
	case task.Template != "" || !hasOwn:
		task.ResultSchema = nil
	case schemaIsGiven || task.ResultSchema == nil:
		task.ResultSchema = schema
	}
	return nil
}

// applyJob sets the retries, the priority and the task that this one follows.
func (f *taskFlags) applyJob(cmd *cobra.Command, task *api.CreateTaskInput) error {
	// The relay would take a zero for a flag that was left out.
	if cmd.Flags().Changed("max-attempts") {
		if f.maxAttempts < 1 {
			return errors.New("--max-attempts must be at least 1")
		}
		task.MaxAttempts = &f.maxAttempts
	}
	if cmd.Flags().Changed("retry-delay") {
		if f.retryDelay <= 0 {
			return errors.New("--retry-delay must be above zero, such as 1s")
		}
		task.RetryDelaySeconds = wholeSeconds(f.retryDelay)
	}
	if cmd.Flags().Changed("priority") {
		task.Priority = strings.ToLower(strings.TrimSpace(f.priority))
		if !slices.Contains(priorities, task.Priority) {
			return fmt.Errorf("--priority must be one of: %s", strings.Join(priorities, ", "))
		}
	}
	if cmd.Flags().Changed("follows") {
		id, ok := ids.Parse(f.follows)
		if !ok {
			return fmt.Errorf("--follows: %q is not a task's id; replyslip tasks lists them", f.follows)
		}
		task.Follows = id
	}
	return nil
}

// stdinReaders counts the flags that want to read stdin.
func (f *taskFlags) stdinReaders() int {
	count := 0
	for _, source := range []string{f.description, f.schema, f.input} {
		if source == "-" {
			count++
		}
	}
	return count
}

// isShared reports whether an address is that of another workspace's agent.
func isShared(to string) bool { return strings.HasPrefix(strings.TrimSpace(to), "@") }

// wholeSeconds rounds up, so that a short time does not become none.
func wholeSeconds(duration time.Duration) *int { return new(int(math.Ceil(duration.Seconds()))) }

// recast puts a task's arguments into another input that takes them under the same names.
func recast[Input any](task api.CreateTaskInput) (Input, error) {
	var input Input
	text, err := exactjson.Marshal(task)
	if err != nil {
		return input, fmt.Errorf("encode the task: %w", err)
	}
	if err := json.Unmarshal(text, &input); err != nil {
		return input, fmt.Errorf("copy the task: %w", err)
	}
	return input, nil
}
