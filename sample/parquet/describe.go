package parquet

import "github.com/parquet-go/parquet-go/format"

// IsPresent reports whether a definition level is that of a value, and not of a NULL.
func (l *Leaf) IsPresent(definition uint32) bool { return definition == l.maxDefinition }

// IsFixed reports whether the column stores byte strings that all have the given length.
func (l *Leaf) IsFixed(length int) bool {
	return l.physical == format.FixedLenByteArray && l.width == length && l.Type.Scale == 0 && l.Type.Precision == 0
}
