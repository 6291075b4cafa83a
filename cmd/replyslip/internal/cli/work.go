package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/worker"
)

// maxConcurrency bounds the programs, and the output of theirs, that one worker holds at once.
const maxConcurrency = 64

// workFlags is the flags of replyslip work.
type workFlags struct {
	identity
	client               string
	tries, concurrency   int
	timeout, lease       time.Duration
	once, raw, keepGoing bool
}

func workCommand() *cobra.Command { return workCommandFor(&workFlags{}) }

// workCommandFor returns the command that parses its flags into flags.
func workCommandFor(flags *workFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "work {-- COMMAND [ARGUMENT...] | --client CLIENT [-- FLAG...]}",
		Short: "Answer an agent's tasks with any program",
		Long: "Answer an agent's tasks with any program. " +
			"It runs once per task, which it reads as JSON on stdin, and what it\n" +
			"prints is the answer. A refused answer gets another try, with the errors. " +
			"A crash or timeout fails the attempt.\n" +
			"The answer may stand in prose, after a think block, " +
			"or in the JSON of claude -p, codex exec or opencode run.\n" +
			"The task's files are in REPLYSLIP_INPUT_DIR, " +
			"and those that it leaves in REPLYSLIP_OUTPUT_DIR go with the answer.\n" +
			"The program can call replyslip ask and replyslip progress.\n" +
			"It also claims the tasks of the agent's pools. " +
			"The program is stopped if its task is cancelled, expires or goes to another.",
		Example: "  replyslip work --as Reviewer --client claude\n" +
			"  replyslip work --as Shouter -- jq -r '.task.description | ascii_upcase'",
		RunE: flags.work,
	}
	flags.addFlags(cmd)
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().IntVar(&flags.tries, "tries", 3, "how often the program may answer one task")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", 10*time.Minute, "the longest that one try may take")
	cmd.Flags().DurationVar(&flags.lease, "lease", 2*time.Minute,
		"how soon another worker can have a task if this one dies")
	cmd.Flags().IntVar(&flags.concurrency, "concurrency", 1, "how many tasks to work on at once")
	cmd.Flags().BoolVar(&flags.keepGoing, "keep-going", false,
		"run unattended: put a task off at exit status 75, back off after crashes, finish jobs at a first signal")
	cmd.Flags().BoolVar(&flags.once, "once", false, "answer the tasks that are open now, then exit")
	cmd.Flags().BoolVar(&flags.raw, "raw", false, "take the whole output as the answer, and look for none inside it")
	flags.addClientFlag(cmd)
	return cmd
}

// check refuses flags that are out of range, and a program that does not exist. It asks no relay.
func (f *workFlags) check(argv []string) error {
	if f.concurrency < 1 || f.concurrency > maxConcurrency {
		return fmt.Errorf("--concurrency must be from 1 to %d", maxConcurrency)
	}
	if f.tries < 1 || f.timeout <= 0 {
		return errors.New("--tries and --timeout must be above zero")
	}
	if f.lease < 3*time.Second || f.lease > 24*time.Hour {
		return errors.New("--lease must be from 3s to 24h")
	}
	_, _, err := f.program(argv)
	return err
}

// work answers the agent's tasks with the program argv.
func (f *workFlags) work(cmd *cobra.Command, argv []string) error {
	if err := f.check(argv); err != nil {
		return err
	}
	argv, headlessClient, err := f.program(argv)
	if err != nil {
		return err
	}
	agent, relay, err := f.asAgent()
	if err != nil {
		return err
	}
	lock, err := lockWorker(agent)
	if err != nil {
		return err
	}
	defer lock.release()
	working := &worker.Worker{
		Relay: relay,
		Program: worker.Program{
			Argv:      argv,
			Client:    headlessClient,
			Env:       []string{home.AgentVariable + "=" + agent.Name},
			Timeout:   f.timeout,
			Stderr:    cmd.ErrOrStderr(),
			Raw:       f.raw,
			KeepGoing: f.keepGoing,
		},
		Tries: f.tries,
		Logf:  logTo(cmd.ErrOrStderr()),
	}
	working.Logf("answering the tasks of %s with %s", agent.Name, argv[0])
	return f.runLoop(cmd.Context(), working, lock)
}

// runLoop gets the worker its tasks until a signal ends ctx. With --keep-going, its jobs last until a second signal.
func (f *workFlags) runLoop(ctx context.Context, working *worker.Worker, lock *workerLock) error {
	relay, err := working.Relay.Public()
	if err != nil {
		return err
	}
	loop := &public.Worker{
		Client:      relay,
		Handle:      working.Answer,
		Concurrency: f.concurrency,
		Lease:       f.lease,
		Once:        f.once,
		KeepGoing:   f.keepGoing,
		OnOldRelay:  lock.excludeOthers,
		Logf:        working.Logf,
	}
	if !f.keepGoing {
		return loop.Run(ctx)
	}
	loop.Finish = ctx.Done()
	untilHurried, stop := untilSecondSignal(ctx, func() {
		working.Logf("stopping once the running jobs have finished; a second Ctrl-C or SIGTERM stops them too")
	})
	defer stop()
	return loop.Run(untilHurried)
}
