package ci

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

type suite struct {
	XMLName  xml.Name   `xml:"testsuite"`
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Skipped  int        `xml:"skipped,attr"`
	Cases    []testCase `xml:"testcase"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	File    string   `xml:"file,attr,omitempty"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Skipped *problem `xml:"skipped"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit has one case for the verdict and one for each finding. It has a failure or an error exactly if the run did not pass.
func JUnit(doc *finding.Document) []byte {
	verdict := testCase{Name: "verdict", Class: "uidebug." + cmp.Or(doc.Mode, "run")}
	s := suite{Name: "uidebug " + textfmt.Line(cmp.Or(doc.URL, doc.Target))}
	switch said := (&problem{Message: textfmt.Line(doc.Summary), Type: string(doc.Reason)}); {
	case doc.Reason.AppFault():
		verdict.Failure, s.Failures = said, 1
	case doc.Status != finding.Passed:
		verdict.Error, s.Errors = said, 1
	}
	s.Cases = []testCase{verdict}
	for _, f := range doc.Findings() {
		c := testCase{Name: fmt.Sprintf("%s (%s)", textfmt.Clip(textfmt.Line(f.What()), 200), f.ID+f.OnlyIn(", ")), Class: "uidebug." + f.Rule}
		lines := []string{f.What(), f.Support()}
		if f.Source != nil {
			c.File, lines = textfmt.Line(f.Source.File), append(lines, "at "+f.Source.String())
		}
		switch {
		case doc.Blocks(f.Sighting()) && doc.Status != finding.Passed:
			c.Failure = &problem{Message: textfmt.Line(f.What()), Type: f.Rule, Text: textfmt.Lines(strings.Join(append(lines, f.Repro...), "\n"))}
			s.Failures++
		case f.Known:
			c.Skipped = &problem{Message: "the baseline has it too"}
			s.Skipped++
		default:
			c.Skipped = &problem{Message: string(f.Severity) + ", which is below failOn"}
			s.Skipped++
		}
		s.Cases = append(s.Cases, c)
	}
	s.Tests = len(s.Cases)
	data, _ := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   suite
	}{Suite: s}, "", "  ")
	return []byte(xml.Header + string(data) + "\n")
}
