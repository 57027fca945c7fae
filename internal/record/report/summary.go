package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// MaxSummary is in bytes. A comment on a pull request holds 65,536 characters, some of which name its job.
	MaxSummary = 60_000
	// A comment is read only if it is short. It has so many entries of each list, and shows the proof of the first few.
	maxSummarized = 15
	maxUnfolded   = 3
	maxReproLines = 10
	maxElements   = 5
)

// Venue is where a summary is read. The zero value is the folder that has the run's files.
type Venue struct {
	// Job is the address of the CI job that has the files, if the summary is shown away from them.
	Job string
	// Runs is where a team's server shows the project's runs to those who have its token, if the run was made there.
	Runs string
	// File, if set, returns the address of a file of the project, or "".
	File func(name string) string
}

// Summary is the run as a comment on a pull request.
func Summary(doc *finding.Document, at Venue) []byte {
	for most := maxSummarized; ; most = most * 2 / 3 {
		s := summary{doc: doc, at: at, most: most}
		s.verdict()
		s.findings()
		s.changes()
		s.lines()
		s.lists()
		if s.Len() <= MaxSummary || most == 0 {
			return []byte(s.String())
		}
	}
}

// summary writes at most so many entries of each list.
type summary struct {
	strings.Builder
	doc  *finding.Document
	at   Venue
	most int
}

func (s *summary) paragraph(format string, args ...any) { fmt.Fprintf(s, format+"\n\n", args...) }

// address returns where one of the run's files can be opened from the summary, or "".
func (s *summary) address(key, path string) string {
	switch {
	case path == "":
	case s.at.Job == "":
		return cmp.Or(s.doc.Links[key], key)
	// A job's summary and its comment may be public, and a signed link opens for anybody.
	case s.at.Runs != "":
		return s.at.Runs + "/" + s.doc.SessionID + "/" + key
	}
	return ""
}

// inReport links a part of the report, after a separator.
func (s *summary) inReport(words, anchor string) string {
	if report := s.address(evidence.Report, s.doc.Report); report != "" {
		return " · " + link(words, report+"#"+anchor)
	}
	return ""
}

// place names lines of a file. to is 0 for one line, and from too for the whole file.
func (s *summary) place(file string, from, to int) string {
	name, anchor := file, ""
	if from > 0 {
		name, anchor = fmt.Sprint(file, ":", from), fmt.Sprint("#L", from)
	}
	if to > from {
		name, anchor = fmt.Sprint(name, "-", to), fmt.Sprint(anchor, "-L", to)
	}
	if s.at.File == nil || s.at.File(file) == "" {
		return code(name, 200)
	}
	return link(code(name, 200), s.at.File(file)+anchor)
}

func (s *summary) more(n int, noun string) {
	if n > 0 {
		s.paragraph("The report has %s.", textfmt.Count(n, "more "+noun))
	}
}

func (s *summary) verdict() {
	doc := s.doc
	s.paragraph("## uidebug: %s", headline(doc))
	s.paragraph("Result: %s", prose(gist(doc), 2500))
	notes, more := first(reviewNotes(doc), s.most)
	for _, note := range notes {
		s.paragraph("> %s", prose(note, 500))
	}
	s.more(more, "note")
	var facts []string
	for _, file := range [][3]string{{"Watch the replay", evidence.Replay, doc.Evidence}, {"Open the report", evidence.Report, doc.Report}} {
		if to := s.address(file[1], file[2]); to != "" {
			facts = append(facts, link(file[0], to))
		}
	}
	if s.at.Job != "" {
		facts = append(facts, link("The job and its files", s.at.Job))
	}
	if doc.SessionID != "" {
		ran := fmt.Sprintf("Ran %s on %s, in %s", prose(doc.Mode, 20), code(cmp.Or(doc.URL, doc.Target), 200), textfmt.Count(len(doc.Steps), "step"))
		if base := baseName(doc); base != "" {
			ran += ", against " + prose(base, 200)
		}
		facts = append(facts, ran)
	}
	if len(facts) > 0 {
		s.paragraph("%s", strings.Join(facts, " · "))
	}
}

