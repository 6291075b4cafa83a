package dashboard

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// maxViolations is how many of a schema's errors a form reports.
const maxViolations = 3

// personalPhrases turns the API's terms into a form's.
var personalPhrases = strings.NewReplacer(
	", or null", ", or blank",
	" and call again", " and try again",
	"Check the id.", "It may have been deleted.",
	"The call ", "The request ",
	"This auth type needs auth.headers.", "Give a value to the header ",
	"This auth type needs", "This authentication needs",
	", and it must not be empty", "",
	"No such unrevoked watcher key. Check the id.", "That watcher's key is revoked. Choose another watcher.",
	"have a person delete", "delete",
	"must be a list of at least one offer's name", "must have at least one ticked",
	"put_file or an upload", "an upload",
	"that claim_task gave you", "of your claim",
	"this call", "this request",
	"use the auth type bearer or basic", "choose a bearer token, or a user name and password",
)

// inputName matches what may be the name of an input within a sentence, such as auth.token.
var inputName = regexp.MustCompile(`\b[a-z]+([._][a-z]+)+\b`)

// refusalDetails is what a refusal may say beside its message.
type refusalDetails struct {
	Issues     []input.Issue    `json:"issues"`
	Violations []view.Violation `json:"validation_errors"`
}

// detailsOf counts the input that a refusal names as its one issue.
func detailsOf(refusal *fault.Error) refusalDetails {
	var details refusalDetails
	_ = json.Unmarshal(refusal.Details, &details) // most refusals have none
	if len(details.Issues) == 0 && refusal.Field != "" {
		details.Issues = []input.Issue{{Path: refusal.Field, Message: refusal.Problem}}
	}
	return details
}

// word words a refusal for the person who has sent this form, which may be empty.
func (f form) word(refusal *fault.Error) string {
	details := detailsOf(refusal)
	var sentences []string
	for _, issue := range details.Issues {
		sentences = append(sentences, f.wordIssue(issue))
	}
	if len(sentences) == 0 {
		sentences = append(sentences, f.withLabels(personalPhrases.Replace(refusal.Message)))
	}
	sentences = []string{operation.WithoutToolAdvice(strings.Join(sentences, " "))}
	for _, violation := range firstOf(details.Violations, maxViolations) {
		sentences = append(sentences, cmp.Or(violation.InstancePath, "It")+" "+violation.Message+".")
	}
	return cmp.Or(strings.TrimSpace(strings.Join(sentences, " ")), "Your workspace cannot do that here.")
}

// wordIssue makes a sentence of what is wrong with one input.
func (f form) wordIssue(issue input.Issue) string {
	problem := strings.TrimSuffix(personalPhrases.Replace(issue.Message), ".")
	return f.subjectFor(issue.Path) + " " + problem + "."
}

// withLabels puts the fields' labels in place of the inputs that a message names.
func (f form) withLabels(message string) string {
	return inputName.ReplaceAllStringFunc(message, func(name string) string {
		if _, isInput := formFields[name]; !isInput {
			return name
		}
		return f.subjectFor(name)
	})
}

// fieldAtFault returns the name of the first field that a refusal is about, if any.
func (f form) fieldAtFault(refusal *fault.Error) string {
	issues := detailsOf(refusal).Issues
	if len(issues) > 0 {
		return f.fieldFor(issues[0].Path).name
	}
	return f.fieldFor(inputsByCode[refusal.Code]).name
}

// firstOf returns at most count items.
func firstOf[Item any](items []Item, count int) []Item { return items[:min(len(items), count)] }
