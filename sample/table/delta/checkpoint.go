package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/key"
)

// rowsAtOnce is how many rows of a checkpoint are in memory.
const rowsAtOnce = 1024

// readCheckpoint visits the actions of a Parquet checkpoint or sidecar, but for its tombstones.
func readCheckpoint(ctx context.Context, f storage.File, visit func(action) error) error {
	return snapshot.ReadColumns(ctx, f, func(c *snapshot.Columns, group int) error {
		g := checkpointGroup{Columns: c, group: group, cells: map[*parquet.Leaf]*snapshot.Cells{}}
		if g.find("add.path") == nil && g.find("sidecar.path") == nil {
			return errors.New("damaged checkpoint: it has no column of files")
		}
		for rows := int(c.Rows(group)); g.end < rows && g.err == nil; {
			g.end = min(rows, g.end+rowsAtOnce)
			for _, a := range g.actions() {
				if g.err == nil {
					g.err = visit(a)
				}
			}
		}
		return g.err
	})
}

// checkpointGroup reads a row group of a checkpoint, and keeps the first error.
// Its methods return each kind of action by its row, up to the end.
type checkpointGroup struct {
	*snapshot.Columns
	group, end int
	cells      map[*parquet.Leaf]*snapshot.Cells
	err        error
}

func (g *checkpointGroup) actions() (actions []action) {
	for _, d := range g.adds() {
		actions = append(actions, action{Add: d})
	}
	for _, d := range g.sidecars() {
		actions = append(actions, action{Sidecar: d})
	}
	for _, p := range g.protocols() {
		actions = append(actions, action{Protocol: p})
	}
	for _, m := range g.metadata() {
		actions = append(actions, action{Metadata: m})
	}
	return actions
}

func (g *checkpointGroup) adds() map[int]*dataFile {
	adds := start(g, "add.path", func(v key.Value) *dataFile { return &dataFile{Path: v.Bytes} })
	fill(g, adds, "add.size", func(d *dataFile, v key.Value) { d.Size = v.Word })
	fillMap(g, adds, "add.partitionValues", func(d *dataFile) *map[string]string { return &d.PartitionValues })
	vectors := start(g, "add.deletionVector.storageType", func(v key.Value) *vector { return &vector{StorageType: v.Bytes} })
	fill(g, vectors, "add.deletionVector.pathOrInlineDv", func(d *vector, v key.Value) { d.PathOrInlineDv = v.Bytes })
	fill(g, vectors, "add.deletionVector.offset", func(d *vector, v key.Value) { d.Offset = &v.Word })
	fill(g, vectors, "add.deletionVector.sizeInBytes", func(d *vector, v key.Value) { d.SizeInBytes = v.Word })
	fill(g, vectors, "add.deletionVector.cardinality", func(d *vector, v key.Value) { d.Cardinality = v.Word })
	for row, d := range adds {
		d.DeletionVector = vectors[row]
	}
	return adds
}

func (g *checkpointGroup) sidecars() map[int]*dataFile {
	sidecars := start(g, "sidecar.path", func(v key.Value) *dataFile { return &dataFile{Path: v.Bytes} })
	fill(g, sidecars, "sidecar.sizeInBytes", func(d *dataFile, v key.Value) { d.SizeInBytes = v.Word })
	return sidecars
}

func (g *checkpointGroup) protocols() map[int]*protocol {
	protocols := start(g, "protocol.minReaderVersion", func(v key.Value) *protocol { return &protocol{MinReaderVersion: v.Word} })
	fill(g, protocols, "protocol.readerFeatures", func(p *protocol, v key.Value) { p.ReaderFeatures = append(p.ReaderFeatures, v.Bytes) })
	return protocols
}

func (g *checkpointGroup) metadata() map[int]*metadata {
	all := start(g, "metaData.schemaString", func(v key.Value) *metadata { return &metadata{SchemaString: v.Bytes} })
	fill(g, all, "metaData.partitionColumns", func(m *metadata, v key.Value) { m.PartitionColumns = append(m.PartitionColumns, v.Bytes) })
	fillMap(g, all, "metaData.configuration", func(m *metadata) *map[string]string { return &m.Configuration })
	return all
}

func (g *checkpointGroup) find(path string) *parquet.Node { return g.Find(strings.Split(path, ".")...) }

// each visits the cells of a scalar, or of a list of them, that are left before the end. A column that is absent has none.
func (g *checkpointGroup) each(node *parquet.Node, visit func(snapshot.Cell)) {
	for node != nil && len(node.Children) == 1 {
		node = node.Children[0]
	}
	switch {
	case node == nil || g.err != nil:
	case node.Leaf == nil:
		g.err = fmt.Errorf("damaged checkpoint: %q is not a scalar", node.Name)
	default:
		if g.cells[node.Leaf] == nil {
			g.cells[node.Leaf], g.err = g.Cells(g.group, node.Leaf)
		}
		if g.err == nil {
			g.err = g.cells[node.Leaf].Until(g.end, visit)
		}
	}
}

// start makes an action of each row that has a value in a column.
func start[T any](g *checkpointGroup, path string, create func(key.Value) *T) map[int]*T {
	actions := map[int]*T{}
	g.each(g.find(path), func(c snapshot.Cell) {
		if !c.Null {
			actions[c.Row] = create(c.Value)
		}
	})
	return actions
}

// fill gives the actions their values in a column.
func fill[T any](g *checkpointGroup, actions map[int]*T, path string, set func(*T, key.Value)) {
	if len(actions) == 0 {
		return
	}
	g.each(g.find(path), func(c snapshot.Cell) {
		if !c.Null && actions[c.Row] != nil {
			set(actions[c.Row], c.Value)
		}
	})
}

// fillMap is fill for a map of strings, whose keys and values lie in step in two columns.
func fillMap[T any](g *checkpointGroup, actions map[int]*T, path string, mapOf func(*T) *map[string]string) {
	node := g.find(path)
	if node == nil || len(actions) == 0 {
		return
	}
	if len(node.Children) != 1 || len(node.Children[0].Children) != 2 {
		g.err = cmp.Or(g.err, fmt.Errorf("damaged checkpoint: %s is not a map", path))
		return
	}
	var names []key.Value
	g.each(node.Children[0].Children[0], func(c snapshot.Cell) {
		if actions[c.Row] != nil {
			names = append(names, c.Value)
		}
	})
	g.each(node.Children[0].Children[1], func(c snapshot.Cell) {
		if len(names) == 0 || actions[c.Row] == nil {
			return
		}
		if m := mapOf(actions[c.Row]); !names[0].Null {
			if *m == nil {
				*m = map[string]string{}
			}
			(*m)[names[0].Bytes] = c.Bytes
		}
		names = names[1:]
	})
}
