package sample

import (
	"context"
	"fmt"
	"slices"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch/column"
)

// ScalarColumns returns, in order, the names of a table's columns and struct
// fields that could be keys, as [Options.Keys] takes them. It reads at most one
// footer, so it misses a column that the last file lacks.
func ScalarColumns(ctx context.Context, t *table.Table) ([]string, error) {
	var names []string
	s := schema{table: t}
	if s.declare(); s.declared != nil {
		names = scalarNames(s.files[0].Fields)
	} else if t.Files.Len() > 0 {
		f, err := t.Files.At(t.Files.Len() - 1)
		if err != nil {
			return nil, err
		}
		reader, err := f.Store.Open(ctx, f.Entry)
		if err != nil {
			return nil, err
		}
		defer reader.Close()
		footer, err := parquet.ReadFooter(reader, f.Size)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name(), err)
		}
		names = scalarNames(footer.Schema.Fields)
	}
	for _, p := range t.Partitions {
		names = append(names, column.Path{p.Name}.String())
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func scalarNames(nodes []*parquet.Node) (names []string) {
	eachColumn(nil, nodes, func(path column.Path, n *parquet.Node) {
		if n.Shape == parquet.Scalar && !n.Repeated {
			names = append(names, path.String())
		}
	})
	return names
}
