package timing_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/services/tasks/internal/timing"
)

var today = time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)

func moment(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse("2006-01-02 15:04 -0700", text)
	require.NoError(t, err)
	return parsed
}

func TestTicksAroundTheChangesOfTheClocks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		cron, zone string
		// moments has the start, and then each tick.
		moments []string
	}{
		"a skipped time runs as the clocks jump": {"30 2 * * *", "Europe/Berlin", []string{
			"2026-03-28 12:00 +0100", "2026-03-29 03:00 +0200", "2026-03-30 02:30 +0200",
		}},
		"several skipped times run once": {"0,30 2,3 * * *", "America/New_York", []string{
			"2026-03-08 01:59 -0500", "2026-03-08 03:00 -0400", "2026-03-08 03:30 -0400", "2026-03-09 02:00 -0400",
		}},
		"a skipped midnight": {"@daily", "America/Santiago", []string{
			"2026-09-05 12:00 -0400", "2026-09-06 01:00 -0300", "2026-09-07 00:00 -0300",
		}},
		"a jump of half an hour": {"15 2 * * *", "Australia/Lord_Howe", []string{
			"2026-10-03 12:00 +1030", "2026-10-04 02:30 +1100", "2026-10-05 02:15 +1100",
		}},
		"a repeated time runs once": {"30 2 * * *", "Europe/Berlin", []string{
			"2026-10-24 12:00 +0200", "2026-10-25 02:30 +0200", "2026-10-26 02:30 +0100",
		}},
		"and not for one who asks between the two": {"30 1 * * *", "America/New_York", []string{
			"2026-11-01 01:10 -0500", "2026-11-02 01:30 -0500",
		}},
		"a later time that day keeps to the new clocks": {"0 9 * * *", "America/New_York", []string{
			"2026-10-31 12:00 -0400", "2026-11-01 09:00 -0500",
		}},
		"an hourly cron keeps its pace in spring": {"30 * * * *", "Europe/Berlin", []string{
			"2026-03-29 01:00 +0100", "2026-03-29 01:30 +0100", "2026-03-29 03:30 +0200",
		}},
		"and in autumn": {"30 * * * *", "Europe/Berlin", []string{
			"2026-10-25 02:00 +0200", "2026-10-25 02:30 +0200", "2026-10-25 02:30 +0100", "2026-10-25 03:30 +0100",
		}},
		"a leap day": {"0 0 29 2 *", "UTC", []string{
			"2026-06-15 12:00 +0000", "2028-02-29 00:00 +0000", "2032-02-29 00:00 +0000",
		}},
	} {
		parsed, err := timing.Parse(c.cron, c.zone, today)
		require.NoError(t, err, name)
		for i, expected := range c.moments[1:] {
			require.Equal(t, moment(t, expected).UTC(), parsed.Next(moment(t, c.moments[i])).UTC(), name)
		}
	}
}

func TestACronInWords(t *testing.T) {
	t.Parallel()
	for cron, words := range map[string]string{
		"* * * * *":             "Every minute",
		"*/15 9-17 * * MON-FRI": "Every 15 minutes from 09:00 to 17:45, on Monday to Friday",
		"*/25 * * * *":          "Every hour at minute 0, 25 and 50",
		"0 */3 * * *":           "Every full hour, but only in the hours 0, 3, 6, 9, 12, 15, 18 and 21",
		"@Hourly":               "Every full hour",
		"  0  9 * *\t* ":        "At 09:00, every day",
		"30 8,20 * * 6-7":       "At 08:30 and 20:30, on Saturday and Sunday",
		"0 0 * * 7":             "At 00:00, on Sunday",
		"0 0 1,15 1-3,7 *":      "At 00:00, on day 1 and 15 of the month, in January to March and July",
		"0 0 13 * 5":            "At 00:00, on day 13 of the month and also on Friday",
		"0 9 * * FRI-SUN":       "At 09:00, on Friday to Sunday",
		"0 0 1-31 * 5":          "At 00:00, every day",
	} {
		parsed, err := timing.Parse(cron, "UTC", today)
		require.NoError(t, err, cron)
		require.Equal(t, words, parsed.InWords(), cron)
	}
}

func TestABadCronIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for cron, cause := range map[string]string{
		"":                        "five fields",
		"0 0 9 * * *":             "five fields",
		"60 * * * *":              "above maximum (59)",
		"*/0 * * * *":             "step",
		"0 0 30 2 *":              "never comes",
		"* * 31 4 *":              "never comes",
		", * * * *":               "without a value",
		"TZ=UTC":                  "give that in timezone",
		"@every 1s":               "every 15 minutes",
		"0 9 * * Monday":          `has "monday" where it takes a number`,
		"@reboot":                 "cannot be read",
		strings.Repeat("1,", 101): "too long",
	} {
		_, err := timing.Parse(cron, "UTC", today)
		require.ErrorContains(t, err, cause, cron)
	}
}

func TestTimeZonesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	for stored, typed := range map[string]string{"UTC": "utc", "America/New_York": " america/new york "} {
		parsed, err := timing.Parse("@daily", typed, today)
		require.NoError(t, err)
		require.Equal(t, stored, parsed.Timezone)
	}
	for _, typed := range []string{"", "Local", "localtime", "Berlin", "+02:00", "Europe/../UTC", "Europe"} {
		_, err := timing.Parse("@daily", typed, today)
		require.ErrorContains(t, err, "timezone must be", typed)
	}
}
