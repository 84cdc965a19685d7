//go:build !linux

package main

// requestHugePages has no way to ask here.
func requestHugePages() {}
