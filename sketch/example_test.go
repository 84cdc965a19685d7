package sketch_test

import (
	"fmt"
	"log"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// Keys need not come from Parquet. This profiles two days apart, and merges them.
func Example() {
	types := key.Types{{Kind: key.Long}}
	profile := func(ids ...int64) *sketch.Profile {
		p := sketch.New([]string{"user_id"}, types, 4)
		b := p.NewBuilder()
		b.Begin(len(ids))
		b.Add(key.Batch{{Values: key.Values{Words: ids}}}, nil)
		b.End()
		if err := p.AddHeavy(b.TakeHeavy(), 1); err != nil {
			log.Fatal(err)
		}
		b.Close()
		return p
	}

	both := profile(0, 0, 0, 7, 8)
	if err := both.Merge(profile(0, 0, 7, 9)); err != nil {
		log.Fatal(err)
	}
	for _, g := range both.Top(2, both.Rows()) {
		fmt.Println("user", types[0].Format(types.Unpack(g.Name)[0]), "has", g.Rows.Estimate, "rows")
	}
	fmt.Println(both.Distinct().Estimate, "users")
	// Output:
	// user 0 has 5 rows
	// user 7 has 2 rows
	// 4 users
}
