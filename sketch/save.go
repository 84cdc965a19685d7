package sketch

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// section is one tagged part of a saved T. A reader skips a section that it
// does not know if the tag starts in lower case, and else refuses the file.
type section[T any] struct {
	tag string
	// present, unless nil, makes the section optional, and says whether a T has it.
	present func(*T) bool
	write   func(*T, *writer)
	read    func(*T, *reader)
}

const (
	tagSize = 4
	// maxRows bounds every count in a saved profile, so that sums of them cannot overflow.
	maxRows = 1 << 55
	// maxListed and maxHeaderSize bound the lists in a header, and the whole of it.
	maxListed     = 1 << 19
	maxHeaderSize = 32 << 20
)

// The modes fail only for invalid options. Paths and names need not be UTF-8.
var (
	headerEncoding = sync.OnceValue(func() cbor.EncMode {
		mode, _ := cbor.EncOptions{}.EncMode()
		return mode
	})
	headerDecoding = sync.OnceValue(func() cbor.DecMode {
		mode, _ := cbor.DecOptions{MaxArrayElements: maxListed, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
		return mode
	})
)

func (w *writer) header(v any) {
	w.data, _ = headerEncoding().Marshal(v) // plain data always encodes
}

func (r *reader) header(v any) {
	r.require(len(r.data) <= maxHeaderSize && headerDecoding().Unmarshal(r.data, v) == nil)
	r.data = nil
}

// MarshalBinary returns the table's profile as a file. The same profile always gives the same bytes.
func (t *Table) MarshalBinary() ([]byte, error) {
	var file bytes.Buffer
	if err := ArchiveOf(t).Save(context.Background(), &file); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

// Save writes the archive as a file, a few keys at a time.
func (a *Archive) Save(ctx context.Context, w io.Writer) error {
	var start, header writer
	a.Facts.writeHeader(&header)
	if len(header.data) > maxHeaderSize || headerDecoding().Wellformed(header.data) != nil {
		return errors.New("the table has too many partitions, locations or shards for a saved profile")
	}
	writeSections(&start, tableSections, &a.Facts)
	keys, size := slices.Clone(a.keys), int64(len(start.data))
	for k := range keys {
		if key := &keys[k]; key.isWhole() {
			var err error
			if *key, err = key.profile.Pack(); err != nil {
				return err
			}
		}
		size += int64(len(keys[k].data) + keys[k].at.Size())
	}
	return seal(w, size, start.data, func(yield func([]byte, error) bool) {
		for _, key := range keys {
			if data, err := a.bytesOf(key); !yield(data, cmp.Or(err, ctx.Err())) {
				return
			}
		}
	})
}

func writeSections[T any](body *writer, sections []section[T], v *T) {
	for _, s := range sections {
		if s.present == nil || s.present(v) {
			var w writer
			s.write(v, &w)
			body.section(s.tag, w.data)
		}
	}
}

// UnmarshalBinary reads a saved profile. It trusts nothing in the file, and
// allocates at most some MiB and a fixed multiple of its size. Errors wrap
// [ErrDamaged] or [ErrNewer], unless the file is no profile at all.
func (t *Table) UnmarshalBinary(file []byte) error {
	var read Table
	err := readFile(bytes.NewReader(file), int64(len(file)), &read, func(p *Profile, _ []byte) error {
		read.Keys = append(read.Keys, p)
		return nil
	})
	if err == nil {
		*t = read
	}
	return err
}

// ReadArchive is [Table.UnmarshalBinary] for a file of the given size, in memory that does not grow with its keys.
func ReadArchive(file io.Reader, size int64) (*Archive, error) {
	a := new(Archive)
	var waiting []Packed // the first keys, until it is known whether they are all
	err := readFile(file, size, &a.Facts, func(p *Profile, data []byte) (err error) {
		if waiting = append(waiting, Packed{profile: p, data: data}); len(a.keys)+len(waiting) <= wholeKeys {
			return nil
		}
		for _, key := range waiting {
			err = cmp.Or(err, a.Add(Packed{profile: key.profile.head(), data: key.data}))
		}
		waiting = nil
		return err
	})
	if err != nil {
		a.Close()
		return nil, err
	}
	for _, key := range waiting {
		a.keys = append(a.keys, Packed{profile: key.profile})
	}
	return a, nil
}

// readFile fills a table but for its keys, and gives those to a function, each with its sections.
func readFile(file io.Reader, size int64, t *Table, use func(*Profile, []byte) error) error {
	return unseal(file, size, func(r io.Reader, size int64) error {
		body := bodyReader{bufio.NewReader(r), size}
		data, err := body.run(false)
		if err == nil {
			err = readSections(data, tableSections, t)
		}
		for partitions := 0; err == nil && (body.left > 0 || partitions == 0); {
			p := new(Profile)
			if data, err = body.run(true); err == nil {
				err = readSections(data, keySections, p)
			}
			if partitions = cmp.Or(partitions, p.partitions); err == nil && p.partitions != partitions {
				err = damaged("its keys differ in their partitions")
			}
			if err == nil {
				err = use(p, data)
			}
		}
		return err
	})
}

// bodyReader cuts a body into the table's sections and those of each key.
type bodyReader struct {
	*bufio.Reader
	left int64
}

// run returns the sections up to the start of the next key.
func (b *bodyReader) run(ofKey bool) (data []byte, err error) {
	const usualKey = 2 << 20
	if ofKey {
		data = make([]byte, 0, min(b.left, usualKey))
	}
	for b.left > 0 {
		start, err := b.Peek(int(min(b.left, tagSize+binary.MaxVarintLen64)))
		if err != nil {
			return nil, errBody
		}
		r := reader{data: start}
		if string(r.take(tagSize)) == keySections[0].tag && (!ofKey || len(data) > 0) {
			break
		}
		size := r.number(b.left)
		if size += int64(len(start) - len(r.data)); r.failed || size > b.left {
			return nil, damaged("a section is cut short")
		}
		from := len(data)
		data, b.left = slices.Grow(data, int(size))[:from+int(size)], b.left-size
		if _, err := io.ReadFull(b, data[from:]); err != nil {
			return nil, errBody
		}
	}
	return data, nil
}

// readSections fills a T from a run of whole sections. The T may go on using their bytes.
func readSections[T any](data []byte, sections []section[T], v *T) error {
	payloads := make([][]byte, len(sections))
	for body := (reader{data: data}); len(body.data) > 0; {
		tag, payload := string(body.take(tagSize)), body.bytes()
		switch at := slices.IndexFunc(sections, func(s section[T]) bool { return s.tag == tag }); {
		case at >= 0 && payloads[at] != nil:
			return damaged("it has the section %s twice", tag)
		case at >= 0:
			payloads[at] = payload
		case tag[0] < 'a' || tag[0] > 'z':
			return fmt.Errorf("%w: it has a section %q", ErrNewer, tag)
		}
	}
	for i, s := range sections {
		if payloads[i] == nil && s.present != nil {
			continue
		}
		r := reader{data: payloads[i]}
		if s.read(v, &r); r.failed || len(r.data) > 0 {
			return damaged("its section %s is missing or invalid", s.tag)
		}
	}
	return nil
}
