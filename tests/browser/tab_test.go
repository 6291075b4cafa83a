// Package browser tests the dashboard in headless Chromium.
package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/chromium"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

type (
	JSON = rt.JSON
	Raw  = rt.Raw
)

func TestMain(m *testing.M) { rt.Main(m) }

// tab is a browser of its own, used by keyboard.
type tab struct {
	t     *testing.T
	ctx   context.Context
	relay *rt.Relay
}

// newTab starts a browser. The test fails if a page throws, breaks its security policy or opens an unexpected dialog.
func newTab(t *testing.T, relay *rt.Relay) tab {
	t.Helper()
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), chromium.Options(t)...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := tab{t: t, ctx: ctx, relay: relay}
	var watchers sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		watchers.Wait()
	})
	b.resize(1280, 800)

	messages := chromedp.Console(ctx)
	watchers.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			breaksPolicy := strings.Contains(message.Text, "Content Security Policy") &&
				!strings.Contains(message.Text, "sha256-")
			if message.IsException() || breaksPolicy {
				t.Errorf("the page complains: %s", message)
			}
		}
	})
	dialogs := chromedp.Events(ctx, page.JavascriptDialogOpening)
	watchers.Go(func() {
		for dialog, err := range dialogs {
			if err != nil {
				return
			}
			if dialog.Type != page.DialogTypeConfirm {
				t.Errorf("the page opened a dialog: %s", dialog.Message)
			}
			// If this fails, the dialog stays and the test gives up waiting.
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		}
	})
	return b
}

func signedInTab(t *testing.T, relay *rt.Relay, owner rt.Owner) tab {
	t.Helper()
	b := newTab(t, relay)
	b.become(owner)
	return b
}

func (b tab) become(owner rt.Owner) {
	_, err := chromedp.Call(b.ctx, network.SetCookie, network.SetCookieParams{
		Name:  "replyslip_session",
		Value: owner.Session,
		URL:   b.relay.URL,
	})
	require.NoError(b.t, err)
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b tab) resize(width, height int64) { b.do(chromedp.EmulateViewport(width, height)) }

func (b tab) prefer(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
}

func (b tab) open(path string) { b.do(chromedp.Navigate(b.relay.URL + path)) }

// eval runs an expression, whose %s are arguments in JSON.
func eval[Value any](b tab, expression string, arguments ...any) (Value, error) {
	for i, argument := range arguments {
		arguments[i], _ = json.Marshal(argument)
	}
	return chromedp.Run(b.ctx,
		chromedp.Evaluate[Value](fmt.Sprintf(expression, arguments...), chromedp.EvalAwaitPromise))
}

// value returns the text of a JavaScript expression, once any promise in it has settled.
func (b tab) value(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx,
		chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return value
}

// until waits for a condition, across navigations. It gives up early on the dashboard's error page.
func (b tab) until(condition string, arguments ...any) {
	b.t.Helper()
	loadedAndMet := `document.readyState == "complete" && !window.left && Boolean(` + condition + ")"
	began := time.Now()
	for {
		// An evaluation fails while the page changes, which counts as "not yet".
		met, _ := eval[bool](b, loadedAndMet, slices.Clone(arguments)...)
		if met {
			return
		}
		patience := proc.Patience
		showsError, _ := eval[bool](b, `document.body.innerText.includes("cannot show this now")`)
		if showsError {
			patience /= 10
		}
		if time.Since(began) > patience {
			shown := b.value("location.href + '\\n' + document.body.innerText")
			require.FailNow(b.t, "gave up waiting", "for %v in %s\non %s", arguments, condition, shown)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (b tab) sees(texts ...string) {
	b.t.Helper()
	b.until(`%s.every((text) => document.body.innerText.includes(text))`, texts)
}

// focus waits for the last visible control whose label starts with text.
func (b tab) focus(selector, text string) {
	b.t.Helper()
	b.until(`((found) => found && ((found.control ?? found).focus(), true))(
		[...document.querySelectorAll(%s)]
			.findLast((control) => control.checkVisibility() && control.innerText.trim().startsWith(%s)))`,
		selector, text)
}

// press follows a link or submits a form, and waits for the next page.
func (b tab) press(text string) {
	b.t.Helper()
	b.focus("a, button", text)
	// The mark goes with this page, so until can tell the next one from it.
	b.value(`window.left = true`)
	b.do(chromedp.KeyEvent(kb.Enter))
	b.until("true")
}

// toggle ticks a box, picks a radio button or opens a fold.
func (b tab) toggle(text string) {
	b.t.Helper()
	b.focus("label, summary", text)
	b.do(chromedp.KeyEvent(" "))
}

// fill replaces a field's text, or picks the option that starts so.
func (b tab) fill(label, text string) {
	b.t.Helper()
	b.focus("label", label)
	b.value(`document.activeElement.select?.()`)
	b.do(chromedp.KeyEvent(cmp.Or(strings.ReplaceAll(text, "\n", kb.Enter), kb.Delete)))
}
