package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/auron/auron/sample/table"
)

// source holds the flags that say how a table is reached.
type source struct{}

// addFlags adds them. Each side of a join has its own prefix.
func (s *source) addFlags(_ *pflag.FlagSet, _ string) {}

func (s *source) open(ctx context.Context, locations []string) (*table.Table, error) {
	return table.Open(ctx, locations...)
}
