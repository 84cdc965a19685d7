package parquet

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/auron/auron/sketch/kernel"
)

// padding is the spare capacity that every page buffer has, so that whole
// words and vectors can be loaded from its last bytes.
const padding = 64

var (
	errShortPage = errors.New("the page ends before its values do")
	errBadCode   = errors.New("a value is not in the dictionary")
)

// hybrid decodes Parquet's mix of repeated and bit-packed runs, in which
// levels and dictionary codes are stored. Its data must have padding.
type hybrid struct {
	data     []byte // what follows the current run
	width    uint
	greatest uint32 // of the values that read or unpack has given

	left     int    // values left in the current run
	repeated uint32 // its value, if packed is nil
	packed   []byte
	at       uint // values already taken from packed
}

// packedRun returns a hybrid of one bit-packed run that has no header.
func packedRun(data []byte, width uint) hybrid {
	return hybrid{width: width, packed: data, left: len(data) * 8 / int(width)}
}

// nextRun moves to a run that has values left.
func (h *hybrid) nextRun() error {
	for h.left == 0 {
		header, n := binary.Uvarint(h.data)
		if n <= 0 || header >= 1<<33 {
			return errShortPage
		}
		data, count := h.data[n:], int(header>>1)
		size := int(h.width+7) / 8
		switch {
		case h.width == 0:
			h.left, h.repeated, h.packed = count<<(3*(header&1)), 0, nil
		case header&1 == 1:
			h.left, h.packed, h.at = 8*count, data, 0
			if size = count * int(h.width); size > len(data) {
				// Some writers cut the last run short.
				size, h.left = len(data), len(data)*8/int(h.width)
			}
		case size > len(data):
			return errShortPage
		default:
			h.left, h.packed = count, nil
			h.repeated = binary.LittleEndian.Uint32(data[:4]) & (1<<(8*size) - 1)
		}
		h.data = data[size:]
	}
	return nil
}

// unpack fills dst from the current run, which is bit-packed and long enough.
func (h *hybrid) unpack(dst []uint32) {
	h.left -= len(dst)
	// The vector code starts on a whole byte, and is not worth calling for a few values.
	for len(dst) > 0 && (h.at%8 != 0 || len(dst) < 8) {
		at := h.at * h.width
		dst[0] = uint32(binary.LittleEndian.Uint64(h.packed[at/8:][:8]) >> (at % 8) & (1<<h.width - 1))
		h.greatest, dst = max(h.greatest, dst[0]), dst[1:]
		h.at++
	}
	if len(dst) > 0 {
		h.greatest = max(h.greatest, kernel.Unpack(dst, h.packed[h.at*h.width/8:], h.width))
		h.at += uint(len(dst))
	}
}

// read fills dst with the next values.
func (h *hybrid) read(dst []uint32) error {
	for len(dst) > 0 {
		if err := h.nextRun(); err != nil {
			return err
		}
		n := min(len(dst), h.left)
		if h.packed != nil {
			h.unpack(dst[:n])
		} else {
			kernel.Fill(dst[:n], h.repeated)
			h.left, h.greatest = h.left-n, max(h.greatest, h.repeated)
		}
		dst = dst[n:]
	}
	return nil
}

// skip passes over the next n values.
func (h *hybrid) skip(n int) error {
	for n > 0 {
		if err := h.nextRun(); err != nil {
			return err
		}
		take := min(n, h.left)
		h.left, h.at, n = h.left-take, h.at+uint(take), n-take
	}
	return nil
}

// tally adds one to counts[v] for each of the next n values, or leaves that pending
// in t, which suits their width. A repeated run costs one addition.
func (h *hybrid) tally(n int, counts []uint32, t *tuples) error {
	var buf [512]uint32
	for n > 0 {
		if err := h.nextRun(); err != nil {
			return err
		}
		take := min(n, h.left)
		switch {
		case h.packed == nil:
			if int(h.repeated) >= len(counts) {
				return errBadCode
			}
			counts[h.repeated] += uint32(take)
			h.left -= take
		case t.each > 0 && h.at%8 == 0 && take >= 8:
			take = min(take&^7, len(buf)*int(t.each))
			t.add(h.packed[h.at/8*h.width:], take, buf[:])
			h.left, h.at = h.left-take, h.at+uint(take)
		default:
			take = min(take, len(buf))
			if h.unpack(buf[:take]); int(h.greatest) >= len(counts) {
				return errBadCode
			}
			kernel.Histogram(counts, buf[:take])
		}
		n -= take
	}
	return nil
}

// count returns how many of the next n values equal the given one, which is
// the greatest that they may have.
func (h *hybrid) count(n int, value uint32) (int, error) {
	found := 0
	for n > 0 {
		if h.left == 0 && h.width == 1 && value == 1 {
			var ones int
			if n, ones = h.countShortRuns(n); n == 0 {
				return found + ones, nil
			}
			found += ones
		}
		if err := h.nextRun(); err != nil {
			return 0, err
		}
		take := min(n, h.left)
		switch {
		case h.packed == nil:
			found += take * int(bit(h.repeated == value))
			h.left -= take
		case h.width == 1:
			take = min(take, 56)
			word := binary.LittleEndian.Uint64(h.packed[h.at/8:][:8]) >> (h.at % 8)
			found += bits.OnesCount64(word & (1<<take - 1))
			h.left, h.at = h.left-take, h.at+uint(take)
		default:
			var buf [64]uint32
			take = min(take, len(buf))
			h.unpack(buf[:take])
			for _, v := range buf[:take] {
				found += int(bit(v == value))
			}
		}
		n -= take
	}
	return found, nil
}

// countShortRuns passes over whole runs of 1-bit values, at most n in all, while
// each lies within eight bytes. It returns what is left of n, and how many were ones. Scattered
// NULLs make runs of either kind and any length, so this takes no branch on those.
func (h *hybrid) countShortRuns(n int) (left, ones int) {
	data, at := h.data, 0
	for at+9 <= len(data) {
		header := int(data[at])
		count, packed := header>>1, -(header & 1)
		values, size := count+7*count&packed, 1+(count-1)&packed
		word := binary.LittleEndian.Uint64(data[at+1:at+9:at+9]) & (1<<(8*size%64) - 1)
		if header >= 0x80 || size > 7 || values > n {
			break
		}
		ones += bits.OnesCount64(word)&packed | count&-int(bit(word == 1))&^packed
		at, n = at+1+size, n-values
	}
	h.data = data[at:]
	return n, ones
}

// skipRepeats passes over the next n values if one run shows that they all
// equal the given one, and reports whether it did.
func (h *hybrid) skipRepeats(n int, value uint32) bool {
	if h.nextRun() != nil || h.packed != nil || h.repeated != value || h.left < n {
		return false
	}
	h.left -= n
	return true
}
