package table

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/auron/auron/sketch/key"
)

const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// partitioning types the name=value folders as Spark does.
type partitioning struct {
	columns []Partition
	// Neighbouring files mostly have the same folders.
	added, parsed string
	values        []*key.Value // of the parsed
}

// each visits the values of some folders, with the index of each one's column.
func (p *partitioning) each(folders string, visit func(column int, text string)) {
	for name := range strings.FieldsFuncSeq(folders, func(r rune) bool { return r == '/' }) {
		column, text, _ := strings.Cut(name, "=")
		column = unescape(column)
		at := slices.IndexFunc(p.columns, func(c Partition) bool { return strings.EqualFold(c.Name, column) })
		if at < 0 {
			at, p.columns = len(p.columns), append(p.columns, Partition{Name: column})
		}
		visit(at, unescape(text))
	}
}

// add widens the columns to fit a file's folders.
func (p *partitioning) add(folders string) {
	if folders != p.added {
		p.added = folders
		p.each(folders, func(at int, text string) { p.columns[at].Type = commonType(p.columns[at].Type, inferType(text)) })
	}
}

// valuesOf returns a file's values, once all files have been added.
func (p *partitioning) valuesOf(folders string) []*key.Value {
	if p.values == nil || folders != p.parsed {
		p.parsed, p.values = folders, make([]*key.Value, len(p.columns))
		p.each(folders, func(at int, text string) { p.values[at] = new(parsePartition(p.columns[at].Type, text)) })
	}
	return p.values
}

// unescape undoes Hive's escaping, in which %XX is a code point and not a byte.
func unescape(s string) string {
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) {
			if code, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				out.WriteRune(rune(code))
				i += 2
				continue
			}
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

var (
	// javaDouble matches the decimal forms that Java's parser takes for a double.
	javaDouble = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[+-]?(?:NaN|Infinity|(\d+\.?\d*|\.\d+)(?:[eE]([+-]?\d+))?([dDfF])?)$`)
	})
	timestamp = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?$`)
	})
)

// inferType returns the first type that fits a partition's value.
func inferType(text string) key.Type {
	if text == nullPartition || text == "" {
		return key.Type{Kind: key.Void}
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		if n == int64(int32(n)) {
			return key.Type{Kind: key.Int}
		}
		return key.Type{Kind: key.Long}
	}
	if parts := javaDouble().FindStringSubmatch(text); parts != nil {
		_, fraction, _ := strings.Cut(parts[1], ".")
		exponent, _ := strconv.Atoi(parts[2])
		if parts[1] != "" && parts[3] == "" && len(fraction) <= exponent && exponent <= key.MaxPrecision {
			whole, _ := new(big.Rat).SetString(text)
			if digits := len(new(big.Int).Abs(whole.Num()).String()); digits <= key.MaxPrecision {
				return key.DecimalType(digits, 0)
			}
		}
		return key.Type{Kind: key.Double}
	}
	if _, err := time.Parse(time.DateTime, text); err == nil && timestamp().MatchString(text) {
		return key.Type{Kind: key.Timestamp}
	}
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return key.Type{Kind: key.Date}
	}
	return key.Type{Kind: key.String}
}

// commonType returns the type of a column whose folders suggest both a and b.
func commonType(a, b key.Type) key.Type {
	if a.IsInstant() && b.IsInstant() && a != b {
		return key.Type{Kind: key.Timestamp}
	}
	if t, ok := key.Widen(a, b); ok {
		return t
	}
	return key.Type{Kind: key.String}
}

// parsePartition reads a value that inferType found to fit the type.
func parsePartition(t key.Type, text string) key.Value {
	if text == nullPartition || text == "" {
		return key.Null
	}
	if t.IsFloat() {
		f, _ := strconv.ParseFloat(strings.TrimRight(text, "dDfF"), 64) // too large is infinite, as in Java
		return key.Value{Word: key.FloatWord(f)}
	}
	v, _ := t.Parse(text)
	return v
}
