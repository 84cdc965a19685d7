// Package firstheap puts the start of a program's heap on huge pages, where
// Linux allows it. The inits of the cloud libraries write to 3 MiB of heap, and
// faulting that in 4 KiB at a time is a sixth of "auron --version".
//
// It is a package of its own, and imports next to nothing, so that its init runs before theirs.
package firstheap
