package sample

const (
	// taskPieces is the most pieces in one task.
	taskPieces = 64
	// Small row groups share a task up to either size, if that leaves tasksEach for every worker.
	sharedRows, sharedBytes, tasksEach = 1 << 15, 2 << 20, 16
)

// tasks returns the index of each task's first piece, and last the number of pieces.
//
// Windows in one row group share a task, and so its pages and dictionary. Small
// row groups share one so that workers seldom wait for one another.
func (p *Plan) tasks(pieces []piece) (starts []int) {
	mostRows := min(sharedRows, p.rows()/int64(tasksEach*p.Workers))
	var rows, size int64
	for i, pc := range pieces {
		own := p.groups[pc.group].size()
		rows, size = rows+int64(pc.rows), size+own
		fits := rows <= mostRows && size <= sharedBytes
		if pc.window > 0 {
			fits = i > 0 && pc.group == pieces[i-1].group && rows <= pieceRows
		}
		if i == 0 || !fits || i-starts[len(starts)-1] == taskPieces {
			starts, rows, size = append(starts, i), int64(pc.rows), own
		}
	}
	return append(starts, len(pieces))
}

// size returns the bytes of the planned chunks, decompressed.
func (g *rowGroup) size() (bytes int64) {
	for i := range g.chunks {
		bytes += g.chunks[i].Uncompressed
	}
	return bytes
}
