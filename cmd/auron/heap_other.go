//go:build !linux

package main

func requestHugePages() {}
