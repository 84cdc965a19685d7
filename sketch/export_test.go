package sketch

import (
	"bytes"
	"io"
	"slices"
)

// Seal and Unseal let the fuzz test work on bodies, since it could never guess a checksum.
func Seal(body []byte) ([]byte, error) {
	var file bytes.Buffer
	err := seal(&file, int64(len(body)), slices.Clone(body), func(func([]byte, error) bool) {})
	return file.Bytes(), err
}

func Unseal(file []byte) (body []byte, err error) {
	err = unseal(bytes.NewReader(file), int64(len(file)), func(r io.Reader, _ int64) error {
		body, err = io.ReadAll(r)
		return err
	})
	return body, err
}

// Pruned reports whether the profile has dropped candidates.
func (p *Profile) Pruned() bool { return p.listed().ledger != nil }

// ListedRows returns the rows that the list of candidates holds of each key, by its name.
func (p *Profile) ListedRows() map[string]int64 {
	rows, c := map[string]int64{}, p.listed()
	for i := range c.entries {
		e := &c.entries[i]
		rows[string(c.name(e))] = e.value.rows
	}
	return rows
}
