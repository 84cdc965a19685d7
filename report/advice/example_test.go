package advice_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/parquet-go/parquet-go"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sample"
)

// writeOrders writes a table in which every other order is a guest's, with the user_id 0.
func writeOrders(folder string) error {
	type order struct {
		ID   int64 `parquet:"id"`
		User int64 `parquet:"user_id"`
	}
	orders := make([]order, 10_000)
	for i := range orders {
		orders[i] = order{int64(i), int64(i * (i % 2))}
	}
	return parquet.WriteFile(filepath.Join(folder, "orders.parquet"), orders)
}

func ExampleSkew() {
	folder, err := os.MkdirTemp("", "orders")
	if err == nil {
		err = writeOrders(folder)
	}
	if err != nil {
		log.Fatal(err)
	}

	profile, err := sample.Scan(context.Background(), sample.Options{Keys: []string{"user_id"}}, folder)
	if err != nil {
		log.Fatal(err)
	}
	job := report.DefaultJob()
	job.Scale = 10_000
	k := advice.Skew(profile, job).Keys[0]
	fmt.Println(k.Verdict, k.Advice[0].Action, k.Top[0].Label(), k.Top[0].Salt)

	_ = os.RemoveAll(folder)
	// Output: skewed salt 0 11
}
