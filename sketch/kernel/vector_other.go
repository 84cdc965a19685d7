//go:build !amd64 || purego

package kernel

var vectors = false

// Without vectors, none of these is called.
const noVectors = "kernel: no vector code for this processor"

func hashWords(dst *uint64, words *int64, n int)                             { panic(noVectors) }
func hashStrings(dst *uint64, data *byte, spans *Span, n int)                { panic(noVectors) }
func linkAll(hashes, column *uint64, n int)                                  { panic(noVectors) }
func sparkInts(hashes *uint32, words *int64, n int)                          { panic(noVectors) }
func sparkLongs(hashes *uint32, words *int64, n int)                         { panic(noVectors) }
func sparkStrings(hashes *uint32, data *byte, spans *Span, n int)            { panic(noVectors) }
func within(pass *byte, words *int64, n int, low int64, span uint64)         { panic(noVectors) }
func passing(dst *uint32, pass *byte, n int) int                             { panic(noVectors) }
func pmod(hashes *uint32, n int, divisor, inverse float64)                   { panic(noVectors) }
func below(dst *uint32, hashes *uint64, n int, limit uint64) int             { panic(noVectors) }
func greatest(values *uint32, n int) uint32                                  { panic(noVectors) }
func drain(dst, src *uint32, n int) uint32                                   { panic(noVectors) }
func extend(dst *int64, src *int32, n int)                                   { panic(noVectors) }
func above(places, values, counts *uint32, n int, limit uint32) int          { panic(noVectors) }
func bounds(words *int64, n int) (low, high int64)                           { panic(noVectors) }
func unpack(dst *uint32, data *byte, n int, width uint) uint32               { panic(noVectors) }
func fill(values *uint32, n int, v uint32)                                   { panic(noVectors) }
func strangers(dst *uint32, hashes, owners *uint64, n int, least uint64) int { panic(noVectors) }

func count(c *Counter, hashes *uint64, spark, weights *uint32, n int, divisor, inverse float64) {
	panic(noVectors)
}
