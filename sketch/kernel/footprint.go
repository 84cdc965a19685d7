package kernel

import "unsafe"

// Footprint returns the bytes that a slice holds, used or not.
func Footprint[T any](s []T) int {
	var element T
	return cap(s) * int(unsafe.Sizeof(element))
}
