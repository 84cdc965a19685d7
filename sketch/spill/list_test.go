package spill

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type item struct {
	rank, serial int64
	text         string
	owner        *int
}

func (i item) Pack(p *Packer) {
	p.Put(i.rank, i.serial)
	p.PutStrings(i.text)
	p.PutShared(i.owner)
}

func (item) Unpack(p *Packer) item {
	return item{p.Take(), p.Take(), p.TakeString(), TakeShared[*int](p)}
}

// fill returns a list and its items, whose texts do not compress.
func fill(n, textBytes int) (*List[item], []item) {
	source, owners := rand.NewChaCha8([32]byte{}), []*int{nil, new(1), new(2)}
	random, l, items, text := rand.New(source), new(List[item]), make([]item, n), make([]byte, textBytes)
	for i := range items {
		_, _ = source.Read(text)
		items[i] = item{random.Int64N(1000) - 500, int64(i), string(text), owners[random.IntN(3)]}
		l.Append(items[i])
	}
	return l, items
}

func TestListAgainstASlice(t *testing.T) {
	for _, n := range []int{0, 1, RunLength - 1, RunLength, RunLength + 1, 2*RunLength - 1, 3 * RunLength, 5*RunLength + 77} {
		l, want := fill(n, ListRoom/(5*RunLength/2))
		if spilled := l.file.file != nil; l.Len() != n || spilled != (n > 2*RunLength) {
			t.Errorf("%d items: the length is %d, and there is a file: %t", n, l.Len(), spilled)
		}
		var got []item
		keep := func(i *item) error { got = append(got, *i); return nil }
		check := func(what string, err error, want []item) {
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%d items: %s gives %d that differ, or %v", n, what, len(got), err)
			}
			got = nil
		}
		check("Each", l.Each(keep), want)
		check("Runs", l.Runs(func(run []item) error { got = append(got, run[:min(len(run), RunLength)]...); return nil }), want)
		check("Range", l.Range(n/3, n-n/7, keep), want[n/3:n-n/7])
		for i := n - 1; i >= 0; i -= 997 {
			if found, err := l.At(i); err != nil || found != want[i] {
				t.Fatalf("%d items: item %d differs, or %v", n, i, err)
			}
		}
		slices.SortStableFunc(want, func(a, b item) int { return cmp.Compare(a.rank, b.rank) })
		check("Sorted", l.Sorted(func(a, b *item) int { return cmp.Compare(a.rank, b.rank) }, keep), want)
	}
}

func TestAVisitStopsAtItsFirstError(t *testing.T) {
	l, _ := fill(2*RunLength+5, 0)
	errStop, visits := errors.New("stop"), 0
	stop := func(*item) error { visits++; return errStop }
	if !errors.Is(l.Each(stop), errStop) || !errors.Is(l.Sorted(func(*item, *item) int { return 0 }, stop), errStop) || visits != 2 {
		t.Errorf("an error is lost, or there were %d visits", visits)
	}
}

func TestAListThatCouldNotSpillIsNeverShorter(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	l, _ := fill(RunLength+1, 2*ListRoom/RunLength)
	_, atErr := l.At(RunLength)
	skip := func(*item) error { return nil }
	for _, err := range []error{atErr, l.Each(skip), l.Runs(func([]item) error { return nil }), l.Sorted(func(*item, *item) int { return 0 }, skip)} {
		if err == nil || !strings.Contains(err.Error(), "TMPDIR") {
			t.Errorf("got %v", err)
		}
	}
}
