package client

import "strings"

// DefaultOrigin is where replyslip serve listens. No command ever falls back to someone else's relay.
const DefaultOrigin = "http://localhost:3000"

// ParseOrigin returns the bare origin of a relay's URL as people paste it.
func ParseOrigin(text string) (string, error) {
	relay, err := (&Client{Origin: text}).Public()
	if err != nil {
		return "", err
	}
	return relay.URL(), nil
}

// SameRelay reports whether two origins are one, allowing for the two common names of this machine.
func SameRelay(a, b string) bool {
	loopback := strings.NewReplacer("//localhost:", "//127.0.0.1:")
	return loopback.Replace(a) == loopback.Replace(b)
}
