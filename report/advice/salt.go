package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/report"
)

// pieceShare returns the part of a key that its largest piece gets. Rows that
// agree in every salt column get the same salt.
func (k *heavyKey) pieceShare() float64 { return k.alike + (1-k.alike)/float64(k.pieces) }

func (m *model) saltAdvice(note string) (a report.Advice, s salting, ok bool) {
	s = m.salt()
	split := s.split()
	if len(split) == 0 {
		return a, s, false
	}
	size := " of at most " + report.Size(m.job.TargetSize)
	if slices.ContainsFunc(split, func(k *heavyKey) bool { return k.output > 0 }) {
		size = ""
	}
	a = m.advise(report.Salt, s.after, s.keys, "Cut each hot key into pieces%s: %s. %s", size,
		listAs(split, func(k *heavyKey) string { return fmt.Sprintf("%s into %d", k.label(), k.pieces) }), note)
	for i := range a.Keys {
		a.Keys[i].Salts = s.salts[i]
	}
	a.RowsCopied, a.Partitions = whole(s.copied), len(m.loads)
	return a, s, true
}

// saltOffer is saltAdvice for a list of offers.
func (m *model) saltOffer(note string) []report.Advice {
	if a, _, ok := m.saltAdvice(note); ok {
		return []report.Advice{a}
	}
	return nil
}

// saltNotes warns if a salt would not spread a key's rows.
func (s *side) saltNotes(a report.Advice) []string {
	const why = "Give the salt a column that varies, such as an id, and never rand(), which can lose rows when a task is retried."
	if len(s.SaltColumns) == 0 {
		return []string{"The rows of a key do not vary: there is no other column to hash, so a salt would leave them together. " + why}
	}
	for _, p := range a.Keys {
		if alike := s.Alike[string(s.Types.Pack(p.Key))]; len(p.Salts) > 1 && alike*float64(len(p.Salts)) > 1 {
			return []string{fmt.Sprintf("The salt columns hardly vary within the key %s: %s of the rows sampled agree in %s, and would stay together. %s",
				p.Label(), report.Percent(alike), strings.Join(s.SaltColumns, ", "), why)}
		}
	}
	return nil
}
