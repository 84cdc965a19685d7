//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var vectors = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL

// In each of these n, the number of rows, is a positive multiple of 16.

//go:noescape
func hashWords(dst *uint64, words *int64, n int)

//go:noescape
func hashStrings(dst *uint64, data *byte, spans *Span, n int)

//go:noescape
func linkAll(hashes, column *uint64, n int)

//go:noescape
func sparkInts(hashes *uint32, words *int64, n int)

//go:noescape
func sparkLongs(hashes *uint32, words *int64, n int)

//go:noescape
func sparkStrings(hashes *uint32, data *byte, spans *Span, n int)

//go:noescape
func within(pass *byte, words *int64, n int, low int64, span uint64)

//go:noescape
func passing(dst *uint32, pass *byte, n int) int

//go:noescape
func pmod(hashes *uint32, n int, divisor, inverse float64)

//go:noescape
func below(dst *uint32, hashes *uint64, n int, limit uint64) int

//go:noescape
func count(c *Counter, hashes *uint64, spark, weights *uint32, n int, divisor, inverse float64)

//go:noescape
func greatest(values *uint32, n int) uint32

//go:noescape
func drain(dst, src *uint32, n int) uint32

//go:noescape
func extend(dst *int64, src *int32, n int)

//go:noescape
func above(places, values, counts *uint32, n int, limit uint32) int

//go:noescape
func bounds(words *int64, n int) (low, high int64)

// unpack takes any positive n.
//
//go:noescape
func unpack(dst *uint32, data *byte, n int, width uint) uint32

//go:noescape
func fill(values *uint32, n int, v uint32)

//go:noescape
func strangers(dst *uint32, hashes, owners *uint64, n int, least uint64) int
