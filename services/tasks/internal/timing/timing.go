// Package timing reads a cron and its time zone, and says when they tick.
package timing

import (
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // A container may have no zones of its own.

	"github.com/robfig/cron/v3"

	"github.com/replyslip-go/replyslip/pkg/input"
)

const (
	maxCronLength = 200
	maxZoneLength = 64
	// longestShift is more than any zone is ahead of UTC or behind it.
	longestShift = 24 * time.Hour
)

var (
	zoneName     = regexp.MustCompile(`^[A-Z][\w+-]*(/[\w+-]+)*$`)
	unknownValue = regexp.MustCompile(`parsing (".*"): invalid syntax$`)
	wordOfZone   = regexp.MustCompile(`[A-Za-z]+`)
	upToSeventh  = regexp.MustCompile(`^(\w+)-7$`)
	upToSunday   = regexp.MustCompile(`^(mon|tue|wed|thu|fri|sat)-sun$`)
)

// Timing is a cron in a time zone.
type Timing struct {
	Cron     string
	Timezone string

	spec cron.SpecSchedule
	zone *time.Location
}

// Check reads the inputs cron and timezone. The Timing is of use only if it has added no issue.
func Check(check *input.Check, cronText, timezone string, now time.Time) Timing {
	t := Timing{Cron: strings.Join(strings.Fields(cronText), " "), zone: loadZone(timezone)}
	if t.zone == nil {
		check.Add("timezone", "must be the name of a time zone, such as Europe/Berlin, America/New_York or UTC")
		t.zone = time.UTC
	}
	t.Timezone = t.zone.String()

	var problem string
	t.spec, problem = parse(strings.ToLower(t.Cron))
	if problem != "" {
		check.Add("cron", "%s", problem)
	} else if t.Next(now).IsZero() {
		check.Add("cron", "names a date that never comes")
	}
	return t
}

// Parse is Check for a caller with no other inputs.
func Parse(cronText, timezone string, now time.Time) (Timing, error) {
	var check input.Check
	t := Check(&check, cronText, timezone, now)
	return t, check.Err()
}

// loadZone returns nil for an unknown name. It also tries the usual capitals, as for europe/berlin or utc.
func loadZone(name string) *time.Location {
	name = strings.ReplaceAll(strings.TrimSpace(name), " ", "_")
	capitalised := wordOfZone.ReplaceAllStringFunc(strings.ToLower(name), capitalise)
	for _, spelling := range []string{name, capitalised, strings.ToUpper(name)} {
		// Local would be each replica's own zone.
		if len(spelling) > maxZoneLength || !zoneName.MatchString(spelling) || spelling == "Local" {
			continue
		}
		zone, err := time.LoadLocation(spelling)
		if err == nil {
			return zone
		}
	}
	return nil
}

func capitalise(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// parse returns a problem that reads on from the input's name, or none.
func parse(text string) (spec cron.SpecSchedule, problem string) {
	fields := strings.Fields(text)
	switch {
	case len(text) > maxCronLength:
		return spec, "is too long"
	case strings.Contains(text, "="):
		return spec, "must not name a time zone; give that in timezone"
	case strings.HasPrefix(text, "@every"):
		return spec, "does not take @every; write */15 * * * * for every 15 minutes"
	case len(fields) == 5:
		fields[4] = withSundayAsZero(fields[4])
	case !strings.HasPrefix(text, "@"):
		return spec, "must have five fields (minute, hour, day, month, weekday), such as 0 9 * * 1-5"
	}

	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		// The library wraps no error, and its words for this one are those of strconv.
		unknown := unknownValue.FindStringSubmatch(err.Error())
		if unknown != nil {
			return spec, "has " + unknown[1] + " where it takes a number, a range such as 1-5, or a name such as mon"
		}
		return spec, "cannot be read: " + err.Error()
	}
	spec = *parsed.(*cron.SpecSchedule)
	if slices.Contains([]uint64{spec.Minute, spec.Hour, spec.Dom, spec.Month, spec.Dow}, 0) {
		return spec, "has a field without a value"
	}
	return spec, ""
}

// withSundayAsZero rewrites a Sunday that ends the week, as in 7 or sat-sun. The library has it only at the start.
func withSundayAsZero(weekdays string) string {
	items := strings.Split(weekdays, ",")
	for i, item := range items {
		item = upToSunday.ReplaceAllString(item, "$1-7")
		items[i] = upToSeventh.ReplaceAllString(item, "$1-6,0")
		if item == "7" {
			items[i] = "0"
		}
	}
	return strings.Join(items, ",")
}

// Next returns the first tick after a moment, or the zero time if none comes within five years.
//
// A time of day ticks when the clocks first reach it. So one that they skip ticks as they jump, and one that they
// repeat ticks only once. The library would drop the first and double the second, so it is given only readings of the
// clocks, as times in UTC. A cron that names every hour has no time of day, and keeps its pace through both changes.
func (t Timing) Next(after time.Time) time.Time {
	spec := t.spec
	if hours.isFull(spec.Hour) {
		spec.Location = t.zone
		return spec.Next(after)
	}

	spec.Location = time.UTC
	for reading := spec.Next(t.readingAt(after)); !reading.IsZero(); reading = spec.Next(reading) {
		tick := t.firstReached(reading)
		if tick.After(after) {
			return tick
		}
	}
	return time.Time{}
}

// readingAt returns what the zone's clocks show at a moment.
func (t Timing) readingAt(moment time.Time) time.Time { return moment.UTC().Add(t.offsetAt(moment)) }

func (t Timing) offsetAt(moment time.Time) time.Duration {
	_, seconds := moment.In(t.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// firstReached returns the first moment at which the zone's clocks show a reading, or have jumped over it.
func (t Timing) firstReached(reading time.Time) time.Time {
	byOldOffset := reading.Add(-t.offsetAt(reading.Add(-longestShift)))
	byNewOffset := reading.Add(-t.offsetAt(byOldOffset))
	if t.readingAt(byNewOffset).Equal(reading) {
		return byNewOffset
	}
	jump, _ := byOldOffset.In(t.zone).ZoneBounds()
	return jump
}
