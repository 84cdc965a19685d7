package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// leastPartSize is less than the bytes that the structures in a footer's lists take on average.
const leastPartSize = 4

var errNesting = errors.New("its structures nest as Parquet's do not")

// thriftReader decodes structures from memory. The decoder allocates for any
// list that is declared, and skips unknown fields by recursion, so this
// refuses lists that the bytes cannot hold and nesting that Parquet never has.
type thriftReader struct {
	thrift.BytesReader
	decoder *thrift.Decoder
	size    int
	parts   int   // the structures in lists so far
	open    []int // for each level of nesting, the structures that have yet to end
}

// decode fills v, which then shares data, and returns the bytes used.
func (r *thriftReader) decode(data []byte, v any) (int, error) {
	if r.decoder == nil {
		r.BytesReader = new(thrift.CompactProtocol).NewReaderFromBytes(nil)
		r.decoder = thrift.NewDecoder(r)
	}
	r.ResetBytes(data)
	r.size, r.parts, r.open = len(data), 0, r.open[:0]
	err := r.decoder.Decode(v)
	return r.BytesRead(), err
}

// enter starts on a run of structures, one level down.
func (r *thriftReader) enter(structures int) error {
	if r.open = append(r.open, structures); len(r.open) > thriftDepthLimit {
		return errNesting
	}
	return nil
}

func (r *thriftReader) ReadField() (thrift.Field, error) {
	field, err := r.BytesReader.ReadField()
	switch top := len(r.open) - 1; {
	case err != nil:
	case field.Type == thrift.STRUCT:
		err = r.enter(1)
	case field.Type == thrift.STOP && top >= 0:
		if r.open[top]--; r.open[top] == 0 {
			r.open = r.open[:top]
		}
	}
	return field, err
}

func (r *thriftReader) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	switch size := int(list.Size); {
	case err != nil || size == 0:
	case size > r.size-r.BytesRead():
		err = io.ErrUnexpectedEOF
	case list.Type == thrift.LIST || list.Type == thrift.SET || list.Type == thrift.MAP:
		err = errNesting
	case list.Type != thrift.STRUCT:
	case r.parts+size > footerPartsLimit:
		err = fmt.Errorf("it exceeds the limit of %d parts", footerPartsLimit)
	case r.parts+size > r.size/leastPartSize:
		err = io.ErrUnexpectedEOF
	default:
		r.parts += size
		err = r.enter(size)
	}
	return list, err
}

func (r *thriftReader) ReadSet() (thrift.Set, error) {
	list, err := r.ReadList()
	return thrift.Set(list), err
}

// ReadMap passes a map of scalars, which a later version of Parquet might have.
func (r *thriftReader) ReadMap() (thrift.Map, error) {
	m, err := r.BytesReader.ReadMap()
	if err == nil && m.Size > 0 && max(m.Key, m.Value) > thrift.BINARY {
		err = errNesting
	}
	return m, err
}

// Discard lets the decoder skip a field without copying it.
func (r *thriftReader) Discard(n int) (int, error) {
	return r.BytesReader.(interface{ Discard(int) (int, error) }).Discard(n)
}
