package key

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// castText reads a string as Spark's cast does, which is laxer than [Type.Parse].
func castText(text string, to Type, ansi bool) Value {
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' || r == 0x7f && !to.IsFloat() })
	switch {
	case to.IsInteger():
		return castInteger(text, to, ansi)
	case to.IsFloat():
		return castFloat(text, to)
	case to.IsInstant():
		return castInstant(text, to)
	case slices.Contains([]string{"t", "true", "y", "yes", "1"}, strings.ToLower(text)):
		return Value{Word: 1}
	case slices.Contains([]string{"f", "false", "n", "no", "0"}, strings.ToLower(text)):
		return Value{}
	}
	return Null
}

func allDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

func castInteger(text string, to Type, ansi bool) Value {
	if whole, fraction, found := strings.Cut(text, "."); found && !ansi && allDigits(fraction) {
		if text = whole; whole == "" || whole == "+" || whole == "-" {
			return Value{}
		}
	}
	if text == "" || !allDigits(text[1:]) || text[0] > '9' {
		return Null // ParseInt would allocate its error
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if least, greatest := to.integerRange(); err != nil || n < least || n > greatest {
		return Null
	}
	return Value{Word: n}
}

func castFloat(text string, to Type) Value {
	if n := len(text) - 1; n > 0 && strings.IndexByte("dDfF", text[n]) >= 0 && text[n-1] <= '9' {
		text = text[:n] // Java allows a literal's suffix
	}
	if text == "+NaN" || text == "-NaN" {
		text = text[1:]
	}
	bits := 64
	if to.Kind == Float {
		bits = 32
	}
	f, err := strconv.ParseFloat(text, bits)
	if err != nil && !errors.Is(err, strconv.ErrRange) || strings.Contains(text, "_") {
		return Null
	}
	return Value{Word: FloatWord(f)}
}

var (
	dateSyntax = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](.*))?)?)?$`)
	})
	clockSyntax = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))? *(\D.*)?)?)?$`)
	})
	offsetSyntax = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:Z|(?:UTC|GMT|UT)?(?:([+-])(\d\d?)(?::?(\d\d?))?(?::?(\d\d))?)?)$`)
	})
)

// number reads digits that a pattern matched, or gives a default for none.
func number(digits, absent string) int {
	n, _ := strconv.Atoi(cmp.Or(digits, absent))
	return n
}

func castInstant(text string, to Type) Value {
	date := dateSyntax().FindStringSubmatch(text)
	if date == nil {
		return Null
	}
	year, month, day := number(date[1], ""), time.Month(number(date[2], "1")), number(date[3], "1")
	midnight := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	switch {
	case midnight.Month() != month || midnight.Day() != day:
		return Null
	case to.Kind == Date:
		days := midnight.Unix() / secondsPerDay
		if days != int64(int32(days)) {
			return Null
		}
		return Value{Word: days}
	case date[4] == "" && !strings.HasSuffix(text, "T"):
		return castMicros(midnight)
	}
	clock := clockSyntax().FindStringSubmatch(date[4])
	if clock == nil {
		return Null
	}
	hour, minute, second := number(clock[1], ""), number(clock[2], "0"), number(clock[3], "0")
	zone := zoneNamed(clock[5])
	if hour > 23 || minute > 59 || second > 59 || zone == nil {
		return Null
	}
	if to.Kind == TimestampNTZ {
		zone = time.UTC
	}
	micros := number((clock[4] + "000000")[:6], "")
	return castMicros(time.Date(year, month, day, hour, minute, second, 1000*micros, zone))
}

// castMicros returns a timestamp, or NULL for one that 64 bits cannot hold.
func castMicros(at time.Time) Value {
	if !time.UnixMicro(at.UnixMicro()).Equal(at) {
		return Null
	}
	return Value{Word: at.UnixMicro()}
}

// regions keeps the zones that have been loaded, by name.
var regions sync.Map

// zoneNamed returns the zone of an offset or a region, or nil.
func zoneNamed(name string) *time.Location {
	if m := offsetSyntax().FindStringSubmatch(name); m != nil {
		seconds := 3600*number(m[2], "0") + 60*number(m[3], "0") + number(m[4], "0")
		if seconds > 18*3600 {
			return nil
		}
		return time.FixedZone("", seconds*number(m[1]+"1", ""))
	}
	if zone, ok := regions.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil
	}
	regions.Store(strings.Clone(name), zone)
	return zone
}
