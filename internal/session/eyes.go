package session

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file decides whether the vision model may judge. A weak one agrees with whatever is nearly true.

// eyeChart shows a cart with a lamp and a vase, "Total: $46", an empty box "Gift wrap" and a green button.
//
//go:embed eyechart.png
var eyeChart []byte

var eyeTest = []struct{ statement, answer string }{
	{`The total is $45.`, "no"},
	{`The box "Gift wrap" is ticked.`, "no"},
	{`The cart does not have a mug in it.`, "yes"},
	{`The Pay button is red.`, "no"},
}

var firstWord = regexp.MustCompile(`^\W*(\w+)`)

// isTrue asks about a statement. word is the first of what was said, in lower case.
func (s *Session) isTrue(ctx context.Context, statement string, picture []byte) (word, said string, err error) {
	said, err = s.ask(ctx, lookPrompt+"Is this true of the screenshot? Begin with YES, NO or UNSURE.\n"+statement, picture)
	if m := firstWord.FindStringSubmatch(said); m != nil {
		word = strings.ToLower(m[1])
	}
	return word, said, err
}

// eyes is how the vision model has done on the eye test, which it takes once in a run.
type eyes struct {
	passed int
	failed error
}

// testEyes returns an error unless the vision model is right about a picture whose answers are known.
func (s *Session) testEyes(ctx context.Context) error {
	for ; s.eyes.failed == nil && s.eyes.passed < len(eyeTest); s.eyes.passed++ {
		test := eyeTest[s.eyes.passed]
		word, said, err := s.isTrue(ctx, test.statement, eyeChart)
		if err != nil {
			return err
		}
		if word != test.answer {
			s.eyes.failed = fmt.Errorf("the vision model is not trusted to judge, as it got a test picture wrong (asked %s, it said %s); set models.vision to a stronger one",
				textfmt.Quote(test.statement), textfmt.Quote(textfmt.Clip(textfmt.Line(said), 60)))
		}
	}
	return s.eyes.failed
}
