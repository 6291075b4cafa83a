package agents_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/services/auth/internal/authtest"
)

func TestADescriptionAndTemplatesAreCleanedOrRefused(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	coder := s.Register(owner, "Coder")
	describe := func(description *string, templatesJSON string) string {
		req := &authv1.SetBrakesRequest{Id: coder.GetAgentId(), Description: description}
		req.Templates = []byte(templatesJSON)
		return authtest.Outcome(s.Agents.SetBrakes(owner.Ctx, req))
	}
	stored := func() string {
		return authtest.Query[string](s, "select format('%L %s', description, templates) from auth.agents")
	}
	var names []string
	for i := range 20 {
		names = append(names, fmt.Sprintf(`"t%d"`, i))
	}
	twenty := strings.Join(names, ",")

	require.Empty(t, describe(new(" Writes Go\n"), `[" Review ", "fix", "review"]`))
	for _, refused := range []string{`null`, `"review"`, `[1]`, `[null]`, `["a b"]`, `[` + twenty + `,"one-more"]`} {
		require.Equal(t, "validation_error", describe(new("Other"), refused), refused)
	}
	require.Equal(t, "validation_error", describe(new(strings.Repeat("x", 2001)), `[]`))
	require.Empty(t, describe(new("Writes Go"), `["fix","review"]`))
	require.Equal(t, "'Writes Go' {fix,review}", stored())
	entries := authtest.Query[int](s, "select count(*) from auth.audit_entries where action = 'agent.updated'")
	require.Equal(t, 1, entries, "only a change is audited")

	require.Empty(t, describe(new(" "), ""))
	require.Equal(t, "NULL {fix,review}", stored())
	require.Empty(t, describe(nil, `[`+twenty+`,"T0"]`), "a name that is given twice counts once")
	require.Empty(t, describe(nil, `[]`))
	require.Equal(t, "NULL {}", stored())
}

func TestPagesOfAgentsThatWereMadeAtOnceMissNone(t *testing.T) {
	t.Parallel()
	s := authtest.Start(t, nil)
	owner := s.SignIn("owner")
	for _, name := range []string{"A", "B", "C"} {
		s.Register(owner, name)
	}
	s.Exec("update auth.agents set created_at = '2026-01-01'")

	first, err := s.Agents.ListAgents(owner.Ctx, &authv1.ListAgentsRequest{Limit: new(int32(1))})
	require.NoError(t, err)
	rest, err := s.Agents.ListAgents(owner.Ctx, &authv1.ListAgentsRequest{Cursor: first.GetNextCursor()})
	require.NoError(t, err)
	require.Nil(t, rest.NextCursor)
	var names []string
	for _, agent := range append(first.GetAgents(), rest.GetAgents()...) {
		names = append(names, agent.GetName())
	}
	require.ElementsMatch(t, []string{"A", "B", "C"}, names)

	wrong := []*authv1.ListAgentsRequest{{Limit: new(int32(0))}, {Limit: new(int32(501))}, {Cursor: "A"}}
	for _, refused := range wrong {
		require.Equal(t, "validation_error", authtest.Outcome(s.Agents.ListAgents(owner.Ctx, refused)), refused)
	}
}
