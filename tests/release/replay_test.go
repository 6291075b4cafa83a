package release_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
	"github.com/replyslip-go/replyslip/tests/release"
)

func recordingPath(version string) string { return filepath.Join("testdata", version, "calls.jsonl") }

// reworded pairs each message that has been changed on purpose with its present wording. Programs go by the codes.
var reworded = strings.NewReplacer(
	"cancelled by the sender", "cancelled by a person",
	"A person has paused you, so", "You have been paused, so",
)

// routesToolAdvice matches a route's refusal that ends by naming a tool, which it no longer does. Only a route's
// refusal has a code before its message.
var routesToolAdvice = regexp.MustCompile(`("code":"\w+","message":"[^"]*) Call \w+_\w+[^"]*`)

// stillWrong pairs each recorded mistake that a tool now understands with one that it still refuses in the same words.
var stillWrong = strings.NewReplacer(
	`"title":7,`, `"title":true,`,
	`"deadline_seconds":0,`, `"deadline_seconds":-1,`,
	`"task_ids":[1]`, `"task_ids":[true]`,
)

func TestRecordedCallsGetTheSameReplies(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t, quickRetries)
	replay(newConversation(t, relay, relay.Visitor().Lenient()), recordingPath(release.First))
}

func replay(c *conversation, path string) {
	c.t.Helper()
	recording, err := os.ReadFile(path)
	require.NoError(c.t, err)
	for i, line := range strings.Split(strings.TrimSpace(string(recording)), "\n") {
		line = stillWrong.Replace(line)
		line = routesToolAdvice.ReplaceAllString(line, "$1")
		var recorded exchange
		require.NoError(c.t, json.Unmarshal([]byte(reworded.Replace(line)), &recorded))

		differences := c.repeat(recorded)
		for began := time.Now(); recorded.Settles && differences != nil && time.Since(began) < proc.Patience; {
			differences = c.repeat(recorded)
		}
		if differences != nil {
			c.t.Errorf("%s:%d: %s %.200s\n\t%s",
				path, i+1, recorded.Request.Call, recorded.Request.Body, strings.Join(differences, "\n\t"))
		}
	}
}

// repeat makes a recorded request, and says how the reply differs from the recorded one.
func (c *conversation) repeat(recorded exchange) []string {
	c.t.Helper()
	compared := comparison{values: c.values, typesOnly: recorded.TypesOnly}
	compared.value("", gjson.ParseBytes(recorded.Reply), gjson.Parse(c.send(recorded.Request)))
	return compared.differences
}

// comparison checks that a reply holds all that the recorded one held. It may hold more fields.
type comparison struct {
	// values gains each placeholder that is met for the first time.
	values      map[string]string
	typesOnly   bool
	differences []string
}

// callersJSON matches the paths of what callers wrote, which must come back byte for byte.
var callersJSON = regexp.MustCompile(`\.(tasks?|templates?|offers?)(\.\d+)?\.(result|input|(result|input)_schema)$`)

func (c *comparison) value(path string, want, got gjson.Result) {
	switch {
	case want.Str == anyPresence && (typeOf(got) == "null" || timePattern.MatchString(got.Str)):
	case strings.HasSuffix(path, ".reachability") && got.Str == "waiting":
		// A wait that a busy machine was slow to answer shows its agent as waiting until its timeout.
	case typeOf(want) != typeOf(got):
		c.differ(path, want, got)
	case callersJSON.MatchString(path):
		if want.Raw != got.Raw {
			c.differ(path, want, got)
		}
	case want.IsObject():
		wantFields, gotFields := want.Map(), got.Map()
		for _, name := range slices.Sorted(maps.Keys(wantFields)) {
			c.value(path+"."+name, wantFields[name], gotFields[name])
		}
	case want.IsArray():
		c.list(path, want, got)
	case c.typesOnly && strings.HasPrefix(path, ".body"):
	case want.Type == gjson.String:
		if !c.textMatches(want.Str, got.Str) {
			c.differ(path, want, got)
		}
	case want.Raw != got.Raw:
		c.differ(path, want, got)
	}
}

