package filter

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/auron/auron/sketch/column"
)

type tokenKind uint8

const (
	end tokenKind = iota
	word
	quotedName
	number
	text
	symbol
)

type token struct {
	kind tokenKind
	text string
}

func (t token) String() string {
	if t.kind == end {
		return "the end"
	}
	return fmt.Sprintf("%q", t.text)
}

// symbols has each symbol before those that start it.
var symbols = []string{"<=>", "<=", ">=", "<>", "!=", "==", "=", "<", ">", "(", ")", ",", ".", "-", "+"}

func lex(source string) ([]token, error) {
	var tokens []token
	for {
		if source = strings.TrimSpace(source); source == "" {
			return append(tokens, token{kind: end}), nil
		}
		t, rest, err := nextToken(source)
		if err != nil {
			return nil, err
		}
		tokens, source = append(tokens, t), rest
	}
}

func nextToken(s string) (token, string, error) {
	switch s[0] {
	case '`':
		name, rest, closed := column.CutQuoted(s)
		if !closed {
			return token{}, "", errors.New("a backtick is not closed")
		}
		return token{quotedName, name}, rest, nil
	case '\'', '"':
		return cutText(s)
	}
	if n := numberLength(s); n > 0 && wordLength(s[n:]) == 0 {
		return token{number, s[:n]}, s[n:], nil
	}
	if n := wordLength(s); n > 0 {
		return token{word, s[:n]}, s[n:], nil
	}
	for _, sym := range symbols {
		if rest, ok := strings.CutPrefix(s, sym); ok {
			return token{symbol, sym}, rest, nil
		}
	}
	return token{}, "", fmt.Errorf("unexpected %q", []rune(s)[0])
}

func wordLength(s string) int {
	return len(s) - len(strings.TrimLeftFunc(s, func(r rune) bool {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	}))
}

func numberLength(s string) int {
	const digits = "0123456789"
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(s, digits), "."), digits)
	if !strings.ContainsAny(s[:len(s)-len(rest)], digits) {
		return 0
	}
	if len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		exponent := strings.TrimPrefix(strings.TrimPrefix(rest[1:], "+"), "-")
		if after := strings.TrimLeft(exponent, digits); len(after) < len(exponent) {
			rest = after
		}
	}
	return len(s) - len(rest)
}

var escapes = map[byte]string{'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`}

// numericEscape reads \uXXXX, a surrogate pair of those, \UXXXXXXXX or three
// octal digits up to \177. The length is zero if s starts with none of them.
func numericEscape(s string) (code rune, length int) {
	read := func(s, prefix string, digits, base int) (rune, bool) {
		s, found := strings.CutPrefix(s, prefix)
		n, err := strconv.ParseUint(s[:min(digits, len(s))], base, 31)
		return rune(n), found && len(s) >= digits && err == nil
	}
	if code, ok := read(s, `\u`, 4, 16); ok {
		if low, ok := read(s[6:], `\u`, 4, 16); ok && utf16.DecodeRune(code, low) != unicode.ReplacementChar {
			return utf16.DecodeRune(code, low), 12
		}
		return code, 6
	}
	if code, ok := read(s, `\U`, 8, 16); ok {
		return code, 10
	}
	if code, ok := read(s, `\`, 3, 8); ok && code <= unicode.MaxASCII {
		return code, 4
	}
	return 0, 0
}

// cutText reads a string literal, with Spark's backslash escapes and SQL's doubled quotes.
func cutText(s string) (token, string, error) {
	var out strings.Builder
	for i, quote := 1, s[0]; i < len(s); i++ {
		switch c, more := s[i], i+1 < len(s); {
		case c == '\\' && more:
			if code, length := numericEscape(s[i:]); length > 0 {
				out.WriteRune(code)
				i += length - 1
			} else if i++; escapes[s[i]] != "" {
				out.WriteString(escapes[s[i]])
			} else {
				out.WriteByte(s[i])
			}
		case c != quote:
			out.WriteByte(c)
		case more && s[i+1] == quote:
			out.WriteByte(c)
			i++
		default:
			return token{text, out.String()}, s[i+1:], nil
		}
	}
	return token{}, "", errors.New("a quote is not closed")
}
