package timing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxTimesNamed is how many times of day are spelled out.
const maxTimesNamed = 6

// starBit is set by the library in a field that was written as *.
const starBit = 1 << 63

// span is the values that a field can have. The library keeps a field as one bit for each.
type span struct{ first, last int }

var (
	minutes  = span{0, 59}
	hours    = span{0, 23}
	days     = span{1, 31}
	months   = span{1, 12}
	weekdays = span{0, 6}
)

func (s span) values(bits uint64) []int {
	var set []int
	for value := s.first; value <= s.last; value++ {
		if bits&(1<<value) != 0 {
			set = append(set, value)
		}
	}
	return set
}

func (s span) isFull(bits uint64) bool { return len(s.values(bits)) == s.last-s.first+1 }

// TickInWords names a moment by the zone's clocks.
func (t Timing) TickInWords(tick time.Time) string {
	return tick.In(t.zone).Format("Monday 2 January 2006 at 15:04 MST")
}

// InWords says when the cron ticks, such as "At 09:00, on Monday to Friday".
func (t Timing) InWords() string {
	words := t.timesInWords()
	onDays := t.daysInWords()
	if onDays != "" {
		words += ", " + onDays
	} else if strings.HasPrefix(words, "At") {
		words += ", every day"
	}
	if !months.isFull(t.spec.Month) {
		words += ", in " + ranges(months.values(t.spec.Month), monthName)
	}
	return words
}

func (t Timing) timesInWords() string {
	atMinutes := minutes.values(t.spec.Minute)
	atHours := hours.values(t.spec.Hour)
	if len(atMinutes)*len(atHours) <= maxTimesNamed {
		var times []string
		for _, hour := range atHours {
			for _, minute := range atMinutes {
				times = append(times, clock(hour, minute))
			}
		}
		return "At " + list(times)
	}

	pace := paceInWords(atMinutes)
	firstHour := atHours[0]
	lastHour := atHours[len(atHours)-1]
	switch {
	case hours.isFull(t.spec.Hour):
		return pace
	case lastHour-firstHour+1 == len(atHours):
		return pace + " from " + clock(firstHour, atMinutes[0]) + " to " + clock(lastHour, slices.Max(atMinutes))
	default:
		return pace + ", but only in the hours " + ranges(atHours, strconv.Itoa)
	}
}

// paceInWords says when a cron ticks within an hour.
func paceInWords(atMinutes []int) string {
	step := 60 / len(atMinutes)
	isEven := step*len(atMinutes) == 60
	for i, minute := range atMinutes {
		isEven = isEven && minute == i*step
	}
	switch {
	case !isEven:
		return "Every hour at minute " + ranges(atMinutes, strconv.Itoa)
	case step == 1:
		return "Every minute"
	case step == 60:
		return "Every full hour"
	default:
		return fmt.Sprintf("Every %d minutes", step)
	}
}

// daysInWords is empty for every day. As in any cron, either of the two fields is enough if neither is a star.
func (t Timing) daysInWords() string {
	onDates := "on day " + ranges(days.values(t.spec.Dom), strconv.Itoa) + " of the month"
	// A week reads from Monday.
	fromMonday := span{1, 7}.values(t.spec.Dow | (t.spec.Dow&1)<<7)
	onWeekdays := "on " + ranges(fromMonday, weekdayName)

	anyDate := days.isFull(t.spec.Dom)
	anyWeekday := weekdays.isFull(t.spec.Dow)
	switch {
	case t.spec.Dom&starBit != 0 && !anyWeekday:
		return onWeekdays
	case t.spec.Dow&starBit != 0 && !anyDate:
		return onDates
	case anyDate || anyWeekday:
		return ""
	default:
		return onDates + " and also " + onWeekdays
	}
}

func clock(hour, minute int) string { return fmt.Sprintf("%02d:%02d", hour, minute) }

func monthName(month int) string { return time.Month(month).String() }

func weekdayName(day int) string { return time.Weekday(day % 7).String() }

// ranges names rising values, and three or more in a row by their ends.
func ranges(values []int, name func(int) string) string {
	var items []string
	for len(values) > 0 {
		length := 1
		for length < len(values) && values[length] == values[0]+length {
			length++
		}
		if length < 3 {
			items = append(items, name(values[0]))
			values = values[1:]
			continue
		}
		items = append(items, name(values[0])+" to "+name(values[length-1]))
		values = values[length:]
	}
	return list(items)
}

func list(items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
