package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

var (
	safeTags = strings.Fields(
		"a bdi blockquote br code del div em h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul")
	safeAttributes = strings.Fields("align class dir href rel start tabindex target")
)

func FuzzNoTextBecomesUnsafeHTML(f *testing.F) {
	for _, written := range []string{
		"# A\n\n**b** `c` ~~d~~\n\n> 2. e\n\n```go\" onclick=\"x\nf\n```\n\n---", "| a |\n|--:|\n| <b> |",
		`[x](https://example.org/"a "t") ![y](javascript:z) <mailto:a@example.org> www.example.org <!-- c -->`,
		"[![x](https://ex\u0430mple.com)](JAVASCRIPT&#58;y) a@example.org",
	} {
		f.Add(written)
	}
	f.Fuzz(func(t *testing.T, written string) {
		tokens := html.NewTokenizer(strings.NewReader(string(Render(written))))
		for tokens.Next() != html.ErrorToken {
			token := tokens.Token()
			if token.Type == html.TextToken {
				continue
			}
			require.Contains(t, safeTags, token.Data)
			for _, attribute := range token.Attr {
				require.Contains(t, safeAttributes, attribute.Key)
				if attribute.Key == "href" {
					require.Regexp(t, `^(https?://|mailto:)`, attribute.Val)
				}
			}
		}
	})
}
