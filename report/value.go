package report

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/auron/auron/sketch/key"
)

// Value is the value of a key.
type Value struct {
	// Text has each column's text, or nil for NULL.
	Text []*string `json:"value"`
	// Hex is set only if a string is not UTF-8, which JSON cannot hold. It has
	// the bytes of each such column, and nil for the others.
	Hex []*string `json:"value_hex,omitempty"`

	Key   key.Key   `json:"-"`
	Types key.Types `json:"-"`
}

// NewValue returns the Value of a key.
func NewValue(types key.Types, k key.Key) Value {
	v := Value{Text: make([]*string, len(k)), Key: k, Types: types}
	for i, t := range types {
		if k[i].Null {
			continue
		}
		text := t.Format(k[i])
		if !utf8.ValidString(text) {
			if v.Hex == nil {
				v.Hex = make([]*string, len(k))
			}
			v.Hex[i], text = new(hex.EncodeToString([]byte(text))), strings.ToValidUTF8(text, "\uFFFD")
		}
		v.Text[i] = &text
	}
	return v
}

// labelWidth is the most columns of a terminal that one value's label takes.
const labelWidth = 38

// Label returns the key for people to read. Strings are quoted, so that blank
// ones show, and have their control characters escaped. Long ones lose their middle.
func (v Value) Label() string { return v.LabelWithin(labelWidth) }

// LabelWithin is [Value.Label] with so many columns for each value.
func (v Value) LabelWithin(width int) string {
	parts := make([]string, len(v.Key))
	for i, t := range v.Types {
		value := v.Key[i]
		text := t.Format(value)
		readable := t.Kind == key.Binary && !strings.ContainsFunc(value.Bytes, func(r rune) bool { return r < ' ' || r > '~' })
		if !value.Null && (t.Kind == key.String || readable) {
			text = strconv.Quote(value.Bytes)
		}
		parts[i] = Shorten(text, width)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// cells measures text in the same way in every locale, so that a report does not depend on it.
var cells = runewidth.Condition{StrictEmojiNeutral: true}

// Width returns the columns of a terminal that some text takes.
func Width(text string) int { return cells.StringWidth(text) }

// Shorten cuts the middle out of text that is wider than the given columns.
func Shorten(text string, width int) string {
	whole, tail := Width(text), width*10/labelWidth
	if whole <= width {
		return text
	}
	end := strings.TrimLeft(cells.TruncateLeft(text, whole-tail, ""), " ") // the space stands for half a wide character
	return cells.Truncate(text, width-tail, "…") + end
}

// Printable escapes whatever in a user's text could steer a terminal or end a line.
func Printable(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || !unicode.IsPrint(r) {
			fmt.Fprint(&out, strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}
