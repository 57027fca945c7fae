package repl

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// maxAtOnce keeps a page that floods its console from flooding the terminal.
const maxAtOnce = 20

// worthTelling picks, from each log, the lines that are printed as they happen.
var worthTelling = map[string]*regexp.Regexp{
	evidence.ConsoleLog:    regexp.MustCompile(`^\S+ \[(error|uncaught)\]`),
	evidence.NetworkLog:    regexp.MustCompile(`^\d\S+ (WS |.*\((fetch|xhr|document|eventsource)[,)]|.* → ([45]\d\d|net::|blocked))`),
	evidence.NavigationLog: regexp.MustCompile(`^\d`),
}

// follower reads a run's logs as they grow.
type follower struct {
	folder evidence.Folder
	read   map[string]int64
}

func follow(folder string) *follower {
	return &follower{folder: evidence.Folder(folder), read: map[string]int64{}}
}

// news returns what has been logged since the last call, or with skip only passes over it.
func (f *follower) news(skip bool) string {
	var lines []string
	for key, worth := range worthTelling {
		for line := range bytes.Lines(f.grown(key)) {
			if !skip && worth.Match(line) {
				lines = append(lines, textfmt.Clip(textfmt.Line(string(line)), 300)+"\n")
			}
		}
	}
	slices.Sort(lines)
	if more := len(lines) - maxAtOnce; more > 0 {
		lines = append(lines[:maxAtOnce], fmt.Sprintf("and %d more; see console and network\n", more))
	}
	return strings.Join(lines, "")
}

func (f *follower) grown(key string) []byte {
	file, err := os.Open(f.folder.Path(key))
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.NewSectionReader(file, f.read[key], 1<<40))
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	f.read[key] += int64(len(data))
	return data
}
