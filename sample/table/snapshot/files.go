package snapshot

import (
	"time"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// Files is any number of a table's files, in bounded memory.
type Files struct {
	spill.List[File]
	// Bytes is their size.
	Bytes int64
	// Remote is set if reading any of them waits for a network.
	Remote bool
}

// Append adds a file.
func (l *Files) Append(f File) {
	l.List.Append(f)
	l.Bytes, l.Remote = l.Bytes+f.Size, l.Remote || f.Store.IsRemote()
}

// File is one file of a table.
type File struct {
	storage.File
	// Values holds the file's value of each of the table's Partitions. Where
	// one is nil the column is read from the file, if it is there.
	Values []*key.Value
	// Ranges bounds the columns from which the file's partition is computed.
	Ranges []Range
	// Deletes is nil if all its rows are live.
	Deletes *Deletes
}

// Range says that a field's values lie from Low to High.
type Range struct {
	Field     *Field
	Low, High key.Value
}

// Pack is part of [spill.Record].
func (f File) Pack(p *spill.Packer) {
	p.PutStrings(f.Path, f.Version, f.Target)
	p.PutFlags(f.IsFolder)
	p.Put(f.Size, f.Modified.Unix(), int64(f.Modified.Nanosecond()))
	p.PutShared(f.Store)
	spill.PutSlice(p, f.Values, func(v *key.Value) {
		if p.PutFlags(v != nil); v != nil {
			p.PutValues(*v)
		}
	})
	spill.PutSlice(p, f.Ranges, func(r Range) {
		p.PutShared(r.Field)
		p.PutValues(r.Low, r.High)
	})
	if p.PutFlags(f.Deletes != nil); f.Deletes != nil {
		f.Deletes.pack(p)
	}
}

// Unpack is part of [spill.Record].
func (File) Unpack(p *spill.Packer) (f File) {
	f.Entry = storage.Entry{
		Path: p.TakeString(), Version: p.TakeString(), Target: p.TakeString(),
		IsFolder: p.TakeFlag(), Size: p.Take(), Modified: time.Unix(p.Take(), p.Take()),
	}
	f.Store = spill.TakeShared[storage.Store](p)
	f.Values = spill.TakeSlice(p, func() *key.Value {
		if !p.TakeFlag() {
			return nil
		}
		return new(p.TakeValue())
	})
	f.Ranges = spill.TakeSlice(p, func() Range { return Range{spill.TakeShared[*Field](p), p.TakeValue(), p.TakeValue()} })
	if p.TakeFlag() {
		f.Deletes = unpackDeletes(p)
	}
	return f
}
