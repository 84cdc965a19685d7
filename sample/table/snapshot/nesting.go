package snapshot

import "fmt"

// nestingLimit is how deep the JSON of a schema may nest. A struct takes three levels.
const nestingLimit = 600

// CheckNesting refuses JSON that nests too deep. A type in a schema is a name
// or an object, which makes its decoder pass over the text once for each level.
func CheckNesting(text []byte) error {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '}' || c == ']':
			depth--
		case c == '{' || c == '[':
			if depth++; depth > nestingLimit {
				return fmt.Errorf("it nests more than %d deep", nestingLimit)
			}
		}
	}
	return nil
}
