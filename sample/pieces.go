package sample

const (
	// pieceRows is the most rows in one task. Larger row groups are shared among workers.
	pieceRows = 1 << 21
	// taskPieces is the most pieces in one task.
	taskPieces = 64
	// Small row groups share a task up to either size, if that leaves tasksEach for every worker.
	sharedRows, sharedBytes, tasksEach = 1 << 15, 2 << 20, 16
)

// piece is a run of rows in a row group.
type piece struct {
	group  *rowGroup
	first  int64
	rows   int
	window int64 // the number of the sample's window that it is part of, or zero
}

// reading is the pieces that one pass over a table reads.
type reading struct {
	rows int64
	// batches visits them in order, as many at a time as fit in memory.
	batches func(visit func([]piece) error) error
}

// everyRow cuts every row group into equal pieces.
func (p *Plan) everyRow() reading {
	return reading{p.rows(), func(visit func([]piece) error) error {
		return p.groups.Runs(func(groups []rowGroup) error {
			pieces := make([]piece, 0, len(groups))
			for i, g := range groups {
				n := (g.rows + pieceRows - 1) / pieceRows
				size := (g.rows + n - 1) / n
				for first := int64(0); first < g.rows; first += size {
					pieces = append(pieces, piece{group: &groups[i], first: first, rows: int(min(size, g.rows-first))})
				}
			}
			return visit(pieces)
		})
	}}
}

// tasks returns the index of each task's first piece, and last the number of pieces.
//
// Windows in one row group share a task, and so its pages and dictionary. Small
// row groups share one so that workers seldom wait for one another.
func (p *Plan) tasks(pieces []piece) (starts []int) {
	mostRows := min(sharedRows, p.rows()/int64(tasksEach*p.Workers))
	var rows, size int64
	for i, pc := range pieces {
		own := pc.group.size()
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
