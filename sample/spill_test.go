package sample

import "testing"

// SpillEarly has the surveys of a test put almost all of their chunks in a file.
func SpillEarly(t *testing.T) {
	before := spillFrom
	spillFrom = 500
	t.Cleanup(func() { spillFrom = before })
}