func (s *summary) findings() {
	all := newFindings(s.doc)
	if len(all) == 0 {
		return
	}
	noun := "finding"
	if s.doc.Compared() {
		noun = "new finding"
	}
	s.paragraph("### %s", textfmt.Count(len(all), noun))
	shown, more := first(all, s.most)
	for i, f := range shown {
		where := ""
		if f.Source != nil {
			where = " at " + s.place(f.Source.File, f.Source.Line, 0)
		} else if f.URL != "" {
			where = " on " + code(pathOf(s.doc, f.URL), 120)
		}
		where += prose(f.OnlyIn(", "), 40)
		s.paragraph("**%s** %s%s%s\\\n%s", cmp.Or(prose(string(f.Severity), 20), "?"), code(f.Rule, 40), where, s.inReport("proof", f.ID), cmp.Or(prose(f.What(), 300), "…"))
		s.proof(f, i < maxUnfolded && f.Severity.Rank() >= s.doc.FailOn.Rank())
	}
	s.more(more, noun)
}

func (s *summary) proof(f finding.Finding, unfolded bool) {
	if f.Excerpt == "" && len(f.Repro) == 0 {
		return
	}
	title := "How to reproduce it"
	if f.Excerpt != "" {
		title = "Its source, and how to reproduce it"
	}
	s.paragraph("<details%s><summary>%s</summary>", map[bool]string{true: " open"}[unfolded], title)
	if f.Excerpt != "" {
		excerpt(&s.Builder, textfmt.Clip(f.Excerpt, 1200))
	}
	if f.Cause != "" {
		s.paragraph("Cause: %s", prose(f.Cause, 300))
	}
	if len(f.Repro) > 0 {
		s.paragraph("Steps of %s:", code(f.ID, 40))
		s.steps(f.Repro)
	}
	s.paragraph("</details>")
}

func (s *summary) steps(steps []string) {
	var lines []string
	if earlier := len(steps) - maxReproLines; earlier > 0 {
		lines = append(lines, "# after "+textfmt.Count(earlier, "earlier step"))
	}
	for _, step := range steps[max(0, len(steps)-maxReproLines):] {
		lines = append(lines, textfmt.Clip(step, 200))
	}
	block(&s.Builder, lines)
}

func (s *summary) changes() {
	if line := screensLine(s.doc); line != "" {
		s.paragraph("### %s", line)
	}
	shown, more := first(s.doc.Changes, s.most)
	for i, c := range shown {
		where := code(pathOf(s.doc, c.URL), 120)
		if len(c.Steps) > 1 {
			where += " after " + code(c.Steps[len(c.Steps)-1], 120)
		}
		s.paragraph("**%d.** On %s%s%s", i+1, where, alsoOn(c), s.inReport("before and after", changeID(i)))
		if cause := causeOf(c); cause != "" {
			s.paragraph("%s", prose(cause, 300))
		}
		elements, others := first(c.Elements, maxElements)
		for _, e := range elements {
			if s.WriteString("- " + prose(e.What, 300)); e.Source != nil {
				s.WriteString(" (" + s.place(e.Source.File, e.Source.Line, 0) + ")")
			}
			s.WriteString("\n")
		}
		if others > 0 {
			s.WriteString("- and " + textfmt.Count(others, "more element") + "\n")
		}
		s.WriteString("\n")
	}
	s.more(more, "change")
}

func (s *summary) lines() {
	line := linesLine(s.doc)
	if line == "" {
		return
	}
	s.paragraph("### %s", line)
	var places []string
	gaps, more := first(s.doc.Diff.Gaps(), 2*s.most)
	for _, gap := range gaps {
		colon := strings.LastIndex(gap, ":")
		start, end, _ := strings.Cut(gap[colon+1:], "-")
		from, _ := strconv.Atoi(start)
		to, _ := strconv.Atoi(end)
		places = append(places, s.place(gap[:colon], from, to))
	}
	if len(places) > 0 {
		s.paragraph("These did not, so the run says nothing of them: %s", strings.Join(places, ", "))
	}
	s.more(more, "place")
}

func (s *summary) lists() {
	for _, list := range slices.Concat(fixed(s.doc, s.most), alreadyThere(s.doc, s.most), sideLists(s.doc, s.most)) {
		s.paragraph("<details><summary>%s</summary>", list.Title)
		for i, line := range list.Lines {
			list.Lines[i] = textfmt.Clip(line, 300)
		}
		block(&s.Builder, list.Lines)
		s.paragraph("</details>")
	}
}
