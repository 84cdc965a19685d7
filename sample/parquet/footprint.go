package parquet

// Footprint returns about how many bytes the Cursor holds.
func (c *Cursor) Footprint() int {
	return cap(c.pages.buf) + cap(c.pages.expanded) + cap(c.dictionaryPage) + 4*cap(c.tuples.counts) +
		c.dictionaryValues.buf.Footprint() + c.dictionaryWide.Footprint() + cap(c.values.decoded) + cap(c.values.strings.joined)
}
