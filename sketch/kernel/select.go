package kernel

// Within sets pass[i] to 1 if words[i] lies from low to low+span, and else to
// 0. The range may wrap around, and so leave out a range in the middle.
func Within(pass []byte, words []int64, low int64, span uint64) {
	pass = pass[:len(words)]
	i := vectorRows(len(words))
	if i > 0 {
		within(&pass[0], &words[0], i, low, span)
	}
	for ; i < len(words); i++ {
		var passes byte
		if uint64(words[i]-low) <= span {
			passes = 1
		}
		pass[i] = passes
	}
}

// Passing returns the places of the ones among zeros and ones. It uses dst,
// which must be as long as pass.
func Passing(dst []uint32, pass []byte) []uint32 {
	dst = dst[:len(pass)]
	i, found := vectorRows(len(pass)), 0
	if i > 0 {
		found = passing(&dst[0], &pass[0], i)
	}
	for ; i < len(pass); i++ {
		dst[found] = uint32(i)
		found += int(pass[i])
	}
	return dst[:found]
}
