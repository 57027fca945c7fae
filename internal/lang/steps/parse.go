package steps

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// SyntaxError is a line that is not a step.
type SyntaxError struct {
	Line    int
	Problem string
	// Form is the nearest valid form.
	Form string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d: %s; write: %s", e.Line, e.Problem, e.Form)
}

// Lines splits a script at any kind of line end.
func Lines(script string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(script), "\n")
}

// Parse reads a script of one to limit steps. Nothing is returned if any line is bad.
func Parse(script string, limit int) ([]Step, error) {
	var all []Step
	for i, line := range Lines(script) {
		p := &parser{lexer: lexer{line: line}}
		if !p.more() && p.err == nil {
			continue
		}
		if len(all) == limit {
			return nil, fmt.Errorf("more than the limit of %d steps; split them up", limit)
		}
		step, err := p.step(i + 1)
		if err != nil {
			return nil, err
		}
		all = append(all, step)
	}
	if len(all) == 0 {
		return nil, errors.New(`there are no steps; write one a line, such as: click button "Save"`)
	}
	return all, nil
}

// ParseLocator reads text that is exactly one locator.
func ParseLocator(text string) (*Locator, error) {
	p := &parser{lexer: lexer{line: " " + text}}
	l := p.locator()
	return l, p.finish()
}

// ParseCond reads text that is exactly one condition, with or without a leading "expect".
func ParseCond(text string) (*Cond, error) {
	p := &parser{lexer: lexer{line: " " + text}}
	p.keyword("expect")
	c := p.cond()
	return c, p.finish()
}

// parser keeps its first error, so that the rules of the grammar read straight through.
type parser struct {
	lexer
	err error
}

func (p *parser) step(line int) (Step, error) {
	first := p.take("a verb")
	name := strings.ToLower(first.text())
	if alias, ok := aliases[name]; ok {
		name = alias
	}
	v, ok := verbs[name]
	if !ok {
		names := slices.Sorted(maps.Keys(verbs))
		p.fail("%s is not a verb (the verbs are %s)", show(first), strings.Join(names, ", "))
		return Step{}, &SyntaxError{Line: line, Problem: p.err.Error(), Form: verbs[textfmt.Nearest(name, names)].form}
	}
	step := Step{Line: line, Verb: name}
	v.parse(p, &step)
	if err := p.finish(); err != nil {
		return Step{}, &SyntaxError{Line: line, Problem: err.Error(), Form: v.form}
	}
	return step, nil
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) finish() error {
	if t, ok := p.next(); ok {
		// A stray string is often a value, and a value may be a password.
		if t.quoted {
			p.fail("there is one string too many")
		}
		p.fail("%s is not expected here", show(t))
	}
	return p.err
}

func (p *parser) next() (token, bool) {
	if p.err != nil {
		return token{}, false
	}
	t, ok, err := p.peek()
	p.err = err
	return t, ok && err == nil
}

func (p *parser) more() bool {
	_, ok := p.next()
	return ok
}

func (p *parser) take(what string) token {
	t, ok := p.next()
	if !ok {
		p.fail("%s is missing", what)
		return token{}
	}
	p.pos = t.end
	return t
}

// keyword takes the next token if it is one of the words, and returns that word.
func (p *parser) keyword(words ...string) string {
	t, ok := p.next()
	if w := strings.ToLower(t.word); ok && !t.quoted && slices.Contains(words, w) {
		p.pos = t.end
		return w
	}
	return ""
}

func (p *parser) oneOf(words ...string) string {
	w := p.keyword(words...)
	if t, ok := p.next(); w == "" && ok && !t.quoted && len(words) > 2 {
		p.fail("expected one of %s (the nearest is %s)", strings.Join(words, ", "), textfmt.Nearest(t.word, words))
	} else if w == "" {
		p.fail("expected one of %s", strings.Join(words, ", "))
	}
	return w
}

func (p *parser) atString() bool {
	t, ok := p.next()
	return ok && t.quoted && t.word == ""
}

func (p *parser) quotedValue(what string) Value {
	if !p.atString() {
		p.fail("%s is missing, or is not in quotes", what)
		return nil
	}
	return p.take(what).value
}

// text takes a bare word or a string that is not empty.
func (p *parser) text(what string) string {
	s := p.take(what).text()
	if strings.TrimSpace(s) == "" {
		p.fail("%s is empty", what)
	}
	return s
}

func (p *parser) number(what string, least, most int) int {
	t := p.take(what)
	n, err := strconv.Atoi(t.text())
	if err != nil || n < least || n > most {
		p.fail("%s must be a number from %d to %d, not %s", what, least, most, show(t))
	}
	return n
}

// lastString cuts the line's final string off, so that what comes before it can be read as a locator.
func (p *parser) lastString(what string) Value {
	scan, before, last := *p, p.pos, token{}
	for scan.more() {
		before = scan.pos
		last = scan.take(what)
	}
	if p.err = scan.err; !last.quoted || last.word != "" {
		p.fail("%s must come last, in quotes", what)
		return nil
	}
	if before == p.pos {
		p.fail("both an element and %s are needed", what)
	}
	p.line = p.line[:before]
	return last.value
}

func show(t token) string { return shown(t.text()) }

func shown(text string) string { return textfmt.Quote(textfmt.Clip(text, 40)) }
