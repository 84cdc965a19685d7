package column

import (
	"fmt"
	"regexp"
	"strings"
)

// Conditions is the columns that a join compares, each side's as [ParseList] reads them.
type Conditions struct {
	Left, Right string
	// NullSafe is set if they are compared with <=>.
	NullSafe bool
}

// ParseConditions reads pairs of columns, as in "country, user_id = id" or
// "a = b AND c = d". A single name stands for both sides.
func ParseConditions(text string) (Conditions, error) {
	var sides [2][]string
	var plain, nullSafe bool
	for _, condition := range splitUnquoted(commasForAnds(text), ",") {
		names := splitUnquoted(condition, "<=>")
		plain, nullSafe = plain || len(names) == 1, nullSafe || len(names) > 1
		for _, operator := range []string{"==", "="} {
			if len(names) == 1 {
				names = splitUnquoted(condition, operator)
			}
		}
		if len(names) > 2 {
			return Conditions{}, fmt.Errorf("%q compares more than two columns: separate the pairs with commas", condition)
		}
		for _, name := range names {
			if paths, _ := ParseList(name); len(paths) > 1 || len(paths) == 0 && strings.Contains(name, "`") {
				return Conditions{}, fmt.Errorf("%q has a backtick out of place", name)
			}
		}
		sides[0], sides[1] = append(sides[0], names[0]), append(sides[1], names[len(names)-1])
	}
	if plain && nullSafe {
		return Conditions{}, fmt.Errorf("%q mixes = and <=>, which is not supported", text)
	}
	return Conditions{strings.Join(sides[0], ","), strings.Join(sides[1], ","), nullSafe}, nil
}

// commasForAnds replaces each AND that is outside backticks, if the text is
// SQL. Without an operator it may be one name, such as "terms and conditions".
func commasForAnds(text string) string {
	if len(splitUnquoted(text, "=")) == 1 {
		return text
	}
	parts, and := strings.Split(text, "`"), regexp.MustCompile(`(?i)\sAND\s`)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = and.ReplaceAllString(parts[i], ",")
	}
	return strings.Join(parts, "`")
}

// splitUnquoted splits text at each separator that is outside backticks.
func splitUnquoted(text, separator string) []string {
	var parts []string
	for _, part := range strings.Split(text, separator) {
		if last := len(parts) - 1; last >= 0 && strings.Count(parts[last], "`")%2 == 1 {
			parts[last] += separator + part
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}
