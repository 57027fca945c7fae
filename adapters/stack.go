package adapters

import (
	"regexp"
	"strconv"
	"strings"
)

var stackFrame = regexp.MustCompile(`^(?:\s+at (?:async )?(?:(.*?) \()?|([^@\s]*)@)([a-z][\w+.-]*:\S*?|/.*?):(\d{1,9}):(\d{1,9})\)?$`)

// ParseStack reads the frames that have an address or a path from an error's stack, as V8, Firefox or Safari writes it.
func ParseStack(text string) []Location {
	var stack []Location
	for line := range strings.Lines(text) {
		if m := stackFrame.FindStringSubmatch(strings.TrimRight(line, "\r\n")); m != nil && len(stack) < 12 {
			stack = append(stack, Location{Function: m[1] + m[2], URL: m[3], Line: Number(m[4]), Column: Number(m[5])})
		}
	}
	return stack
}

// Number reads digits that a pattern has matched. Anything else is 0.
func Number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

var reactServer = regexp.MustCompile(`^(?:about|rsc)://React/[^/]+/(.+?)(?:\?\d+)?$`)

// OnReactServer returns the server's own name for the script of a frame that React has brought from there, or "".
func OnReactServer(address string) string {
	return append(reactServer.FindStringSubmatch(address), "", "")[1]
}
