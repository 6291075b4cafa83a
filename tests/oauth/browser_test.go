package oauth

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/chromium"
	"github.com/replyslip-go/replyslip/tests/proc"
)

// browser is the Chromium in which the site's owner consents.
type browser struct {
	t    *testing.T
	ctx  context.Context
	site *site
}

func newBrowser(t *testing.T, s *site) browser {
	t.Helper()
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options(t)...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		stop()
	})
	return browser{t: t, ctx: ctx, site: s}
}

// options also let the browser reach localhost, which some clients name in their redirect.
func options(t *testing.T) []chromedp.ExecAllocatorOption {
	t.Helper()
	return append(chromium.Options(t),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.*, EXCLUDE localhost"))
}

func signedInBrowser(t *testing.T, s *site) browser {
	t.Helper()
	b := newBrowser(t, s)
	session := network.SetCookieParams{Name: "replyslip_session", Value: s.owner.Session, URL: s.URL}
	_, err := chromedp.Call(b.ctx, network.SetCookie, session)
	require.NoError(t, err)
	return b
}

// open follows a client's authorization request. It refuses one whose client is a URL, which the relay would fetch.
// Only a signed-in person can cause that fetch, so no other way leads to it.
func (b browser) open(request string) {
	b.t.Helper()
	require.True(b.t, strings.HasPrefix(request, b.site.URL+"/oauth/authorize?"), request)
	require.NotContains(b.t, clientOf(b.t, request), ":", "the relay would fetch this client's document")
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.Navigate(request)))
}

func clientOf(t *testing.T, request string) string {
	t.Helper()
	parsed, err := url.Parse(request)
	require.NoError(t, err)
	return parsed.Query().Get("client_id")
}

// signIn fills in the two steps of the sign-in page.
func (b browser) signIn() {
	b.t.Helper()
	offset := len(b.site.relay.Log.String())
	b.enter("input[name=email]", b.site.owner.Email)
	code, err := b.site.relay.Log.Await(`sign-in code for \S+: (\d{6})\n`, offset)
	require.NoError(b.t, err)
	b.enter("input[name=code]", code[1])
}

// approveAs names a new agent on the consent page, and approves.
func (b browser) approveAs(agent string) {
	b.t.Helper()
	b.enter("input[name=name]", agent)
}

// enter waits for a field, types into it, and submits its form.
func (b browser) enter(selector, text string) {
	b.t.Helper()
	focus := fmt.Sprintf(`document.readyState == "complete" && (document.querySelector(%q).focus(), true)`, selector)
	deadline := time.Now().Add(proc.Patience)
	for {
		// An evaluation fails while the page changes or lacks the field, which counts as "not yet".
		focused, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](focus))
		if focused {
			break
		}
		if time.Now().After(deadline) {
			shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.body.innerText`))
			require.FailNow(b.t, "gave up waiting", "for %s on:\n%s", selector, shown)
		}
		time.Sleep(20 * time.Millisecond)
	}
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.KeyEvent(text+kb.Enter)))
}
