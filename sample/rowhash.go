package sample

import (
	"github.com/auron/auron/sketch/key"
)

// Some rows are first sought in skimBytes of a page for each row up to the last, if that comes to at most mostSkim.
const skimBytes, mostSkim = 9, 256 << 10

// hashesAt returns the hashes of a plan's k'th key in some rows of a row group.
// They are often among the first of a page that is far longer.
func (l *lockstep) hashesAt(p *Plan, file *openFile, group *rowGroup, k int, rows []int64) (hashes []uint64, err error) {
	end, types := int(rows[len(rows)-1])+1, p.storedTypes(k)
	var name key.Name
	read := func(skim int) error {
		l.skim, hashes = skim, hashes[:0]
		return l.eachBatch(p, file, piece{group: group, first: rows[0], rows: end - int(rows[0])}, p.keyColumns[k], func(batch key.Batch, done int) bool {
			for first := rows[0] + int64(done); len(hashes) < len(rows) && rows[len(hashes)] < first+int64(batch.Rows()); {
				name = batch.AppendName(name[:0], int(rows[len(hashes)]-first))
				hashes = append(hashes, types.Hash(name))
			}
			return true
		})
	}
	if skimBytes*end > mostSkim || read(skimBytes*end) != nil {
		err = read(0)
	}
	return hashes, err
}

// eachHash visits the hash of a plan's k'th key in each row of a piece, until visit returns false.
func (l *lockstep) eachHash(p *Plan, file *openFile, pc piece, k int, c casts, types key.Types, visit func(row int64, hash uint64) bool) error {
	hasher, hashes := key.NewHasher(types), make([]uint64, batchRows)
	return l.eachBatch(p, file, pc, p.keyColumns[k], func(batch key.Batch, done int) bool {
		hashes := hashes[:batch.Rows()]
		c.apply(batch)
		hasher.Hash(hashes, batch)
		for row, hash := range hashes {
			if !visit(pc.first+int64(done+row), hash) {
				return false
			}
		}
		return true
	})
}
