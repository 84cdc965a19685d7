//go:build !linux

package main

import "runtime"

// requestHugePages can only do the part that lets the collector see the ballast.
func requestHugePages() { runtime.GC() }
