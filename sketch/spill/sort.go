package spill

import (
	"cmp"
	"slices"
	"sort"
)

// Sorted visits the items in the order of a comparison, and those that tie in
// the list's order, until visit fails. It takes a block of memory for each run.
func (l *List[T]) Sorted(compare func(a, b *T) int, visit func(item *T) error) error {
	var runs List[T]
	defer runs.file.Close()
	var last []*T // the run that is not whole, which need not be packed
	err := l.Runs(func(run []T) error {
		order := make([]*T, len(run))
		for i := range run {
			order[i] = &run[i]
		}
		if slices.SortStableFunc(order, compare); len(run) < RunLength {
			last = order
			return nil
		}
		for _, item := range order {
			runs.Append(*item)
		}
		return failure(runs.file.err)
	})
	if err != nil {
		return err
	}
	// The queue has the runs that have items left, by their next, the least last.
	var queue []*cursor[T]
	enqueue := func(c *cursor[T]) error {
		if err := c.fill(&runs); err != nil || len(c.items) == 0 {
			return err
		}
		queue = slices.Insert(queue, sort.Search(len(queue), func(i int) bool {
			return cmp.Or(compare(c.items[0], queue[i].items[0]), c.run-queue[i].run) > 0
		}), c)
		return nil
	}
	for blocks := range slices.Chunk(runs.blocks, runBlocks) {
		err = cmp.Or(err, enqueue(&cursor[T]{run: len(queue), blocks: blocks}))
	}
	for err = cmp.Or(err, enqueue(&cursor[T]{run: len(queue), items: last})); err == nil && len(queue) > 0; {
		c := queue[len(queue)-1]
		if err = visit(c.items[0]); err == nil {
			queue, c.items = queue[:len(queue)-1], c.items[1:]
			err = enqueue(c)
		}
	}
	return err
}

// cursor is what is left of a sorted run.
type cursor[T Record[T]] struct {
	run    int
	items  []*T
	blocks []Extent // that follow them
}

// fill unpacks the next block, if there is one and no item is left.
func (c *cursor[T]) fill(runs *List[T]) error {
	if len(c.items) > 0 || len(c.blocks) == 0 {
		return nil
	}
	items, err := runs.unpack(c.blocks[:1])
	c.items, c.blocks = make([]*T, len(items)), c.blocks[1:]
	for i := range items {
		c.items[i] = &items[i]
	}
	return err
}
