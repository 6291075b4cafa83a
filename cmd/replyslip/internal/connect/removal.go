package connect

import (
	"maps"
	"slices"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect/configfile"
)

// Removal is a config file without our entry, not yet saved.
type Removal struct {
	*configfile.File
	// Agent is the one that the entry was for.
	Agent string
	// OwnSettings lists what the user had added to the entry. A client refuses an entry that has only those.
	OwnSettings []string
	// IsForeign means that an entry has our name but does not start the bridge, and so stays.
	IsForeign bool
}

// PlanRemoval takes out the entry that Plan puts in, and the group of servers if that leaves it empty.
func (c Client) PlanRemoval(path string) (*Removal, error) {
	file, err := configfile.Open(path)
	if err != nil {
		return nil, err
	}
	removal := &Removal{File: file, Agent: c.defaultAgent(file)}
	if file.Get(c.inEntry()...) == nil {
		return removal, nil
	}
	startsBridge := slices.Contains(c.commandWords(file), "bridge")
	if !startsBridge || removal.Agent == "" {
		removal.IsForeign = true
		return removal, nil
	}

	removal.OwnSettings = c.ownSettings(file)
	if err := file.Remove(c.inEntry()); err != nil {
		return nil, err
	}
	if err := file.RemoveIfEmpty([]string{c.serversKey}); err != nil {
		return nil, err
	}
	return removal, nil
}

// ownSettings returns the names in the entry that Plan does not write.
func (c Client) ownSettings(file *configfile.File) []string {
	entry, _ := file.Get(c.inEntry()...).(map[string]any)
	own := maps.Clone(entry)
	for _, ours := range slices.Concat(c.bridgeSettings("", "", Full), c.defaults) {
		delete(own, ours.path[0])
	}
	return slices.Sorted(maps.Keys(own))
}
