package compact

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

func TestAResultOfPlainWordsIsToldToUseQuotes(t *testing.T) {
	t.Parallel()
	_, err := Read(operation.CompleteTask.Operation, []byte(`{"result_json": "It was a typo."}`))
	require.ErrorContains(t, err, "a string has quotes")

	for _, text := range []string{`"true"`, `"null"`, `"\"It was a typo.\""`} {
		_, err = Read(operation.CompleteTask.Operation, []byte(`{"result_json": `+text+`}`))
		require.NoError(t, err, text)
	}
}
