package parquet

import (
	"reflect"
	"testing"
	"unsafe"

	"github.com/auron/auron/sketch/spill"
)

// Every field is set by reflection, so that a new one cannot be forgotten.
func TestPackedChunkKeepsEveryField(t *testing.T) {
	want := Chunk{Leaf: new(Leaf)}
	fields := reflect.ValueOf(&want).Elem()
	for i := range fields.NumField() {
		f := reflect.NewAt(fields.Field(i).Type(), unsafe.Pointer(fields.Field(i).UnsafeAddr())).Elem()
		if f.CanInt() {
			f.SetInt(int64(i*i*i - 10))
		} else if f.Kind() == reflect.Bool {
			f.SetBool(true)
		}
	}
	var p spill.Packer
	want.Pack(&p)
	p.PutStrings("after")
	if got := UnpackChunk(&p); got != want || p.TakeString() != "after" || len(p.Bytes) > 0 {
		t.Errorf("got %+v, want %+v; %d bytes are left", got, want, len(p.Bytes))
	}
}
