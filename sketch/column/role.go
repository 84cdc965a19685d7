package column

import (
	"slices"
	"strings"
	"unicode"
)

var (
	identifierWords = []string{"id", "ids", "key", "sk", "fk", "pk", "uid", "uuid", "guid", "no", "nbr", "number"}
	payloadWords    = []string{
		"amount", "amt", "price", "cost", "total", "sum", "count", "cnt", "qty", "quantity", "cents", "revenue", "balance",
		"fee", "tax", "discount", "score", "weight", "size", "bytes", "duration", "latency", "ms", "millis", "seconds",
		"comment", "comments", "description", "note", "notes", "message", "body", "text",
	}
)

// LooksLikeID reports whether a column is named as identifiers are: user_id, orderKey.
func (p Path) LooksLikeID() bool { return slices.Contains(identifierWords, p.lastWord()) }

// LooksLikePayload reports whether a column is named as measures and free text are: amount, retryCount, comment.
func (p Path) LooksLikePayload() bool { return slices.Contains(payloadWords, p.lastWord()) }

// lastWord returns the end of a name in snake or camel case, without digits and in lower case.
func (p Path) lastWord() string {
	name := []rune(strings.TrimRightFunc(p[len(p)-1], func(r rune) bool { return !unicode.IsLetter(r) }))
	start := len(name)
	for start > 0 && unicode.IsLetter(name[start-1]) {
		if start--; start > 0 && unicode.IsUpper(name[start]) && unicode.IsLower(name[start-1]) {
			break
		}
	}
	return strings.ToLower(string(name[start:]))
}
