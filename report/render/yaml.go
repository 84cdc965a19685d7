package render

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strconv"
)

// YAML writes the same data as [JSON]. Every string is quoted, so that no
// parser takes "no" for a boolean or "007" for a number.
//
// It lays the JSON out again, since YAML can hold that nearly as it is. An
// encoder of YAML doubles the time of a small join, and takes some eighty times
// the memory of its text.
func YAML(w io.Writer, r any) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	_, err = w.Write(append(appendBlock(make([]byte, 0, 3*len(data)/2), data, ""), '\n'))
	return err
}

// members cuts a compact JSON list into its values, or an object into each name and value in turn.
func members(data []byte) (all [][]byte) {
	depth, start := 0, 1
	for i := 1; i < len(data); i++ {
		switch c := data[i]; c {
		case '"':
			for i++; data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
		case ']', '}', ',', ':':
			if depth == 0 && i > start {
				all, start = append(all, data[start:i]), i+1
			} else if c == ']' || c == '}' {
				depth--
			}
		}
	}
	return all
}

func isNested(value []byte) bool { return value[0] == '[' || value[0] == '{' }

// fitsLine reports whether a value is a scalar, a list of scalars, or an object of up to three, as an estimate is.
func fitsLine(value []byte, parts [][]byte) bool {
	return !slices.ContainsFunc(parts, isNested) && (value[0] != '{' || len(parts) <= 2*3)
}

// appendBlock writes an object or a list with a member on each line. The first line is indented already.
func appendBlock(out, data []byte, indent string) []byte {
	all, isObject, deeper := members(data), data[0] == '{', indent+"  "
	for i := 0; i < len(all); i++ {
		if i > 0 {
			out = append(append(out, '\n'), indent...)
		}
		if isObject {
			out = appendName(out, all[i])
			i++
		} else {
			out = append(out, '-')
		}
		var parts [][]byte
		if isNested(all[i]) {
			parts = members(all[i])
		}
		switch {
		case fitsLine(all[i], parts):
			out = appendLine(append(out, ' '), all[i], parts)
		case isObject:
			out = appendBlock(append(append(out, '\n'), deeper...), all[i], deeper)
		default:
			out = appendBlock(append(out, ' '), all[i], deeper)
		}
	}
	return out
}

// appendLine writes a value that fits a line, given its members.
func appendLine(out, value []byte, parts [][]byte) []byte {
	if !isNested(value) {
		return appendScalar(out, value)
	}
	out = append(out, value[0])
	for i := 0; i < len(parts); i++ {
		if i > 0 {
			out = append(out, ", "...)
		}
		if value[0] == '{' {
			out = append(appendName(out, parts[i]), ' ')
			i++
		}
		out = appendScalar(out, parts[i])
	}
	return append(out, value[len(value)-1])
}

// appendName writes the name of a report's field, which is a plain word. YAML 1.1 reads a bare "on" as true.
func appendName(out, quoted []byte) []byte {
	if string(quoted) != `"on"` {
		quoted = quoted[1 : len(quoted)-1]
	}
	return append(append(out, quoted...), ':')
}

func appendScalar(out, value []byte) []byte {
	switch c := value[0]; {
	case c == '"' && bytes.ContainsFunc(value, func(r rune) bool { return r == '\\' || r > '~' }):
		// JSON leaves bare some characters that YAML does not allow. Go's escapes are all YAML's too.
		var text string
		_ = json.Unmarshal(value, &text) // it has just been encoded
		return strconv.AppendQuote(out, text)
	case c != '"' && c <= '9' && bytes.IndexByte(value, 'e') >= 0: // YAML 1.1 reads 1e-7 as a string
		f, _ := strconv.ParseFloat(string(value), 64)
		return strconv.AppendFloat(out, f, 'f', -1, 64)
	}
	return append(out, value...)
}
