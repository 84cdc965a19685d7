package snapshot

import (
	"reflect"
	"testing"
	"time"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

type someSource struct{ PositionSource }

func TestPackedFileKeepsEveryField(t *testing.T) {
	store, _, _ := new(storage.Locator).Locate("/")
	entry := storage.Entry{Path: "/a\xff", IsFolder: true, Size: -1, Modified: time.Unix(7, 8), Version: "v", Target: "/b"}
	deletes := Deletes{[]Positions{{someSource{}, "place"}}, []*ValueDeletes{{Fields: []*Field{{ID: 3}}}}, 4}
	full := File{
		storage.File{Entry: entry, Store: store}, []*key.Value{nil, &key.Null, {Word: -5}, {Bytes: "x"}},
		[]Range{{&Field{ID: 2}, key.Value{Word: 1}, key.Value{Word: 2}}}, &deletes,
	}
	for field, value := range reflect.ValueOf(entry).Fields() {
		if value.IsZero() {
			t.Errorf("the test does not set %s", field.Name)
		}
	}
	var p spill.Packer
	full.Pack(&p)
	File{}.Pack(&p)
	if got := (File{}).Unpack(&p); !reflect.DeepEqual(got, full) {
		t.Errorf("got %+v, want %+v", got, full)
	}
	if got := (File{}).Unpack(&p); !got.Modified.IsZero() || got.Store != nil || got.Deletes != nil || got.Values != nil || len(p.Bytes) > 0 {
		t.Errorf("the empty file is %+v, and %d bytes are left", got, len(p.Bytes))
	}
}
