package pushtargets

import (
	"errors"
	"regexp"
	"strings"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/urlguard"
)

const (
	maxURLLength    = 2048
	maxSecretLength = 4096
	maxSchemeLength = 64
)

var (
	// idPattern leaves out what would split the path of a route.
	idPattern     = regexp.MustCompile(`^[!-.0-~]{0,128}$`)
	schemePattern = regexp.MustCompile(`^[A-Za-z0-9._+-]*$`)
	// headerPattern is what can stand in a header without changing its meaning.
	headerPattern = regexp.MustCompile(`^[ -~]*$`)
)

// request is what the requests to check and to seal have in common.
type request interface {
	GetSettingId() string
	GetTarget() *authv1.PushTarget
	GetGuest() bool
}

// check returns the target as it is stored. Its refusals name the fields as A2A does, and repeat no value.
func (s *Server) check(req request) (*authv1.PushTarget, error) {
	var check input.Check
	if !idPattern.MatchString(strings.TrimSpace(req.GetSettingId())) {
		check.Add("id", "must be at most 128 characters of printable ASCII, with no space or slash")
	}
	given := req.GetTarget()
	target := &authv1.PushTarget{
		Url:         s.checkURL(&check, given.GetUrl(), req.GetGuest()),
		Token:       checkSecret(&check, "token", given.GetToken()),
		Scheme:      check.Optional("authentication.scheme", strings.TrimSpace(given.GetScheme()), maxSchemeLength),
		Credentials: checkSecret(&check, "authentication.credentials", given.GetCredentials()),
		ContextId:   given.GetContextId(),
	}
	lacksScheme := target.GetScheme() == "" && target.GetCredentials() != ""
	if lacksScheme || !schemePattern.MatchString(target.GetScheme()) {
		check.Add("authentication.scheme", "must be one word, such as Bearer")
	}
	if err := check.Err(); err != nil {
		return nil, err
	}
	return target, nil
}

func (s *Server) checkURL(check *input.Check, text string, guest bool) string {
	guard := s.Guard
	if guest {
		guard = urlguard.Guard{}
	}
	parsed, err := guard.Parse(check.Optional("url", text, maxURLLength))
	switch {
	case err == nil:
		return parsed.String()
	case errors.Is(err, urlguard.ErrPrivate) && guest:
		check.Add("url", "%v, which a guest's push never reaches", err)
	case errors.Is(err, urlguard.ErrPrivate):
		check.Add("url", "%v, which the operator has not listed in REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS", err)
	default:
		check.Add("url", "%v", err)
	}
	return ""
}

func checkSecret(check *input.Check, path, text string) string {
	secret := strings.TrimSpace(text)
	if !headerPattern.MatchString(secret) {
		check.Add(path, "must be one line of printable ASCII")
	}
	return check.Optional(path, secret, maxSecretLength)
}
