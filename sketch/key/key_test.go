package key_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/auron/auron/sketch/key"
)

func typeOf(kind key.Kind) key.Type { return key.Type{Kind: kind} }

func parse(t *testing.T, typ key.Type, text string) key.Value {
	t.Helper()
	v, err := typ.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// The hashes are those that Spark's documentation and test suites publish.
func TestSparkHash(t *testing.T) {
	for _, c := range []struct {
		kind      key.Kind
		texts     []string
		hash      int32
		partition int
	}{
		{key.String, []string{"ABC"}, -757602832, 168},
		{key.String, []string{"ABC", "DEF"}, 599895104, 104},
		{key.String, []string{""}, 142593372, 172},
		{key.String, []string{"天地"}, -1899966402, 198},
		{key.Long, []string{"1"}, -1712319331, 69},
		{key.Long, []string{"-1"}, -939490007, 193},
		{key.Int, []string{"1"}, -559580957, 43},
		{key.Double, []string{"1"}, -460888942, 58},
		{key.Double, []string{"-0.0"}, -1670924195, 5},
	} {
		// A NULL column leaves the hash as it is.
		types, k := key.Types{typeOf(key.Int)}, key.Key{key.Null}
		for _, text := range c.texts {
			types, k = append(types, typeOf(c.kind)), append(k, parse(t, typeOf(c.kind), text))
		}
		name := types.Pack(k)
		if hash, partition := types.SparkHash(name), types.Partition(name, 200); hash != c.hash || partition != c.partition {
			t.Errorf("%s %q: hash %d in partition %d, want %d in %d", types[1], c.texts, hash, partition, c.hash, c.partition)
		}
	}
}

func TestTextAndOrder(t *testing.T) {
	for typ, ascending := range map[key.Type][]string{
		typeOf(key.Boolean):        {"false", "true"},
		typeOf(key.Long):           {"-9223372036854775808", "-1", "4268348961309240666"},
		typeOf(key.Float):          {"-Infinity", "-1.5", "0.0", "0.1", "1e+20", "Infinity", "NaN"},
		key.DecimalType(9, 2):      {"-0.05", "0.00", "1234567.89"},
		key.DecimalType(38, 1):     {"-9999999999999999999999999999999999999.9", "-12.9", "-12.8", "-0.1", "0.0", "12.7", "12.8"},
		typeOf(key.Date):           {"0001-01-01", "1969-12-31", "9999-12-31"},
		typeOf(key.Timestamp):      {"1969-12-31 23:59:59.999999", "1970-01-01 00:00:00", "9999-12-31 23:59:59"},
		typeOf(key.TimestampNanos): {"2026-01-01 00:00:00", "2026-01-01 00:00:00.000000001"},
		typeOf(key.Time):           {"00:00:00", "23:59:59.5"},
		typeOf(key.Binary):         {"0x", "0x00", "0xff"},
		typeOf(key.UUID):           {"00000000-0000-0000-0000-000000000000", "ff000000-0000-0000-0000-000000000001"},
	} {
		before := key.Null
		for _, text := range ascending {
			v := parse(t, typ, text)
			if got := typ.Format(v); got != text {
				t.Errorf("%s: %q comes back as %q", typ, text, got)
			}
			if typ.Compare(before, v) >= 0 || typ.Compare(v, before) <= 0 || typ.Compare(v, v) != 0 {
				t.Errorf("%s: %q does not follow %q", typ, text, typ.Format(before))
			}
			before = v
		}
	}
}

func TestWideningKeepsTheNumber(t *testing.T) {
	types := []key.Type{typeOf(key.Byte), typeOf(key.Int), typeOf(key.Long), key.DecimalType(5, 2), key.DecimalType(18, 7), key.DecimalType(25, 3)}
	for _, from := range types {
		for _, other := range types {
			to, ok := key.Widen(from, other)
			v, _ := from.FromUnscaled(big.NewInt(-127))
			if got := key.WidenValue(v, from, to); !ok || got != parse(t, to, from.Format(v)) {
				t.Errorf("%s of %s becomes %s as %s", from.Format(v), from, to.Format(got), to)
			}
		}
	}
	if to, ok := key.Widen(typeOf(key.Long), typeOf(key.Double)); ok {
		t.Errorf("bigint widens to %s, which cannot hold it", to)
	}
}

func TestPlaceholders(t *testing.T) {
	for _, c := range []struct {
		typ  key.Type
		text string
		want bool
	}{
		{typeOf(key.String), " \t", true}, {typeOf(key.String), "N/A", true}, {typeOf(key.String), "NA", false},
		{typeOf(key.Short), "32767", true}, {typeOf(key.Long), "32767", false}, {typeOf(key.Int), "-1", true},
		{key.DecimalType(5, 2), "-1", true}, {key.DecimalType(5, 2), "-0.01", false}, {typeOf(key.Boolean), "false", false},
		{typeOf(key.Date), "9999-12-31", true}, {typeOf(key.Timestamp), "1970-01-01", true},
		{typeOf(key.Timestamp), "1970-01-01 09:30", false}, {typeOf(key.UUID), "00000000-0000-0000-0000-000000000000", true},
	} {
		if got := c.typ.IsPlaceholder(parse(t, c.typ, c.text)); got != c.want {
			t.Errorf("%s %q: placeholder is %v", c.typ, c.text, got)
		}
	}
}

// A batch must hash as its keys do one by one, however its columns are laid out.
func TestBatchesHashAsNames(t *testing.T) {
	kinds := []key.Kind{key.Int, key.Long, key.Float, key.String}
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		rows := 1 + rng.IntN(70)
		types, batch := make(key.Types, 1+rng.IntN(3)), key.Batch{}
		for c := range types {
			types[c] = typeOf(kinds[rng.IntN(len(kinds))])
			v := key.Vector{Values: key.Values{Data: make([]byte, 0, 8192)}}
			values := rows
			if rng.IntN(2) == 0 {
				values, v.Dictionary = rng.IntN(40), uint64(rng.IntN(2)*(c+1))
				for range rows {
					v.Index = append(v.Index, uint32(rng.IntN(values+1)))
				}
			}
			for range values {
				v.Append(types[c], parse(t, types[c], big.NewInt(int64(rng.Int32())>>rng.IntN(31)).String()))
			}
			batch = append(batch, v)
		}
		hasher, hashes := key.NewHasher(types), make([]uint64, rows)
		for range 2 { // the second time from what the Hasher remembers
			hasher.Hash(hashes, batch)
			for row, spark := range hasher.SparkHash(batch) {
				if name := batch.AppendName(nil, row); hashes[row] != types.Hash(name) || int32(spark) != types.SparkHash(name) {
					t.Fatalf("seed %d: row %d, %v of %v, hashes differently in a batch", seed, row, types.Unpack(name), types)
				}
			}
		}
	}
}
