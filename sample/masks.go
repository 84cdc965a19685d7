package sample

import (
	"context"
	"encoding/binary"
	"sync"

	"github.com/auron/auron/sketch/kernel"
)

// maskRows is the most rows of which masks remember a bit. To remember a row group at all takes as much as maskCost.
const maskRows, maskCost = 1 << 27, 1 << 10

// masks remembers which rows pass the filter and are not deleted, so that the
// parts of a plan find that out once. It is safe for concurrent use.
type masks struct {
	groups   int  // how many of the plan's first row groups there is room for
	complete bool // whether it takes no more; set while no part runs

	mu   sync.Mutex
	bits map[maskKey][]byte
}

// maskKey is a piece, by its row group's place and its first row.
type maskKey struct {
	place int
	first int64
}

// newMasks returns empty masks for as many of some row groups as there is room for.
func newMasks(groups *groupList) (*masks, error) {
	m, room := &masks{bits: map[maskKey][]byte{}}, int64(maskRows)
	return m, groups.Each(func(g *rowGroup) error {
		if g.filtered {
			room -= g.rows + maskCost
		}
		if room >= 0 {
			m.groups++
		}
		return nil
	})
}

// passingRows is liveRows, by way of the plan's masks if it has any.
func (r *reader) passingRows(ctx context.Context, file *openFile, pc piece) ([]byte, error) {
	m := r.plan.masks
	if m == nil || pc.window > 0 || pc.group.place >= m.groups {
		return r.liveRows(ctx, file, pc)
	}
	if bits := m.find(pc); bits != nil {
		r.passBuf = kernel.Resize(r.passBuf, 8*len(bits))
		for i, b := range bits {
			// Each byte gets a copy of b and keeps its own bit of it, which the sum carries to the top.
			spread := uint64(b) * 0x0101010101010101 & 0x8040201008040201
			binary.LittleEndian.PutUint64(r.passBuf[8*i:], (spread+0x7f7f7f7f7f7f7f7f)>>7&0x0101010101010101)
		}
		return r.passBuf[:pc.rows], nil
	}
	pass, err := r.liveRows(ctx, file, pc)
	if err == nil && !m.complete {
		m.keep(pc, pass)
	}
	return pass, err
}

func (m *masks) find(pc piece) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.bits[maskKey{pc.group.place, pc.first}]
}

func (m *masks) keep(pc piece, pass []byte) {
	bits := make([]byte, (len(pass)+7)/8)
	for row, passes := range pass {
		bits[row/8] |= passes << (row % 8)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bits[maskKey{pc.group.place, pc.first}] = bits
}
