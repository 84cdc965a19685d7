package sketch

import "encoding/binary"

// writer builds a body, or one section of it.
type writer struct{ data []byte }

func (w *writer) number(n int64) { w.data = binary.AppendUvarint(w.data, uint64(n)) }

func (w *writer) numbers(ns []int64) {
	for _, n := range ns {
		w.number(n)
	}
}

func (w *writer) bytes(b []byte) {
	w.number(int64(len(b)))
	w.data = append(w.data, b...)
}

func (w *writer) section(tag string, payload []byte) {
	w.data = append(w.data, tag...)
	w.bytes(payload)
}

// reader takes a body or a section apart. After a failure it gives only zeros.
type reader struct {
	data   []byte
	failed bool
}

// require fails unless something holds.
func (r *reader) require(holds bool) {
	if !holds {
		r.data, r.failed = nil, true
	}
}

// number reads a number that is not negative and at most the given one.
func (r *reader) number(most int64) int64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || most < 0 || n > uint64(most) {
		r.require(false)
		return 0
	}
	r.data = r.data[size:]
	return int64(n)
}

// small reads a number if it takes one byte, as most do. Unlike number, it is inlined.
func (r *reader) small() (n int64, ok bool) {
	if ok = len(r.data) > 0 && r.data[0] < 0x80; ok {
		n, r.data = int64(r.data[0]), r.data[1:]
	}
	return n, ok
}

// numbers fills a list with numbers that add up to at most the given one, and returns their sum.
func (r *reader) numbers(ns []int64, most int64) (sum int64) {
	for i := range ns {
		n, small := r.small()
		if !small {
			n = r.number(max(0, most-sum))
		}
		if n != 0 { // memory that is never written costs nothing
			ns[i], sum = n, sum+n
		}
	}
	r.require(sum <= most)
	return sum
}

// count reads the length of a list whose every item takes at least the given bytes.
func (r *reader) count(most, itemSize int) int {
	return int(r.number(int64(min(most, len(r.data)/itemSize))))
}

func (r *reader) take(n int) []byte {
	if r.require(n <= len(r.data)); r.failed {
		return make([]byte, min(n, 8))
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) bytes() []byte { return r.take(r.count(MaxFileSize, 1)) }

func (r *reader) word() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }

func (w *writer) word(n uint64) { w.data = binary.LittleEndian.AppendUint64(w.data, n) }
