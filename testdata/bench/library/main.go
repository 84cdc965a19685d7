// Command library profiles a key as a program that imports auron would, with
// Go's default collector, and prints the report and the seconds that the calls took.
//
// Usage: library TABLE KEY
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"time"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sample"
)

func main() {
	start := time.Now()
	profile, err := sample.Scan(context.Background(), sample.Options{Keys: os.Args[2:]}, os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	r := advice.Skew(profile, report.DefaultJob())
	timed := struct {
		*report.Skew
		Seconds float64 `json:"seconds"`
	}{r, time.Since(start).Seconds()}
	if err := json.NewEncoder(os.Stdout).Encode(timed); err != nil {
		log.Fatal(err)
	}
}
