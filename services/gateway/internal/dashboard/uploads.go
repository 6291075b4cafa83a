package dashboard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"mime/multipart"
	"net/url"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
)

// A form's files are passed on while they arrive, and their ids join the form. The rest of the dashboard so sees the
// same form as when uploads.js has uploaded them beforehand.

const (
	// filesField has the ids of the files that a form sends.
	filesField = "files"
	// uploadField is where she chooses files.
	uploadField = "upload"

	// maxFormFiles is as many as one step takes.
	maxFormFiles = 50
	// maxSkippedBytes is how much of refused files is read past, to save the text that follows them.
	maxSkippedBytes = 1 << 30
	// bytesPerPart is what a part counts beside its name and text, which bounds the number of empty ones.
	bytesPerPart = 16
	// maxNamedFailures is how many failed uploads a refusal names.
	maxNamedFailures = 3
)

var (
	errFormTooLarge = fault.TooLarge.New("too_large",
		"The form's text is over the limit of %s. Nothing was sent.", maxFormBytes)
	errFarTooLarge = fault.TooLarge.New("too_large",
		"The form's files are far more than the relay can take. Nothing was sent. Go back, and choose others.")
	errTooManyFiles = fault.Invalid.New("too_many_files", "A form takes at most %d files.", maxFormFiles)
)

// failedUpload is a file that came with the form, and was not stored.
type failedUpload struct {
	name    string
	refusal *fault.Error
}

// partsReader reads a form that is sent as multipart/form-data.
type partsReader struct {
	visit        *visit
	fields       url.Values
	textBytes    int64
	skippedBytes int64
}

// readFormWithFiles keeps the form although some of its files fail. Those are noted in failedUploads.
func (v *visit) readFormWithFiles(boundary string) error {
	// A stranger gets neither memory nor a transfer's time.
	person, err := v.payerOfLargeForm()
	if err != nil {
		return err
	}
	reader := partsReader{visit: v, fields: url.Values{}}
	body := &io.LimitedReader{R: v.r.Body}
	parts := multipart.NewReader(body, boundary)
	for {
		// Package multipart would hold up to 10 MiB of a part's headers.
		body.N = room.SmallBodyBytes
		part, err := parts.NextRawPart()
		if body.N == 0 {
			return errFormCutShort
		}
		body.N = math.MaxInt64

		// A body that is cut off between two parts gives an error that wraps io.EOF.
		if err == io.EOF {
			break
		}
		if err != nil {
			return errFormCutShort
		}
		if err := reader.read(person, part); err != nil {
			return err
		}
	}
	v.submitted = form{reader.fields}
	return nil
}

func (p *partsReader) read(person *principal.Principal, part *multipart.Part) error {
	p.textBytes += int64(bytesPerPart + len(part.FormName()) + len(part.FileName()))
	if p.textBytes > int64(maxFormBytes) {
		return errFormTooLarge
	}
	if p.textBytes > room.SmallBodyBytes {
		if err := p.takeRoom(person); err != nil {
			return err
		}
	}
	if part.FormName() == uploadField && part.FileName() != "" {
		return p.readFile(person, part)
	}
	return p.readField(person, part)
}

// readField takes room once the form's text is no longer small.
func (p *partsReader) readField(person *principal.Principal, part *multipart.Part) error {
	var text strings.Builder
	if err := p.copyUpTo(&text, part, room.SmallBodyBytes); err != nil {
		return err
	}
	if p.textBytes > room.SmallBodyBytes {
		if err := p.takeRoom(person); err != nil {
			return err
		}
		if err := p.copyUpTo(&text, part, int64(maxFormBytes)); err != nil {
			return err
		}
	}
	if p.textBytes > int64(maxFormBytes) {
		return errFormTooLarge
	}
	p.fields.Add(part.FormName(), text.String())
	return nil
}

// copyUpTo copies a field until it ends, or the form's text has passed limit.
func (p *partsReader) copyUpTo(text io.Writer, part io.Reader, limit int64) error {
	copied, err := io.Copy(text, io.LimitReader(part, limit+1-p.textBytes))
	p.textBytes += copied
	if err != nil {
		return errFormCutShort
	}
	return nil
}

func (p *partsReader) takeRoom(person *principal.Principal) error {
	ctx := principal.With(p.visit.r.Context(), person)
	if err := room.ForHeldText(ctx, int64(maxFormBytes)); err != nil {
		return fmt.Errorf("make room for the form: %w", err)
	}
	return nil
}

// readFile stores one file, or notes why it could not and reads past it.
func (p *partsReader) readFile(person *principal.Principal, part *multipart.Part) error {
	v := p.visit
	name := strings.ToValidUTF8(part.FileName(), "\uFFFD")
	err := p.store(name, part)
	if err == nil {
		return nil
	}
	// These hold for the whole form.
	if fault.Is(err, "unauthorized") || fault.Is(err, caller.OtherWorkspace) {
		return err
	}
	refusal := fault.Public(v.r.Context(), v.desk.Relay.Log, "upload a form's file", err)
	v.failedUploads = append(v.failedUploads, failedUpload{name: name, refusal: refusal})
	return p.skip(person, part)
}

// skip reads past the rest of a refused file.
func (p *partsReader) skip(person *principal.Principal, rest io.Reader) error {
	// Without a transfer's place it has only the time that the request has left.
	paced, giveBack, err := room.ForUpload(principal.With(p.visit.r.Context(), person), rest)
	if err == nil {
		defer giveBack()
		rest = paced
	}
	skipped, err := io.CopyN(io.Discard, rest, maxSkippedBytes-p.skippedBytes)
	p.skippedBytes += skipped
	switch {
	case err == nil:
		return errFarTooLarge
	case errors.Is(err, io.EOF):
		return nil
	}
	return errFormCutShort
}

// store checks the session for each file, since the one before it can have taken long.
func (p *partsReader) store(name string, content io.Reader) error {
	v := p.visit
	if len(p.fields[filesField])+len(v.failedUploads) >= maxFormFiles {
		return errTooManyFiles
	}
	person, err := v.payerOfLargeForm()
	if err != nil {
		return err
	}
	if err := caller.CheckWorkspace(person, v.workspaceID); err != nil {
		return fmt.Errorf("check the workspace: %w", err)
	}
	ctx := principal.With(v.r.Context(), person)
	call := v.newCall()
	call.Reidentify = func(context.Context) (*principal.Principal, error) { return v.payerOfLargeForm() }
	file, err := call.Upload(ctx, operation.Upload{Name: name, Size: -1, Body: content})
	if err != nil {
		return fmt.Errorf("upload a file: %w", err)
	}
	v.knowFiles(file)
	p.fields.Add(filesField, file.ID)
	return nil
}

// uploadRefusal refuses a form that has lost a file, since she did not mean to send it without. It is nil otherwise.
func (v *visit) uploadRefusal() error {
	if len(v.failedUploads) == 0 {
		return nil
	}
	var sentences []string
	for _, failed := range firstOf(v.failedUploads, maxNamedFailures) {
		name := quoted(input.Cut(failed.name, maxQuotedLength))
		sentences = append(sentences, name+" was not uploaded.", v.submitted.word(failed.refusal))
	}
	if more := len(v.failedUploads) - maxNamedFailures; more > 0 {
		sentences = append(sentences, counted(more, "more file")+" failed too.")
	}
	sentences = append(sentences, "The form was not sent.")
	return v.failedUploads[0].refusal.Kind.New("upload_failed", "%s", strings.Join(sentences, " "))
}
