// Package chromium says how tests start their browser.
package chromium

import (
	"cmp"
	"os"
	"os/exec"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// Options give the browser a home of its own, and let it reach only loopback.
func Options(t *testing.T) []chromedp.ExecAllocatorOption {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	rt.Needs(t, err == nil, "chromium on PATH, or its path in CHROMIUM")
	return append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.StartTimeout(proc.Patience),
		chromedp.NoInheritEnv,
		chromedp.Env("HOME="+t.TempDir(), "PATH="+os.Getenv("PATH")),
		chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.*"))
}
