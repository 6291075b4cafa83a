// Package sdks hands the compact endpoint's tools to the real SDKs of OpenAI and Google. No model is called.
package sdks

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	"github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestMain(m *testing.M) { relaytest.Main(m) }

func TestTheCompactToolsSuitOpenAIAndGemini(t *testing.T) {
	t.Parallel()
	python := cmp.Or(os.Getenv("MODEL_SDKS_PYTHON"), filepath.Join(proc.Root(), "bin", "model-sdks", "bin", "python"))
	_, err := os.Stat(python)
	relaytest.Needs(t, err == nil, "openai-agents and google-genai; set MODEL_SDKS_PYTHON to a Python that has them")
	relay := relaytest.Start(t)
	owner := relay.SignIn("owner")

	script := filepath.Join(proc.Root(), "tests", "clients", "python", "model_sdks.py")
	cmd := proc.Command(t.TempDir(), nil, python, script, relay.URL+"/api/mcp/compact",
		owner.Agent("Planner").Key, owner.Agent("Coder").Key)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	require.Contains(t, string(output), `the result is {"summary": "Safe."}`)
}