func (c *comparison) list(path string, want, got gjson.Result) {
	wantItems, gotItems := want.Array(), got.Array()
	if len(wantItems) != len(gotItems) {
		c.differ(path, want, got)
		return
	}
	for i := range wantItems {
		c.value(fmt.Sprintf("%s.%d", path, i), wantItems[i], gotItems[i])
	}
}

// textMatches requires a placeholder to stand for the same value wherever it appears, but for anyTime.
func (c *comparison) textMatches(want, got string) bool {
	var pattern strings.Builder
	var unknown []string
	names := placeholder.FindAllString(want, -1)
	for i, literal := range placeholder.Split(want, -1) {
		pattern.WriteString(regexp.QuoteMeta(literal))
		if i == len(names) {
			break
		}
		value, known := c.values[names[i]]
		switch {
		case names[i] == anyTime:
			pattern.WriteString(timePattern.String())
		case known:
			pattern.WriteString(regexp.QuoteMeta(value))
		default:
			pattern.WriteString("((?s).+?)")
			unknown = append(unknown, names[i])
		}
	}

	match := regexp.MustCompile("^" + pattern.String() + "$").FindStringSubmatch(got)
	if match == nil {
		return false
	}
	for i, name := range unknown {
		c.values[name] = match[i+1]
	}
	return true
}

func (c *comparison) differ(path string, want, got gjson.Result) {
	if !got.Exists() {
		got.Raw = "absent"
	}
	c.differences = append(c.differences, fmt.Sprintf("%s was %.400s and is %.400s", path[1:], want.Raw, got.Raw))
}

func typeOf(value gjson.Result) string {
	switch {
	case !value.Exists():
		return "absent"
	case value.IsObject():
		return "object"
	case value.IsArray():
		return "array"
	case value.IsBool():
		return "boolean"
	default:
		return strings.ToLower(value.Type.String())
	}
}

func TestAComparisonFindsEachKindOfDifference(t *testing.T) {
	t.Parallel()
	const noon = `"2026-01-02T12:00:00.000Z"`
	for _, c := range []struct {
		name, want, got string
		same            bool
	}{
		{"a new field", `{"a":1}`, `{"b":2,"a":1}`, true},
		{"a lost field", `{"a":1}`, `{}`, false},
		{"a lost null", `{"a":null}`, `{}`, false},
		{"another type", `{"a":1}`, `{"a":"1"}`, false},
		{"null for an empty list", `{"a":[]}`, `{"a":null}`, false},
		{"a longer list", `{"a":[1]}`, `{"a":[1,2]}`, false},
		{"another boolean", `{"a":true}`, `{"a":false}`, false},
		{"other text", `{"a":"x"}`, `{"a":"xy"}`, false},
		{"text for none", `{"a":""}`, `{"a":"x"}`, false},
		{"a rounded number", `{"a":9007199254740993}`, `{"a":9007199254740992}`, false},
		{"a reordered result", `{"task":{"result":{"b":1,"a":2}}}`, `{"task":{"result":{"a":2,"b":1}}}`, false},
		{"one id twice", `{"a":"{{id-1}}","b":"see {{id-1}}."}`, `{"a":"x","b":"see x."}`, true},
		{"two ids for one", `{"a":"{{id-1}}","b":"{{id-1}}"}`, `{"a":"x","b":"y"}`, false},
		{"any time", `{"a":"{{time}}"}`, `{"a":` + noon + `}`, true},
		{"a time in another format", `{"a":"{{time}}"}`, `{"a":"2026-01-02T12:00:00Z"}`, false},
		{"presence that is not yet written", `{"a":"{{presence}}"}`, `{"a":null}`, true},
		{"lost presence", `{"a":"{{presence}}"}`, `{}`, false},
	} {
		compared := comparison{values: map[string]string{}}
		compared.value("", gjson.Parse(c.want), gjson.Parse(c.got))
		require.Equal(t, c.same, compared.differences == nil, "%s: %v", c.name, compared.differences)
	}
}
