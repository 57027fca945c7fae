package steps

import (
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
)

const mockForms = `mock METHOD "path" STATUS ["body"] | mock METHOD "path" fail | mock METHOD "path" delay 2s | mock clear`

// A mock's Option is one of these, or "" if it answers.
const (
	MockFail  = "fail"
	MockDelay = "delay"
	MockClear = "clear"
)

func parseMock(p *parser, s *Step) {
	if s.Option = p.keyword(MockClear); s.Option != "" {
		return
	}
	s.Key, s.Path = strings.ToUpper(p.oneOf(methods...)), p.text("the path")
	switch s.Option = p.keyword(MockFail, MockDelay); s.Option {
	case MockDelay:
		s.Pause = p.duration(MaxWait)
	case "":
		if s.Number = p.number("the status", 200, 599); p.atString() {
			s.Value = p.literal("the body")
		}
	}
}

func formatMock(s Step) []string {
	words := []string{s.Key, textfmt.Quote(s.Path)}
	switch {
	case s.Option == MockClear:
		return []string{s.Option}
	case s.Option == MockFail:
		return append(words, s.Option)
	case s.Option == MockDelay:
		return append(words, s.Option, writeTime(s.Pause))
	case s.Value != nil:
		return append(words, strconv.Itoa(s.Number), s.Value.quoted())
	}
	return append(words, strconv.Itoa(s.Number))
}
