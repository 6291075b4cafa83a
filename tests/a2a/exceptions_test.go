package a2a_test

// exception is a test of the kit that does not pass.
type exception struct {
	// says is a part of its message, so that it cannot begin to fail for another cause unseen.
	says    string
	because string
}

var exceptions = map[string]exception{}
