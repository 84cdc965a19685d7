package render_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/auron/auron/report/render"
)

// FuzzYAML has a parser of YAML find the JSON's data, whatever text and number it holds.
func FuzzYAML(f *testing.F) {
	for i, text := range []string{
		"", "no", "007", " a: b # c ", `"],{\`, `\"`, "<&>", "a\nb\r\t\x00\a\x1b", "\x7f", "\u0085\u00a0\u2028\ufeff\uffff", "é日😀\U000e0001", "\xff",
	} {
		f.Add(text, []float64{0, 1e-7, -2.5, 1e22}[i%4])
	}
	f.Fuzz(func(t *testing.T, text string, number float64) {
		type object = map[string]any
		wide := object{"a": text, "b": number, "c": nil, "d": false}
		data := object{
			"on": []any{wide, object{"on": text}, []any{}, []any{wide, []any{text, nil, true}}, text},
			"of": object{"empty": object{}, "wide": wide, "list": []any{number, text}},
			// These are written in parts.
			"long": []any{object{"on": slices.Repeat([]any{wide}, 100), "wide": wide}, wide},
		}
		want, err := json.Marshal(data)
		if err != nil {
			t.Skip("JSON has no such number")
		}
		var out bytes.Buffer
		var parsed, a, b any
		if err := errors.Join(render.YAML(&out, data), yaml.Unmarshal(out.Bytes(), &parsed)); err != nil {
			t.Fatalf("%v in\n%s", err, &out)
		}
		got, err := json.Marshal(parsed)
		if err := errors.Join(err, json.Unmarshal(got, &a), json.Unmarshal(want, &b)); err != nil || !reflect.DeepEqual(a, b) {
			t.Errorf("got %s (%v), want %s, from\n%s", got, err, want, &out)
		}
	})
}
