package sketch

// Table is the profile of a table: what was read, and what was found of each key.
type Table struct {
	Path   string
	Format string
	// Files and Bytes describe the files that a filter's partitions leave.
	Files int
	Bytes int64
	// RowGroups counts those that were not pruned.
	RowGroups int
	// Columns are the names of the top-level columns.
	Columns []string
	// Where is the filter that the rows passed, if any.
	Where string

	RowsRead  int64 // in the row groups that were not pruned
	BytesRead int64

	Keys []*Profile
}
