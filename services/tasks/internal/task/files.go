package task

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
)

const (
	// MaxFiles is how many files one request, result or message can have.
	MaxFiles = 50

	maxPatterns      = 20
	maxPatternLength = 100
)

// File describes a file of a request, a result or a message. Its JSON form is stored.
type File struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Size      int64  `json:"size"`
	SHA256    string `json:"sha256"`
	MediaType string `json:"media_type"`
	IsText    bool   `json:"is_text"`
	// Foreign says that it was uploaded by another workspace than the one that attached it.
	Foreign bool `json:"foreign,omitempty"`
}

// UnknownFile returns the refusal of a step with a file that does not exist. A stranger's file gets the same one.
func UnknownFile(id string) error {
	refusal := fault.NotFound.New("not_found", "You can read no file with the id %s, so nothing was stored. "+
		"A file that is attached to nothing is deleted after 24 hours; upload it again.", id)
	return refusal.About("files", "has a file that is gone, or that you cannot read")
}

// Fingerprints says which files a step has, for telling a repeat from another call. It leaves out their ids and their
// order, since a caller that starts over uploads its files again. The form is part of stored hashes.
func Fingerprints(files []File) []string {
	var fingerprints []string
	for _, file := range files {
		fingerprints = append(fingerprints, file.SHA256+" "+file.Name)
	}
	slices.Sort(fingerprints)
	return fingerprints
}

// CheckPatterns checks an expect_files, and returns it without surrounding space, blanks and repeats.
func CheckPatterns(check *input.Check, given []string) []string {
	check.Count("expect_files", len(given), maxPatterns)
	var patterns []string
	for i, text := range given[:min(len(given), maxPatterns)] {
		pattern := strings.TrimSpace(text)
		if pattern == "" {
			continue
		}
		checkPattern(check, "expect_files."+strconv.Itoa(i), pattern)
		patterns = append(patterns, pattern)
	}
	return JoinPatterns(patterns)
}

// checkPattern refuses what no file would match, or not as its author thinks.
func checkPattern(check *input.Check, field, pattern string) {
	check.Optional(field, pattern, maxPatternLength)
	_, err := path.Match(globOf(pattern), "")
	switch {
	case strings.ContainsAny(pattern, `/\`):
		check.Add(field, "must have no slash or backslash, since it matches a file's name and not a path")
	case strings.ContainsFunc(pattern, unicode.IsControl):
		check.Add(field, "must have no control character")
	case strings.ContainsAny(pattern, "{}"):
		check.Add(field, "must have no braces; the wildcards are *, ? and [a-z]")
	case err != nil:
		check.Add(field, "has a [ that starts no set of characters such as [a-z]; write [[] for the sign itself")
	}
}

// JoinPatterns returns the patterns of all the lists, each once.
func JoinPatterns(lists ...[]string) []string {
	var joined []string
	for _, pattern := range slices.Concat(lists...) {
		if !slices.Contains(joined, pattern) {
			joined = append(joined, pattern)
		}
	}
	return joined
}

// CheckResultFiles refuses a result unless each of the request's patterns matches the name of one of its files.
func (r *Request) CheckResultFiles(files []File) error {
	var missing []string
	for _, pattern := range r.ExpectFiles {
		if !anyMatches(pattern, files) {
			missing = append(missing, pattern)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	problem := "has no file whose name matches " + strings.Join(missing, ", and none for ")
	refusal := fault.Invalid.New("missing_file",
		"The result %s, which the task's expect_files asks for. Nothing was stored and the task is unchanged. "+
			"Upload what is missing and send the result again with its files, or fail the task if you cannot.", problem)
	return refusal.About("files", problem).WithDetails(map[string][]string{"patterns": missing})
}

// anyMatches ignores letter case, so that *.png takes a camera's IMG_1.PNG.
func anyMatches(pattern string, files []File) bool {
	glob := globOf(pattern)
	return slices.ContainsFunc(files, func(file File) bool {
		matches, _ := path.Match(glob, strings.ToLower(file.Name)) // The pattern was checked when it was given.
		return matches
	})
}

// globOf returns a pattern as path.Match reads it. That writes [^a] for a shell's [!a].
func globOf(pattern string) string { return strings.ReplaceAll(strings.ToLower(pattern), "[!", "[^") }
