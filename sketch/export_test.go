package sketch

// The fuzz test works on bodies, since it could never guess a checksum.
var (
	Seal   = seal
	Unseal = unseal
)

// Pruned reports whether the profile has dropped candidates.
func (p *Profile) Pruned() bool { return p.candidates.ledger != nil }

// ListedRows returns the rows that the list of candidates holds of each key, by its name.
func (p *Profile) ListedRows() map[string]int64 {
	rows := map[string]int64{}
	for i := range p.candidates.entries {
		e := &p.candidates.entries[i]
		rows[string(p.candidates.name(e))] = e.value.rows
	}
	return rows
}
