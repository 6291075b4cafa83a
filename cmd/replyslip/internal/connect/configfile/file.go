// Package configfile changes single settings in other programs' JSON and TOML files, and leaves every other byte alone.
package configfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// syntax edits text that it has decoded without error. A value is a string, a bool or a list of strings.
type syntax interface {
	decode(text string) (map[string]any, error)
	set(text string, path []string, value any) (string, error)
	remove(text string, path []string) (string, error)
}

// File is a config file in memory.
type File struct {
	Path string

	syntax syntax
	// byteOrderMark is the one that the file starts with, if any. The texts leave it out.
	byteOrderMark string
	// original is the text as it was read, and text is that with the edits so far.
	original, text string
	// settings is what text decodes to.
	settings map[string]any
}

// Open reads a file as TOML if its name says so, and else as JSON with comments. A missing file is an empty one.
func Open(path string) (*File, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	if !utf8.Valid(content) {
		return nil, fmt.Errorf("%s is not UTF-8, so it was left alone; save it as UTF-8 and try again", path)
	}
	text, hasMark := strings.CutPrefix(string(content), byteOrderMark)
	file := &File{Path: path, syntax: jsonSyntax{}, original: text, text: text}
	if hasMark {
		file.byteOrderMark = byteOrderMark
	}
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		file.syntax = tomlSyntax{}
	}
	file.settings, err = file.syntax.decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s %w, so it was left alone; mend it and try again", path, err)
	}
	return file, nil
}

// Get returns the setting at path, or nil. A path names a list's item by its index.
func (f *File) Get(path ...string) any {
	var value any = f.settings
	for _, name := range path {
		group, isGroup := value.(map[string]any)
		if isGroup {
			value = group[name]
		} else {
			value, _ = listItem(value, name)
		}
	}
	return value
}

// Strings returns the strings in the list at path.
func (f *File) Strings(path ...string) []string {
	list, _ := f.Get(path...).([]any)
	var texts []string
	for _, item := range list {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Set gives the setting at path a value: a string, a bool or a list of strings.
func (f *File) Set(path []string, value any) error {
	if sameValue(f.Get(path...), value) {
		return nil
	}
	if err := f.checkParents(path); err != nil {
		return err
	}
	text, err := f.syntax.set(f.text, path, value)
	if err != nil {
		return f.cannotEdit(path)
	}
	return f.acceptEdit(text, path, value)
}

// checkParents refuses a path that leads through a value which cannot hold the rest of it.
func (f *File) checkParents(path []string) error {
	for i := 1; i < len(path); i++ {
		parent := f.Get(path[:i]...)
		_, isGroup := parent.(map[string]any)
		_, hasItem := listItem(parent, path[i])
		if parent != nil && !isGroup && !hasItem {
			return fmt.Errorf("%s was left alone, since its %s is not a group of settings",
				f.Path, strings.Join(path[:i], "."))
		}
	}
	return nil
}

// Remove deletes the setting at path, if it is there.
func (f *File) Remove(path []string) error {
	if f.Get(path...) == nil {
		return nil
	}
	text, err := f.syntax.remove(f.text, path)
	if err != nil {
		return f.cannotEdit(path)
	}
	return f.acceptEdit(text, path, nil)
}

// RemoveIfEmpty deletes the JSON object at path if it holds nothing, not even a comment.
// TOML needs no such step, since a table there needs no header of its own.
func (f *File) RemoveIfEmpty(path []string) error {
	_, isJSON := f.syntax.(jsonSyntax)
	if !isJSON {
		return nil
	}
	root, text, err := parseJSON(f.text)
	if err != nil {
		return err
	}
	node, missing := descend(root, path)
	withoutSpace := strings.Join(strings.Fields(text[node.StartOffset:node.EndOffset]), "")
	if len(missing) > 0 || withoutSpace != "{}" {
		return nil
	}
	return f.Remove(path)
}

// acceptEdit takes an edited text, but only if the setting at path reads back as want.
func (f *File) acceptEdit(text string, path []string, want any) error {
	settings, err := f.syntax.decode(text)
	if err != nil {
		return f.cannotEdit(path)
	}
	edited := File{settings: settings}
	if !sameValue(edited.Get(path...), want) {
		return f.cannotEdit(path)
	}
	f.text = text
	f.settings = settings
	return nil
}

// cannotEdit is the error for any edit that went wrong. It leaves out the cause, which may quote a secret.
func (f *File) cannotEdit(path []string) error {
	return fmt.Errorf("%s was left alone, since its %s is written in a way that cannot be edited; "+
		"remove that and try again", f.Path, strings.Join(path[:len(path)-1], "."))
}

// Changed reports whether Save has anything to write.
func (f *File) Changed() bool { return f.text != f.original }
