package timing

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzACronThatIsTakenTicksOnwards(f *testing.F) {
	const springChange, autumnChange = 1_806_195_600, 1_824_944_400
	f.Add("0 9 * * 1-5", "UTC", uint32(0))
	f.Add("30 2 * * sat-sun", "europe/berlin", uint32(springChange-60))
	f.Add("*/15 * * * 7", "Europe/Berlin", uint32(autumnChange-60))
	f.Add("0 * 1,15 * *", "Australia/Lord_Howe", uint32(springChange))
	f.Add(" @Daily ", "America/Santiago", uint32(springChange))
	f.Add("0 0 30 2 *", "Local", uint32(1))
	f.Fuzz(func(t *testing.T, cronText, zone string, seconds uint32) {
		now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		if moment := time.Unix(int64(seconds), 0); moment.After(now) {
			now = moment
		}
		read, err := Parse(cronText, zone, now)
		if err != nil {
			return
		}
		tick := read.Next(now)
		require.True(t, tick.After(now))
		require.Zero(t, tick.Second())
		require.True(t, read.Next(tick.Add(-time.Second)).Equal(tick), "a tick does not depend on when it is sought")

		stored, err := Parse(read.Cron, read.Timezone, now)
		require.NoError(t, err)
		require.True(t, stored.Next(now).Equal(tick))
	})
}
