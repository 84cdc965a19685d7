package report_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/report/recipe"
	"github.com/auron/auron/report/render"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/table"
)

const orders, users = "../testdata/example/orders", "../testdata/example/users"

// This profiles a table, and asks for advice on one that is 10,000 times as large.
func Example() {
	profile, err := sample.Scan(context.Background(), sample.Options{Keys: []string{"user_id"}}, orders)
	if err != nil {
		log.Fatal(err)
	}
	job := report.DefaultJob()
	job.Scale = 10_000
	key := advice.Skew(profile, job).Keys[0]
	fmt.Println(key.Verdict, key.Advice[0].Action)
	fmt.Println(key.Top[0].Label(), "has", report.Percent(key.Top[0].Share), "and needs", key.Top[0].Salt, "pieces")
	// Output:
	// skewed salt
	// 0 has 50.0% and needs 11 pieces
}

// This writes the heaviest keys as CSV. The same report can be written as text, JSON, YAML or HTML.
func Example_render() {
	profile, err := sample.Scan(context.Background(), sample.Options{Keys: []string{"user_id"}}, orders)
	if err != nil {
		log.Fatal(err)
	}
	job := report.DefaultJob()
	job.Top = 1
	if err := render.CSV(os.Stdout, advice.Skew(profile, job)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// key,value,kind,hot,rows,rows_low,rows_high,share,bytes,salt,partition
	// user_id,0,default,true,5000,5000,5000,0.5,140000,1,5
}

// This profiles both sides of a join, and writes the fix as SQL.
func Example_join() {
	ctx := context.Background()
	plan := func(location string) *sample.Plan {
		t, err := table.Open(ctx, location)
		if err != nil {
			log.Fatal(err)
		}
		p, err := sample.NewPlan(ctx, t, sample.Options{Keys: []string{"user_id"}})
		if err != nil {
			log.Fatal(err)
		}
		return p
	}
	spec := report.JoinSpec{How: report.LeftOuter, SparkVersion: "4", Scales: [2]float64{10_000, 1}}
	plans, err := sample.NewJoinPlan(plan(orders), plan(users), sample.JoinOptions{ANSI: spec.ANSI()})
	if err != nil {
		log.Fatal(err)
	}
	profile, err := plans.Scan(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	r := advice.Join(profile, spec, report.DefaultJob())
	code, err := recipe.Join(r, r.Advice[0], recipe.Options{Format: recipe.SQL})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(code)
	// Output:
	// -- Written by auron for the remedy "broadcast".
	// -- The right side is sent whole to every executor, so nothing is shuffled.
	// SELECT /*+ BROADCAST(r) */ l.*, r.*
	// FROM orders l
	// LEFT JOIN users r
	//   ON l.user_id = r.user_id
}
