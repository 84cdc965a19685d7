package sample

import "testing"

// SampleAbove makes an automatic sample start at so many rows, for one test.
func SampleAbove(t *testing.T, rows int64) {
	fullScanRows = rows
	t.Cleanup(func() { fullScanRows = FullScanRows })
}
