package render

import (
	"io"

	"github.com/auron/auron/report"
)

// Join writes a join's report.
func (t Terminal) Join(w io.Writer, r *report.Join) error {
	p := page{Terminal: t}
	p.verdict(r.Finding, joinSubject(r))
	p.blank()
	if len(r.Keys) > 0 {
		p.joinKeys(r)
		p.blank()
	}
	p.facts(joinFacts(r))
	p.histogram(r.Finding, r.Left.Job.TargetSize)
	p.blank()
	p.advice(r.Finding)
	p.suggest(p.Command.nextForJoin(r))
	p.blank()
	p.source("Tables", r.Left)
	p.source("", r.Right)
	return p.writeTo(w)
}

func (p *page) joinKeys(r *report.Join) {
	rows := [][]string{{"KEY", "LEFT ROWS", "RIGHT ROWS", "", "OUTPUT ROWS", "KIND"}}
	both := func(k report.JoinKey) int64 { return k.LeftRows.Estimate + k.RightRows.Estimate }
	full := fullBar(both(r.Keys[0]), r.Left, r.Right)
	var hot []bool
	for _, k := range r.Keys {
		rows, hot = append(rows, []string{
			k.Label(), span(k.LeftRows), span(k.RightRows), bar(float64(both(k))/float64(full), barWidth*2/3),
			span(k.OutputRows), kind(k.Kind, k.Hot, k.Explodes),
		}), append(hot, k.Hot)
	}
	p.keyTable("lrrlrl", rows, hot, r.Verdict)
}
