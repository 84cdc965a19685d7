package delta_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/auron/auron/sample"
)

const corpus = "../../../../shared/corpus/delta"

func TestCorpus(t *testing.T) {
	type answer struct {
		Key                   string
		Rows, Nulls, Distinct int64
		TopRows               []int64 `json:"top_rows"`
	}
	data, err := os.ReadFile(filepath.Join(corpus, "expected.json"))
	if os.IsNotExist(err) {
		t.Skip("the public Delta tables are not in ../shared/corpus/delta")
	}
	var tables map[string][]answer
	if err := json.Unmarshal(data, &tables); err != nil || len(tables) == 0 {
		t.Fatal("no answers:", err)
	}
	for name, answers := range tables {
		t.Run(name, func(t *testing.T) {
			for _, want := range answers {
				result, err := sample.Scan(t.Context(), sample.Options{Keys: []string{want.Key}}, filepath.Join(corpus, name))
				if err != nil {
					t.Fatal(err)
				}
				p := result.Keys[0]
				got := answer{want.Key, p.Rows(), p.Nulls(), p.Distinct().Estimate, []int64{}}
				for _, g := range p.Top(5, p.Rows()) {
					got.TopRows = append(got.TopRows, g.Rows.Estimate)
				}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("got %+v, want %+v", got, want)
				}
			}
		})
	}
}
