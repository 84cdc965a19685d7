package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is the newest version in CHANGELOG.md, unless the linker sets another.
var release = "0.1.0"

// versionText returns the release, the commit if the build knows it, and the platform.
func versionText() string {
	settings := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			settings[s.Key] = s.Value
		}
	}
	commit := ""
	if revision := settings["vcs.revision"]; settings["vcs.modified"] == "true" {
		commit = fmt.Sprintf("commit %.7s with changes, ", revision)
	} else if revision != "" {
		commit = fmt.Sprintf("commit %.7s, ", revision)
	}
	return fmt.Sprintf("%s (%s%s, %s/%s)", release, commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
