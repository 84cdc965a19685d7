package column_test

import (
	"reflect"
	"testing"

	"github.com/auron/auron/sketch/column"
)

// FuzzParseList checks that any name survives quoting, and that what parses prints as it parsed.
func FuzzParseList(f *testing.F) {
	for _, text := range []string{"a, s.f", "`odd, ``name`.x", " a . b ", "`", "a,,b", "``", "é\x00\xff"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		paths, _ := column.ParseList(text)
		for _, path := range append(paths, column.Path{text}, column.Path{"s", text}) {
			if again, err := column.ParseList(path.String()); err != nil || !reflect.DeepEqual(again, []column.Path{path}) {
				t.Fatalf("%q prints as %s, which reads as %q: %v", []string(path), path, again, err)
			}
		}
	})
}

// FuzzParseConditions checks that no name, once quoted, can act as an operator or a separator.
func FuzzParseConditions(f *testing.F) {
	f.Add("a<=>b", "c,d AND e")
	f.Add("a==b", "`")
	f.Add("a`,b=c", "")
	f.Add("x = y, `z`", "")
	f.Fuzz(func(t *testing.T, a, b string) {
		if c, err := column.ParseConditions(a); err == nil {
			left, leftErr := column.ParseList(c.Left)
			right, rightErr := column.ParseList(c.Right)
			if leftErr == nil && rightErr == nil && len(left) != len(right) {
				t.Fatalf("%q pairs %q with %q", a, left, right)
			}
		}
		a, b = column.Path{a}.String(), column.Path{b}.String()
		for operator, separator := range map[string]string{"=": ",", "==": " AND ", "<=>": "\nand\t"} {
			text := a + operator + b + separator + b + operator + a
			want := column.Conditions{Left: a + "," + b, Right: b + "," + a, NullSafe: operator == "<=>"}
			if got, err := column.ParseConditions(text); err != nil || got != want {
				t.Fatalf("%s reads as %+v: %v", text, got, err)
			}
		}
		if _, err := column.ParseConditions(a + "=" + b + ",x<=>y"); err == nil {
			t.Fatalf("%s=%s may be mixed with <=>", a, b)
		}
	})
}
