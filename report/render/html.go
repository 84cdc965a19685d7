package render

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/auron/auron/report"
)

//go:embed html/*.tmpl
var templateFiles embed.FS

//go:embed html/style.css
var styleSheet string

//go:embed html/copy.js
var copyScript string

// templates are parsed at the first report, so that no other run waits for them.
var templates = sync.OnceValue(func() *template.Template {
	digest := sha256.Sum256([]byte(copyScript))
	return template.Must(template.New("").Funcs(template.FuncMap{
		"text":       report.Printable,
		"style":      func() template.CSS { return template.CSS(styleSheet) },
		"script":     func() template.JS { return template.JS(copyScript) },
		"scriptHash": func() string { return base64.StdEncoding.EncodeToString(digest[:]) },
	}).ParseFS(templateFiles, "html/*.tmpl"))
})

// HTML writes reports as one page that needs no other file and no network. A
// report has the curve of rows per key only if [report.Job.Ranks] asked for it.
type HTML struct {
	// Command is the one that made the report. Its recipe options apply even if it has no name.
	Command Command
	// Version is auron's, for the foot of the page.
	Version string
}

// document is what every kind of page has.
type document struct {
	Title   string
	Sources []fact
	Command string
	Version string
}

func (h HTML) document(title string, sources []fact, keys ...[]string) document {
	d := document{Title: title, Sources: sources, Version: h.Version}
	if h.Command.Name != "" {
		var flags []string
		for _, key := range keys {
			flags = append(flags, "--key "+shellWord(strings.Join(key, ",")))
		}
		d.Command = strings.Join(h.Command.with(nil, flags...), " ")
	}
	return d
}

// Skew writes a table's report.
func (h HTML) Skew(w io.Writer, r *report.Skew) error {
	return templates().ExecuteTemplate(w, "skew", h.skewView(r))
}

// Join writes a join's report.
func (h HTML) Join(w io.Writer, r *report.Join) error {
	return templates().ExecuteTemplate(w, "join", h.joinView(r))
}

// Diff writes what changed between two tables.
func (h HTML) Diff(w io.Writer, d *report.Diff) error {
	return templates().ExecuteTemplate(w, "diff", h.diffView(d))
}
