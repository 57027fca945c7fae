package source

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// around is how many lines an excerpt has on each side.
	around      = 2
	excerptLine = 160
	keptTexts   = 50
)

func (r *Resolver) remember(f file) {
	if r.texts == nil || len(r.texts) >= keptTexts {
		r.texts = map[string]string{}
	}
	r.texts[f.name] = cmp.Or(f.text, r.texts[f.name])
}

func (r *Resolver) textOf(s *finding.Source) string {
	if text, ok := r.files.read(r.Project, s.File); ok {
		return text
	}
	return r.texts[s.File]
}

// Vouch refuses a source that is no file of the project. A project with no sources is not the app's, and refuses only
// what a framework wrote.
func (r *Resolver) Vouch(s *finding.Source, err error) (*finding.Source, error) {
	if err != nil {
		return nil, err
	}
	if _, has := r.files.read(r.Project, s.File); !isUsers(s.File) || !has && len(r.files.list(r.Project, r.Workspace)) > 0 {
		return nil, fmt.Errorf("it is at %s, which is no file of this project", s)
	}
	return s, nil
}

// Excerpt returns a source's line, marked, and those around it. hide is given them whole, before any is cut.
func (r *Resolver) Excerpt(s *finding.Source, hide func(string) string) string {
	all := strings.Split(strings.TrimRight(r.textOf(s), "\r\n"), "\n")
	// A map names whatever file it likes, and only code is shown.
	if !sourceFile.MatchString(s.File) && !serverFile.MatchString(s.File) || s.Line < 1 || s.Line > len(all) || all[0] == "" && len(all) == 1 {
		return ""
	}
	first, last := max(1, s.Line-around), min(len(all), s.Line+around)
	margin := math.MaxInt
	for _, line := range all[first-1 : last] {
		if strings.TrimSpace(line) != "" {
			margin = min(margin, indentOf(line))
		}
	}
	var lines []string
	for number := first; number <= last; number++ {
		if line := strings.TrimRight(all[number-1], " \t\r"); line != "" {
			line, mark := hide(line[min(margin, indentOf(line)):]), map[bool]string{true: ">", false: " "}[number == s.Line]
			indent := strings.ReplaceAll(line[:indentOf(line)], "\t", "  ")
			lines = append(lines, fmt.Sprintf("%s %*d | %s", mark, len(strconv.Itoa(last)), number, textfmt.Clip(indent+textfmt.Line(line), excerptLine)))
		}
	}
	return strings.Join(lines, "\n")
}
