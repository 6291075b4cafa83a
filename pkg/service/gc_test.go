package service

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheHeapsHeadroomFollowsThePaceOfGarbageWithinBounds(t *testing.T) {
	t.Parallel()
	const mib = 1 << 20
	for name, tc := range map[string]struct{ inUse, perSecond, want float64 }{
		"idle":               {inUse: 10, perSecond: 0, want: 8},
		"some calls":         {inUse: 10, perSecond: 10, want: 40},
		"full load":          {inUse: 10, perSecond: 500, want: 96},
		"many waits":         {inUse: 400, perSecond: 10, want: 60},
		"many waits, loaded": {inUse: 400, perSecond: 500, want: 200},
	} {
		require.InDelta(t, tc.want, headroom(tc.inUse*mib, tc.perSecond*mib)/mib, 0.01, name)
	}
}

func TestATinyHeapGetsNoMoreThanItsHeadroom(t *testing.T) {
	t.Parallel()
	const mib = 1 << 20
	require.InDelta(t, 96, gcPercent(0.5*mib, 500*mib)/100*goHeapMinimum/mib, 0.01)
	require.InDelta(t, 96, gcPercent(10*mib, 500*mib)/100*10, 0.01)
}
