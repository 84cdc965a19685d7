package parquet

import (
	"io"

	"github.com/parquet-go/parquet-go/format"
)

// HeaderRead is the most that a Cursor asks for when it wants only a page's header, as a rule.
const HeaderRead = 4 * headerGuess

// Touch makes the reads that a Cursor makes to skip some values of a chunk and
// take n more, but decodes nothing. A file that keeps what it is asked for is
// then ready for the Cursor.
func Touch(file io.ReaderAt, chunk Chunk, skip, n int64) error {
	var r pageReader
	r.open(file, chunk)
	for passed := int64(0); passed < skip+n; r.skip() {
		if err := r.next(); err != nil {
			return err
		}
		passed += int64(r.header.values())
		if passed > skip || r.header.Type == format.DictionaryPage {
			if err := r.needBody(int(r.header.CompressedSize)); err != nil {
				return err
			}
		}
	}
	return nil
}
