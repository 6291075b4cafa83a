package operation

import (
	"regexp"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/rpc"
)

var (
	// oneSentence matches up to a mark that a space follows, so that it passes over a name such as details.more.
	oneSentence = regexp.MustCompile(`(?s).+?([.?] |$)`)
	// toolClause matches the end of a sentence, from where it turns to the tool that a model should call.
	toolClause *regexp.Regexp
	// toolSentence matches a sentence that says nothing else.
	toolSentence *regexp.Regexp
)

// The two are made from the list of operations, some of which use them. Go refuses that cycle among declarations.
func init() {
	anyTool := "(" + strings.Join(rpc.Map(Tools(), toolName), "|") + `)\b`
	toolClause = regexp.MustCompile(`((,? and|,? or|:) call| with) ` + anyTool + `.*`)
	toolSentence = regexp.MustCompile(`\b[Cc]all ` + anyTool)
}

func toolName(op *Operation) string { return op.Tool.Name }

// WithoutToolAdvice words a refusal's message for a reader who has no tools. It is empty if there is only such advice.
func WithoutToolAdvice(message string) string {
	var kept []string
	for _, sentence := range oneSentence.FindAllString(message, -1) {
		sentence = toolClause.ReplaceAllString(sentence, ". ")
		if !toolSentence.MatchString(sentence) {
			kept = append(kept, sentence)
		}
	}
	return strings.TrimSpace(strings.Join(kept, ""))
}
