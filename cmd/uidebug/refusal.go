//go:build !unix

package main

import (
	"fmt"
	"os"
)

// A run rests on process groups, inherited pipes and renaming open files, none of which Windows has.
func main() {
	fmt.Fprintln(os.Stderr, "uidebug: it runs on Linux and macOS. On Windows, install it and a browser inside WSL, and run it there: https://learn.microsoft.com/windows/wsl/install")
	os.Exit(2)
}
