package table

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzPartitions checks that typing two folders loses neither's value, and that Hive's escapes are undone.
func FuzzPartitions(f *testing.F) {
	f.Add("007", "12345678901234567890123")
	f.Add("1e3", "7d")
	f.Add("2026-01-02", "2026-01-02 03:04:05.6")
	f.Add("50%", "%41")
	f.Add("1e0001", "1")
	f.Fuzz(func(t *testing.T, a, b string) {
		texts := []string{a, b}
		var folders []string
		for _, text := range texts {
			if !utf8.ValidString(text) || len(text) > 255 {
				return
			}
			escaped := "p="
			for _, r := range text {
				if r < ' ' || strings.ContainsRune("%/:=", r) {
					escaped += fmt.Sprintf("%%%02X", r)
				} else {
					escaped += string(r)
				}
			}
			folders = append(folders, escaped)
		}
		inferFolders(a + "=" + b) // as they are, they must not panic
		columns, typed := inferFolders(folders...)
		for i, text := range texts {
			typ, v := columns[0].Type, *typed[i].Values[0]
			if v.Null != (text == "" || text == nullPartition) || !v.Null && typ.String() == "string" && v.Bytes != text {
				t.Fatalf("%q is the %s %v", text, typ, v)
			}
			if typ.IsExact() && !v.Null {
				if want, ok := new(big.Rat).SetString(text); !ok || want.Cmp(typ.Rat(v)) != 0 {
					t.Fatalf("%q is the %s %s", text, typ, typ.Format(v))
				}
			}
		}
	})
}
