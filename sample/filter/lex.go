package filter

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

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

// cutText reads a string literal, with Spark's backslash escapes and SQL's doubled quotes.
func cutText(s string) (token, string, error) {
	var out strings.Builder
	for i, quote := 1, s[0]; i < len(s); i++ {
		switch c, more := s[i], i+1 < len(s); {
		case c == '\\' && more:
			var code rune
			if n, _ := fmt.Sscanf(s[i:min(i+6, len(s))], `\u%4x`, &code); n == 1 && i+6 <= len(s) {
				out.WriteRune(code)
				i += 5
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
