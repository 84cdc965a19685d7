package table

import (
	"path"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/auron/auron/sample/storage"
)

// glob is a pattern for the paths below a root.
type glob struct {
	root, pattern string
	matched       atomic.Bool
}

// visit reports whether an entry is wanted, and returns the glob if it still
// applies below it. A nil glob wants everything.
func (g *glob) visit(e storage.Entry) (*glob, bool) {
	if g == nil {
		return nil, true
	}
	relative := strings.TrimPrefix(e.Path[len(g.root):], "/")
	if !isHidden(path.Base(relative)) && doublestar.MatchUnvalidated(g.pattern, relative) {
		g.matched.Store(true)
		return nil, true
	}
	parts, depth := strings.Split(g.pattern, "/"), strings.Count(relative, "/")+1
	prefix := strings.Join(parts[:min(depth, len(parts))], "/")
	if strings.Contains(prefix, "**") || !doublestar.ValidatePattern(prefix) { // cut inside braces
		return g, e.IsFolder
	}
	return g, e.IsFolder && depth < len(parts) && doublestar.MatchUnvalidated(prefix, relative)
}

// covers reports whether the glob matches a file below its root, or a folder above the file.
func (g *glob) covers(file string) bool {
	for ; len(file) > len(g.root); file = path.Dir(file) {
		if doublestar.MatchUnvalidated(g.pattern, strings.TrimPrefix(file[len(g.root):], "/")) {
			return true
		}
	}
	return false
}
