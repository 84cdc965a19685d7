package parquet

import "io"

// HeaderRead is the most that a Cursor asks for when it wants only a page's header, as a rule.
const HeaderRead = 4 * headerGuess

// Toucher makes the reads that a [Cursor] makes, but decodes nothing. A file
// that keeps what it is asked for is then ready for the Cursor.
type Toucher struct{ cursor Cursor }

// NewToucher starts on a chunk.
func NewToucher(file io.ReaderAt, chunk Chunk) *Toucher {
	t := &Toucher{Cursor{dry: true}}
	t.cursor.Open(file, chunk, chunk.Leaf.Type)
	return t
}

// Skip is [Cursor.Skip].
func (t *Toucher) Skip(n int64) error { return t.cursor.Skip(n) }

// Touch is [Cursor.Leap] to a value, and the reading of n from there.
func (t *Toucher) Touch(to int64, n int) error {
	err := t.cursor.Leap(to)
	for n > 0 && err == nil {
		var ready int
		ready, err = t.cursor.Ready()
		n, t.cursor.left = n-ready, max(0, ready-n)
	}
	return err
}
