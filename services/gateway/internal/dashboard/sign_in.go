package dashboard

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// The page's URL says which step it shows, so that a reload keeps it. The address travels in a cookie, because anyone
// can write a URL, and proxies log it.
const (
	stepParameter = "step"
	codeStep      = "code"
	newCodeStep   = "new-code"

	signInCookie        = "replyslip_sign_in"
	signInCookieSeconds = 3600
)

type signInPage struct {
	// Email is set once a code has been asked for.
	Email string
	// Logged says that the code is in the relay's log.
	Logged  bool
	Consent bool
	// Methods is set on the first step.
	Methods operation.SignInMethodsReply
	// Refusal says why a sign-in through the provider has failed.
	Refusal string
}

func loadSignIn(v *visit) (any, error) {
	if v.r.Method == http.MethodPost {
		// When a code or a request for a new one is refused, the last code still works, so the step stays.
		if v.submitted.isCodeStep() {
			return v.submitted.signInPage(), nil
		}
		return v.firstStep()
	}
	if _, err := ask(v, operation.GetMe, &authv1.GetMeRequest{}); err == nil {
		return nil, redirectError(v.afterSignIn())
	}

	step := v.Query(stepParameter)
	if step == "" {
		return v.firstStep()
	}
	remembered := v.rememberedSignIn()
	if remembered.Email == "" {
		return nil, redirectError(v.With(stepParameter, ""))
	}
	if step == newCodeStep {
		v.Done = "There is a new code. Once it has been sent, the last one no longer works."
		v.URL, _ = url.Parse(v.With(stepParameter, codeStep)) // it has been parsed before
	}
	return remembered, nil
}

// firstStep offers the ways of signing in that are on.
func (v *visit) firstStep() (signInPage, error) {
	methods, err := ask(v, operation.GetSignInMethods, &authv1.GetSignInMethodsRequest{})
	return signInPage{Methods: methods}, err
}

// LeadsToInbox reports whether the visitor signs in on her way there, as from a notification.
func (v *visit) LeadsToInbox() bool { return strings.HasPrefix(v.afterSignIn(), inboxPath) }

// LeadsToConsent reports whether the visitor signs in because an app has asked to connect.
func (v *visit) LeadsToConsent() bool {
	return strings.HasPrefix(v.afterSignIn(), operation.ConsentPage)
}

// isCodeStep tells the sign-in page's two forms apart.
func (f form) isCodeStep() bool { return f.Has("logged") }

func (f form) signInPage() signInPage {
	return signInPage{Email: f.text("email"), Logged: f.flag("logged"), Consent: f.flag("consent")}
}

// startCodeStep remembers whom a code has been requested for, and returns the page that asks for it.
func (v *visit) startCodeStep() string {
	remembered := url.Values{
		"email":   {v.submitted.text("email")},
		"logged":  {strconv.FormatBool(v.Made.Logged)},
		"consent": {strconv.FormatBool(v.submitted.flag("consent"))},
	}
	v.setSignInCookie(signInCookie, remembered.Encode(), signInCookieSeconds)
	if v.submitted.isCodeStep() {
		return v.With(stepParameter, newCodeStep)
	}
	return v.With(stepParameter, codeStep)
}

// endCodeStep forgets the address, and returns where the person goes now that she has signed in.
func (v *visit) endCodeStep() string {
	v.setSignInCookie(signInCookie, "", -1)
	next := v.afterSignIn()
	v.openWorkspaceOf(next)
	return next
}

// rememberedSignIn returns what startCodeStep has kept, or an empty page.
func (v *visit) rememberedSignIn() signInPage {
	cookie, err := v.r.Cookie(signInCookie)
	if err != nil {
		return signInPage{}
	}
	remembered, _ := url.ParseQuery(cookie.Value) // it keeps what it can read
	return form{remembered}.signInPage()
}

// setSignInCookie sets a cookie for the sign-in page and the paths below it.
func (v *visit) setSignInCookie(name, value string, seconds int) {
	http.SetCookie(v.w, &http.Cookie{
		Name:     name,
		Value:    value,
		Path:     "/sign-in",
		MaxAge:   seconds,
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   !strings.HasPrefix(v.Origin(), "http://"),
	})
}
