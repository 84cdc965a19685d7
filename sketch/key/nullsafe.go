package key

// A join on <=> shuffles by two values for each key column: the column's, or
// its type's zero in place of NULL, and then whether it is NULL.

// NullSafe returns the types by which a join on <=> shuffles.
func (ts Types) NullSafe() Types {
	var out Types
	for _, t := range ts {
		out = append(out, t, Type{Kind: Boolean})
	}
	return out
}

// NullSafeName returns the name, in the types of [Types.NullSafe], by which a
// join on <=> shuffles a key.
func (ts Types) NullSafeName(n Name) Name {
	var k Key
	for i, v := range ts.Unpack(n) {
		if v.Null {
			k = append(k, ts[i].Zero(), Value{Word: 1})
		} else {
			k = append(k, v, Value{})
		}
	}
	return ts.NullSafe().Pack(k)
}

// Zero returns the value that Spark puts in place of NULL.
func (t Type) Zero() Value {
	if t.IsWideDecimal() {
		return Value{Bytes: "\x00"}
	}
	return Value{Null: t.Kind == Void}
}
