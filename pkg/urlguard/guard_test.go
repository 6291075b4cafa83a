package urlguard

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

const listed = "NAS.local., n8n:5678 192.168.1.20,100.64.0.0/10,[fd12::1]:8443,fd7a:115c::/32,10.0.0.5:80"

func TestAListOpensOnlyTheURLsThatItCovers(t *testing.T) {
	guard := New(false, listed)
	for _, text := range []string{
		"http://nas.local:81", "http://Nas.Local./", "http://192.168.1.20:9", "http://0xc0a80114",
		"http://[::ffff:192.168.1.20]", "https://100.101.102.103", "https://[fd12::1]:8443", "http://[fd7a:115c::7]",
		"http://10.0.0.5", "https://example.com",
	} {
		_, err := guard.Parse(text)
		require.NoError(t, err, text)
	}
	for _, text := range []string{
		"http://192.168.1.21", "https://10.0.0.5", "https://[fd12::1]", "http://localhost", "http://127.0.0.1",
		"http://169.254.169.254", "http://metadata.google.internal", "http://[64:ff9b::192.168.1.20]",
	} {
		_, err := guard.Parse(text)
		require.ErrorIs(t, err, ErrPrivate, text)
	}
}

func TestAPrivateNamePassesIfItCanResolveToAListedAddress(t *testing.T) {
	for _, c := range []struct {
		list   List
		url    string
		passes bool
	}{
		{"127.0.0.1", "http://localhost:81", true},
		{"::1", "http://app.localhost", true},
		{"127.0.0.1:80", "http://localhost:81", false},
		{"localhost", "http://127.0.0.1", false},
		{"192.168.1.0/24", "http://printer.local", true},
		{"nas.local", "http://printer.local", false},
	} {
		_, err := New(false, c.list).Parse(c.url)
		require.Equal(t, c.passes, err == nil, "%s with %s", c.url, c.list)
	}
}

func TestWhatAListLetsADiallerReach(t *testing.T) {
	guard := New(false, listed)
	require.True(t, guard.OpensName("n8n", "5678"))
	require.False(t, guard.OpensName("n8n", "22"))
	require.False(t, guard.OpensName("other.nas.local", "80"))
	require.False(t, guard.OpensName(".", "80"))

	for address, want := range map[string]bool{
		"203.0.113.1:443": true, "100.64.0.1:443": true, "[::ffff:10.0.0.5]:80": true,
		"10.0.0.5:22": false, "192.168.1.1:80": false, "127.0.0.1:80": false,
	} {
		require.Equal(t, want, guard.OpensAddress(netip.MustParseAddrPort(address)), address)
	}
}

func TestAFaultyListIsRefusedAndOpensNothing(t *testing.T) {
	for _, text := range []string{"1", "false", "localhost", "n8n,", listed} {
		require.NoError(t, new(List).UnmarshalText([]byte(text)), text)
	}
	for _, text := range []string{
		"yes", "2", "*", "*.lan", "10.0.0.0/33", "10.0.0", "10.0.0.256", "nas.lan:0", "http://nas.lan", "10.0.0.1,1",
	} {
		require.ErrorContains(t, new(List).UnmarshalText([]byte(text)), "must be 1 or 0, or a list", text)
		require.Empty(t, New(false, List(text)).exceptions, text)
	}
}

func TestADialIsCheckedByItsAddress(t *testing.T) {
	var guard Guard
	require.NoError(t, guard.CheckDial("tcp", "192.0.2.1:443", nil))
	for _, address := range []string{"127.0.0.1:443", "192.168.0.1:443", "[::ffff:10.0.0.1]:443", "[fe80::1]:443", ""} {
		require.ErrorIs(t, guard.CheckDial("tcp", address, nil), ErrPrivate, address)
	}
}
