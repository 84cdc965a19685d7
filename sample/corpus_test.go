package sample_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/auron/auron/sample"
)

// TestParquetCorpus reads files of apache/parquet-testing, against pyarrow's counts.
func TestParquetCorpus(t *testing.T) {
	const folder = "../../shared/corpus/parquet"
	data, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	if err != nil {
		t.Skip("the corpus is not beside the checkout:", err)
	}
	type answer struct {
		Key                   string
		Error                 bool
		Rows, Nulls, Distinct int64
		Top                   []int64 `json:"top_rows"`
	}
	var files map[string][]answer
	if err := json.Unmarshal(data, &files); err != nil || len(files) == 0 {
		t.Fatal("no answers:", err)
	}
	samples := coverage{}
	defer samples.check(t)
	for name, answers := range files {
		for _, want := range answers {
			table, err := sample.Scan(t.Context(), sample.Options{Keys: []string{want.Key}}, filepath.Join(folder, name))
			if err != nil {
				if !want.Error || !strings.Contains(err.Error(), name) {
					t.Errorf("%s, %s: %v", name, want.Key, err)
				}
				continue
			}
			p := table.Keys[0]
			got := answer{want.Key, false, p.Rows(), p.Nulls(), p.Distinct().Estimate, []int64{}}
			for _, g := range p.Top(5, p.Rows()) {
				got.Top = append(got.Top, g.Rows.Estimate)
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, want %+v", name, got, want)
			}
			table, err = sample.Scan(t.Context(), sample.Options{Keys: []string{want.Key}, Sample: 0.6}, filepath.Join(folder, name))
			if err != nil {
				t.Fatalf("a sample of %s: %v", name, err)
			}
			sampled := table.Keys[0]
			samples.try("nulls", sampled.NullsEstimate(), want.Nulls)
			samples.try("distinct", sampled.Distinct(), want.Distinct)
			for _, g := range sampled.Top(5, p.Rows()) {
				samples.try("key", g.Rows, p.Count(g.Name).Estimate)
			}
		}
	}
}
