package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"google.golang.org/protobuf/proto"

	"github.com/replyslip-go/replyslip/pkg/fault"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// visit is one request for a page. Templates see its exported members.
type visit struct {
	desk caller.Desk
	page page
	w    http.ResponseWriter
	r    *http.Request
	// person is the visitor as she was when the page was loaded. She is nil on a public page.
	person *principal.Principal
	// workspaceID is the workspace that the request names, or else the one that its page is first read from.
	workspaceID string
	// hasTeammates is set by loadTeam.
	hasTeammates bool
	// inboxCount is nil until it has been asked for.
	inboxCount *int32
	// submitted is the form of this request, if it has one.
	submitted form
	// failedUploads are the files of that form which were not stored.
	failedUploads []failedUpload
	// refusal is why its action was refused, if it was.
	refusal *fault.Error
	// openedSession is the token of the session that this request has opened, if it has.
	openedSession string
	// othersChanged says that someone else has changed what the form edits since its page was loaded.
	othersChanged bool
	// status is set by a loader whose page shows a refusal of its own.
	status int
	// knownFiles are those whose descriptions this request has come by.
	knownFiles []view.File
	previews   previews

	Title string
	// URL is the GET that shows this page again.
	URL *url.URL
	// Me is empty on a public page.
	Me operation.MeReply
	// Data is what the page's loader has returned.
	Data any
	// Done and Problem report the last action.
	Done    string
	Problem string
	// PageExplains is set by a loader whose page shows the Problem itself, so that the frame does not.
	PageExplains bool
	// Warnings are those of the last action, if it has succeeded.
	Warnings []string
	// FieldAtFault and Rivals go with Problem: the field to correct, and what someone else has saved first.
	FieldAtFault string
	Rivals       []rival
	// Made is what an action has made. This response shows it, and no later one.
	Made made
}

// redirectError is how a loader or an action sends the visitor elsewhere.
type redirectError string

func (r redirectError) Error() string { return "see " + string(r) }

func (v *visit) serve() {
	v.setHeaders()
	if !v.page.personal && !v.page.isPublic() {
		v.workspaceID = caller.NamedWorkspace(v.r)
	}
	// The page's time starts once its form has arrived, which with files can take long.
	err := v.readForm()
	ctx, cancel := context.WithTimeout(v.r.Context(), pageTimeout)
	defer cancel()
	v.r = v.r.WithContext(ctx)

	var httpStatus int
	if err == nil {
		httpStatus, err = v.prepare()
	}
	if to, ok := errors.AsType[redirectError](err); ok {
		v.redirect(string(to))
		return
	}
	if fault.Is(err, "unauthorized") {
		http.Redirect(v.w, v.r, v.signInURL(), http.StatusSeeOther)
		return
	}
	if err != nil {
		v.renderError(err)
		return
	}
	v.render(cmp.Or(v.status, httpStatus))
}

// redirect sends the visitor on, with the form's warnings. In the dashboard she stays in the page's workspace.
func (v *visit) redirect(to string) {
	if isInDashboard(to) {
		to = inWorkspace(to, v.workspaceID)
	}
	v.carryWarnings(to)
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
}

// prepare runs the submitted form's action, if there is one, and then loads the page.
func (v *visit) prepare() (httpStatus int, err error) {
	httpStatus = http.StatusOK
	if v.r.Method == http.MethodPost {
		httpStatus, err = v.act()
		if err != nil {
			return 0, err
		}
	} else {
		v.showCarriedWarnings()
		v.showSuccessNotice()
	}
	return httpStatus, v.load()
}

func (v *visit) load() (err error) {
	if !v.page.isPublic() {
		if err := v.loadFrame(); err != nil {
			return err
		}
		if err := v.checkPage(); err != nil {
			return err
		}
	}
	if v.page.load != nil {
		v.Data, err = v.page.load(v)
	}
	return err
}

