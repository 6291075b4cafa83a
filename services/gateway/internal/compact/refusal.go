package compact

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Refusal trims the JSON of a refusal, and keeps it within MaxReplyBytes.
func Refusal(text string) string {
	root := parse(jsontext.Value(text), unknownType)
	// A null further down can be from a caller's schema, such as the value that it allows.
	for _, object := range []*node{root, root.member("details")} {
		if object != nil {
			object.children = slices.DeleteFunc(object.children, func(n *node) bool { return n.text.Kind() == 'n' })
		}
	}
	if root.size() <= MaxReplyBytes {
		return string(root.json())
	}

	for root.size() > MaxReplyBytes-minCutBytes {
		halve(largestIn(root))
	}
	warn(root, "This refusal was cut short. Correct what it shows, and call again to see the rest.")
	return string(root.json())
}

// halve keeps the start of a value, which says most about what is wrong.
func halve(n *node) {
	if n.text == nil {
		n.children = n.children[:len(n.children)/2]
		return
	}
	text := plainText(n.text)
	n.text = quoted(text[:lengthWithin(text, len(n.text)/2)] + "…")
}
