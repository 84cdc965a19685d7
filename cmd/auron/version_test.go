package main

import (
	"os"
	"regexp"
	"testing"
)

func TestTheReleaseIsTheChangelogsNewest(t *testing.T) {
	changelog, err := os.ReadFile("../../CHANGELOG.md")
	if err != nil {
		t.Fatal(err)
	}
	if newest := regexp.MustCompile(`(?m)^## (\d\S*)`).FindSubmatch(changelog); newest == nil || string(newest[1]) != release {
		t.Errorf("the release is %s, but the changelog's newest is %q", release, newest)
	}
}
