package worker

import (
	"context"
	"net/http"
	"slices"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/attachment"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

// product is what one try has made.
type product struct {
	output string
	// fileIDs is the files that the program has left, which the relay now has.
	fileIDs []string
	// fileProblem says why those files could not be sent. Another try may mend that.
	fileProblem string
}

// tryOnce fetches the task's files, runs the program, and uploads what it leaves. Each try starts from fresh folders.
// If the program has left a question, it returns that as a public.AskError, however the program has ended.
func (w *Worker) tryOnce(
	ctx context.Context, job heldJob, given programInput, uploader *attachment.Uploader,
) (product, error) {
	folder, err := newRunFolder(given.Task.ResultSchema)
	if err != nil {
		return product{}, err
	}
	folder.guard, err = startGuard(folder.path("."))
	if err != nil {
		w.Logf("task %s: its program would outlive a killed worker: %v", given.Task.ID, err)
	}
	defer func() {
		if err := folder.remove(); err != nil {
			w.Logf("task %s: its folder is left behind: %v", given.Task.ID, err)
		}
	}()
	given.InputDir = folder.path(inputName)
	given.OutputDir = folder.path(outputName)

	given.InputFiles, err = w.saveInput(ctx, job, given.Thread, given.InputDir)
	if ctx.Err() != nil {
		return product{}, context.Cause(ctx)
	}
	if err != nil {
		// Tasks are taken oldest first, so one whose files do not fit here would hold up all the others for good.
		return product{}, &crashError{status: "The worker could not fetch the task's files.", cause: err.Error()}
	}
	stopForwarding := w.forwardProgress(ctx, given.Task.ID, folder, job.Report)
	output, err := w.Program.run(ctx, given, folder)
	stopForwarding()
	question := folder.readMail(questionName)
	if len(question) > 0 && ctx.Err() == nil {
		return product{}, &public.AskError{Question: string(question)}
	}
	if err != nil {
		return product{}, err
	}

	fileIDs, err := w.uploadOutput(ctx, job, given.Task.ID, folder, uploader)
	switch {
	case ctx.Err() != nil:
		return product{}, context.Cause(ctx)
	case client.StatusOf(err) == http.StatusUnauthorized:
		return product{}, err
	case err != nil:
		return product{output: output, fileProblem: err.Error()}, nil
	}
	return product{output: output, fileIDs: fileIDs}, nil
}

// saveInput saves the files of the task and of its messages in dir.
func (w *Worker) saveInput(
	ctx context.Context, job heldJob, thread client.Thread, dir string,
) ([]attachment.Saved, error) {
	folder, err := attachment.OpenFolder(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	var all []attachment.Saved
	for _, file := range slices.Concat(thread.Task.Files, thread.MessageFiles()) {
		var saved attachment.Saved
		err := job.Retry(ctx, func() (err error) {
			saved, err = folder.Save(ctx, w.Relay, file, nil)
			return err
		})
		if err != nil {
			return nil, err
		}
		all = append(all, saved)
	}
	return all, nil
}

// uploadOutput uploads the files that the program has left, and returns their ids.
func (w *Worker) uploadOutput(
	ctx context.Context, job heldJob, taskID string, folder runFolder, uploader *attachment.Uploader,
) (fileIDs []string, err error) {
	logSkipped := func(why error) { w.Logf("task %s: not attached: %v", taskID, why) }
	batch, err := folder.openOutput(logSkipped)
	if err != nil {
		return nil, err
	}
	defer batch.Close()
	err = job.Retry(ctx, func() (err error) {
		fileIDs, err = uploader.Upload(ctx, batch)
		return err
	})
	return fileIDs, err
}
