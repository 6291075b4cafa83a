package connect

import (
	"maps"
	"slices"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect/configfile"
)

// EntryName is the relay's name among a client's MCP servers.
const EntryName = "replyslip"

// httpSettings belong to an entry that names a URL. Clients refuse them beside a command, and some hold a key.
var httpSettings = []string{
	"url", "httpUrl", "headers", "headersHelper", "oauth", "oauth_resource", "auth",
	"bearer_token", "bearer_token_env_var", "http_headers", "env_http_headers", "http_headers_helper",
}

// Edit is a config file with our entry in it, not yet saved.
type Edit struct {
	*configfile.File
	// Previous is the agent that the entry was for, if it was ours.
	Previous string
	// Removed lists the settings of an earlier entry that had to go.
	Removed []string
	// Disabled means that the user has switched the entry off.
	Disabled bool
	// OverriddenIn lists the folders for which the file has another entry of our name, as claude mcp add writes them.
	OverriddenIn []string
}

// Plan works out the entry that starts program's bridge, by default as agent, and checks that it could be saved.
func (c Client) Plan(path, program, agent string, endpoint Endpoint) (*Edit, error) {
	file, err := configfile.Open(path)
	if err != nil {
		return nil, err
	}
	edit := &Edit{
		File:         file,
		Previous:     c.defaultAgent(file),
		Disabled:     file.Get(c.inEntry("enabled")...) == false || file.Get(c.inEntry("disabled")...) == true,
		OverriddenIn: c.overridingFolders(file),
	}
	for _, wanted := range slices.Concat(c.bridgeSettings(program, agent, endpoint), c.missingDefaults(file)) {
		if err := file.Set(c.inEntry(wanted.path...), wanted.value); err != nil {
			return nil, err
		}
	}
	edit.Removed, err = c.removeObsolete(file)
	if err != nil {
		return nil, err
	}
	if err := file.CheckWritable(); err != nil {
		return nil, err
	}
	return edit, nil
}

// bridgeSettings returns the settings that start the bridge.
func (c Client) bridgeSettings(program, agent string, endpoint Endpoint) []setting {
	var settings []setting
	if c.entryType != "" {
		settings = append(settings, setting{[]string{"type"}, c.entryType})
	}
	args := []string{"bridge", "--default", agent}
	if endpoint == Compact {
		args = append(args, compactFlag)
	}
	if c.commandIsList {
		return append(settings, setting{[]string{"command"}, slices.Concat([]string{program}, args)})
	}
	return append(settings, setting{[]string{"command"}, program}, setting{[]string{"args"}, args})
}

// missingDefaults returns the defaults that the entry lacks. A list is the user's own, with our items added.
func (c Client) missingDefaults(file *configfile.File) []setting {
	var settings []setting
	for _, preset := range c.defaults {
		present := file.Get(c.inEntry(preset.path...)...)
		items, isList := preset.value.([]string)
		switch {
		case isList:
			settings = append(settings, setting{preset.path, withItems(present, items)})
		case present == nil:
			settings = append(settings, preset)
		}
	}
	return settings
}

// withItems returns a copy of the list, followed by the items that it lacks. Any other value counts as an empty list.
func withItems(value any, items []string) []any {
	list, _ := value.([]any)
	list = slices.Clone(list)
	for _, item := range items {
		if !slices.Contains(list, any(item)) {
			list = append(list, item)
		}
	}
	return list
}

// removeObsolete deletes the settings that cannot stand beside a command, and returns their names.
func (c Client) removeObsolete(file *configfile.File) ([]string, error) {
	obsolete := httpSettings
	if c.entryType == "" {
		obsolete = slices.Concat(obsolete, []string{"type"})
	}
	var removed []string
	for _, name := range obsolete {
		if file.Get(c.inEntry(name)...) == nil {
			continue
		}
		if err := file.Remove(c.inEntry(name)); err != nil {
			return nil, err
		}
		removed = append(removed, name)
	}
	return removed, nil
}

// defaultAgent returns the agent that the entry starts the bridge as, or "".
func (c Client) defaultAgent(file *configfile.File) string {
	words := c.commandWords(file)
	flag := slices.Index(words, "--default")
	if flag < 0 || flag+1 == len(words) {
		return ""
	}
	return words[flag+1]
}

// commandWords returns the arguments of the entry's program, after that program itself where one list has both.
func (c Client) commandWords(file *configfile.File) []string {
	return slices.Concat(file.Strings(c.inEntry("command")...), file.Strings(c.inEntry("args")...))
}

// overridingFolders returns the projects in the file that have an entry of our name.
func (c Client) overridingFolders(file *configfile.File) []string {
	projects, _ := file.Get("projects").(map[string]any)
	var folders []string
	for _, folder := range slices.Sorted(maps.Keys(projects)) {
		if file.Get("projects", folder, c.serversKey, EntryName) != nil {
			folders = append(folders, folder)
		}
	}
	return folders
}

// hasEntry reports whether the file at path can be read and has our entry.
func (c Client) hasEntry(path string) bool {
	file, err := configfile.Open(path)
	return err == nil && file.Get(c.inEntry()...) != nil
}

// inEntry returns the whole path of a setting in our entry.
func (c Client) inEntry(path ...string) []string {
	return slices.Concat([]string{c.serversKey, EntryName}, path)
}
