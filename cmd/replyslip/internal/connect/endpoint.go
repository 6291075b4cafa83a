package connect

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect/configfile"
)

// Endpoint is the path at which a client gets a relay's tools.
type Endpoint string

// The endpoints. A relay of release 0.1.0 has only the full one.
const (
	Full    Endpoint = client.MCPPath
	Compact Endpoint = client.MCPPath + "/compact"
)

// compactFlag has the bridge use Compact. The entries from before that endpoint lack it, and so stay on Full.
const compactFlag = "--compact"

const probeTimeout = 3 * time.Second

// Entry is what a client's config says of the relay. It is empty if it says nothing, or cannot be read.
type Entry struct {
	// Agent is empty in an entry that names a URL.
	Agent    string
	Endpoint Endpoint
}

// EntryIn returns our entry in the file at path.
func (c Client) EntryIn(path string) Entry {
	file, err := configfile.Open(path)
	if err != nil {
		return Entry{}
	}
	return Entry{Agent: c.defaultAgent(file), Endpoint: c.endpointOf(file)}
}

func (c Client) endpointOf(file *configfile.File) Endpoint {
	words := c.commandWords(file)
	if slices.Contains(words, compactFlag) {
		return Compact
	}
	if slices.Contains(words, "bridge") {
		return Full
	}
	// Another program, such as mcp-remote, has the URL among its words.
	for _, name := range []string{"url", "httpUrl"} {
		url, _ := file.Get(c.inEntry(name)...).(string)
		words = append(words, url)
	}
	for _, endpoint := range []Endpoint{Compact, Full} {
		namesIt := func(word string) bool { return strings.HasSuffix(strings.TrimRight(word, "/ "), string(endpoint)) }
		if slices.ContainsFunc(words, namesIt) {
			return endpoint
		}
	}
	return ""
}

// LacksCompact reports whether the relay says that it has no compact endpoint. One that has it asks for a key.
func LacksCompact(ctx context.Context, origin string) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, origin+string(Compact), nil)
	if err != nil {
		return false
	}
	probe := http.Client{CheckRedirect: client.FollowNoRedirect}
	res, err := probe.Do(req)
	if err != nil {
		return false
	}
	defer res.Body.Close()
	return res.StatusCode == http.StatusNotFound
}
