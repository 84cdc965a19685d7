package sample

import (
	"fmt"
	"os"
)

// spillFrom is the most bytes of packed chunks that a survey keeps in memory.
var spillFrom = 8 << 20

// spill is a temporary file that has no name, so it goes when the plan or the
// process does. Once written, it may be read concurrently.
type spill struct {
	file *os.File
	size int64
}

// extent is some bytes of a spill.
type extent struct {
	offset int64
	size   int
}

func (s *spill) write(data []byte) (at extent, err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "auron-"); err == nil {
			err = os.Remove(s.file.Name())
		}
	}
	if err == nil {
		_, err = s.file.Write(data)
	}
	at, s.size = extent{s.size, len(data)}, s.size+int64(len(data))
	return at, spillFailure(err)
}

// read returns some extents, end to end.
func (s *spill) read(extents []extent) (data []byte, err error) {
	for _, e := range extents {
		data = append(data, make([]byte, e.size)...)
		if _, err := s.file.ReadAt(data[len(data)-e.size:], e.offset); err != nil {
			return nil, spillFailure(err)
		}
	}
	return data, nil
}

func spillFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("a table of so many columns and row groups needs a temporary file, in TMPDIR: %w", err)
}