// loadFrame reads who the visitor is. It does so in any workspace, since a refusal has the frame too.
func (v *visit) loadFrame() error {
	ctx, err := v.admitAnywhere(operation.GetMe.Operation)
	if err != nil {
		return err
	}
	v.Me, err = operation.GetMe.Do(ctx, v.desk.NewCall(v.w, v.r), &authv1.GetMeRequest{})
	if err != nil {
		return fmt.Errorf("load the frame: %w", err)
	}
	v.person = principal.From(ctx)
	v.workspaceID = cmp.Or(v.workspaceID, v.person.GetWorkspaceId())
	return nil
}

// checkPage refuses a page of another workspace, or one that the visitor may not see.
func (v *visit) checkPage() error {
	if err := caller.CheckWorkspace(v.person, v.workspaceID); err != nil {
		return fmt.Errorf("check the workspace: %w", err)
	}
	if v.page.needs != nil {
		if err := permission.Check(v.person, v.page.needs.Method); err != nil {
			return fmt.Errorf("check who may see the page: %w", err)
		}
	}
	// Loaders pass the query on to the services, which take only text.
	if err := edge.CheckQuery(v.r); err != nil {
		return fmt.Errorf("read the query: %w", err)
	}
	return nil
}

// ask runs an operation for the visitor.
func ask[Request proto.Message, Reply any](v *visit, op operation.Typed[Request, Reply], req Request) (Reply, error) {
	var noReply Reply
	ctx, err := v.admit(op.Operation)
	if err != nil {
		return noReply, err
	}
	reply, err := op.Do(ctx, v.newCall(), req)
	if err != nil {
		return noReply, fmt.Errorf("load the page: %w", err)
	}
	return reply, nil
}

// newCall describes the request to an operation, and notes any session that the operation opens.
func (v *visit) newCall() *operation.Call {
	call := v.desk.NewCall(v.w, v.r)
	setCookie := call.KeepSession
	call.KeepSession = func(token string, seconds int) {
		v.openedSession = token
		setCookie(token, seconds)
	}
	return call
}

// admit is admitAnywhere for a visitor who must still be in the page's workspace.
func (v *visit) admit(op *operation.Operation) (context.Context, error) {
	ctx, err := v.admitAnywhere(op)
	if err != nil {
		return nil, err
	}
	if err := caller.CheckWorkspace(principal.From(ctx), v.workspaceID); err != nil {
		return nil, fmt.Errorf("check the workspace: %w", err)
	}
	return ctx, nil
}

// admitAnywhere checks the credential that an operation takes, and waits for room. It returns a context with the
// visitor.
func (v *visit) admitAnywhere(op *operation.Operation) (context.Context, error) {
	visitor, err := v.desk.Identify(v.r, op)
	if err != nil {
		return nil, fmt.Errorf("identify the visitor: %w", err)
	}
	ctx := principal.With(v.r.Context(), visitor)
	if err := op.Route.TakeRoom(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", op.Name, err)
	}
	return ctx, nil
}

// pathID returns the id in the page's path.
func (v *visit) pathID() (string, error) {
	id, err := field.PathValue("id", v.r.PathValue("id"))
	if err != nil {
		return "", fmt.Errorf("read the path: %w", err)
	}
	return id, nil
}

// signInURL is the sign-in page, with the page and the workspace to come back to.
func (v *visit) signInURL() string {
	signIn := "/sign-in"
	if v.URL.Path != home {
		signIn = withQuery(signIn, "next", v.With(caller.WorkspaceParameter, ""))
	}
	return inWorkspace(signIn, v.workspaceID)
}

// afterSignIn is where a visitor goes once she has signed in, which is never another site.
func (v *visit) afterSignIn() string {
	next := v.URL.Query().Get("next")
	if !isInDashboard(next) {
		next = home
	}
	return inWorkspace(next, v.Query(caller.WorkspaceParameter))
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

func (v *visit) setHeaders() {
	header := v.w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if !v.page.isPublic() {
		header.Set("X-Robots-Tag", "noindex, nofollow")
	}
}
