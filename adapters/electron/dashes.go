package electron

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// maxScripts bounds how many scripts of a package are followed, as one may call itself.
const maxScripts = 5

var (
	separator = regexp.MustCompile(`&&|\|\||;`)
	// starter is a tool that starts Electron, and hands it only what follows a "--".
	starter = regexp.MustCompile(`(^|[\s/])electron-(forge(-|\s+)start|vite)(\s|$)`)
	runner  = regexp.MustCompile(`(?:^|\s)(npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+(?:-\S+\s+)*)?([^\s-]\S*)`)
)

// dashesFor counts the "--" that flags need before them, to reach Electron from the end of a command line that runs in
// dir. The count must be exact, since Electron takes nothing after a spare one as a flag.
func dashesFor(line, dir string, depth int) (count int) {
	commands := separator.Split(line, -1)
	last := commands[len(commands)-1]
	if starter.MatchString(last) {
		count = 1
	}
	if m := runner.FindStringSubmatch(last); m != nil && depth > 0 {
		var project struct{ Scripts map[string]string }
		data, _ := os.ReadFile(filepath.Join(dir, "package.json"))
		_ = json.Unmarshal(data, &project) // The runner itself says what is wrong with it.
		if script, found := project.Scripts[m[2]]; found {
			count = dashesFor(script, dir, depth-1)
		}
		// npm keeps all flags for itself until it has had one. Bun and Yarn 1 need none, and drop the first.
		if m[1] == "npm" || count > 0 && (m[1] == "bun" || m[1] == "yarn" && isYarn1(dir)) {
			count++
		}
	}
	given := slices.DeleteFunc(strings.Fields(last), func(word string) bool { return word != "--" })
	return max(0, count-len(given))
}

// isYarn1 goes by the nearest lock file, which later versions write in another format.
func isYarn1(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if lock, err := os.ReadFile(filepath.Join(dir, "yarn.lock")); err == nil {
			return !strings.Contains(string(lock), "\n__metadata:")
		}
	}
	return true
}
