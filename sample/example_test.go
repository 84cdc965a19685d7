package sample_test

import (
	"context"
	"fmt"
	"log"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/table"
)

func ExampleScan() {
	options := sample.Options{Keys: []string{"user_id"}, Where: "order_id < 3000"}
	profile, err := sample.Scan(context.Background(), options, "../testdata/example/orders")
	if err != nil {
		log.Fatal(err)
	}
	users := profile.Keys[0]
	fmt.Println(users.Rows(), "rows of", users.Distinct().Estimate, "users")
	// Output: 3000 rows of 501 users
}

func ExampleScalarColumns() {
	ctx := context.Background()
	orders, err := table.Open(ctx, "../testdata/example/orders")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sample.ScalarColumns(ctx, orders))
	// Output: [order_id user_id] <nil>
}
