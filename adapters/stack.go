package adapters

import (
	"regexp"
	"strconv"
	"strings"
)

var stackFrame = regexp.MustCompile(`^\s+at (?:async )?(?:(.*?) \()?([a-z][\w+.-]*:\S*?):(\d{1,9}):(\d{1,9})\)?$`)

// ParseStack reads the frames that have an address from an error's stack, as V8 writes it.
func ParseStack(text string) []Location {
	var stack []Location
	for line := range strings.Lines(text) {
		if m := stackFrame.FindStringSubmatch(strings.TrimRight(line, "\r\n")); m != nil && len(stack) < 12 {
			l := Location{Function: m[1], URL: m[2]}
			l.Line, _ = strconv.Atoi(m[3])
			l.Column, _ = strconv.Atoi(m[4])
			stack = append(stack, l)
		}
	}
	return stack
}

// Number reads digits that a pattern has matched. Anything else is 0.
func Number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
