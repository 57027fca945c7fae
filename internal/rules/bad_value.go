package rules

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// BadValue is what a program prints when it has lost its data.
var BadValue = declare(Rule{
	Name: "bad-value", Kind: flow, Severity: finding.High,
	FiresOn: "`undefined`, `null`, `NaN`, `[object Object]`, `Invalid Date`, a raw placeholder. Low where it reads as talk about the value, or is set like code",
	NotOn:   "Code, a quotation, or a long paragraph",
	Screen: Screen{Pattern: leaked, Weigh: weighValue, OnTree: func(_ *flat.Tree, it *flat.Item) *adapters.Flaw {
		text := cmp.Or(it.Text, it.Name)
		if m := leaked.FindStringSubmatch(text); m != nil {
			return &adapters.Flaw{What: "has a broken value:", Other: cmp.Or(m[1:]...), Sentence: text}
		}
		return nil
	}},
	Recheck: Recheck{
		Standing: true, OnElement: true,
		// What used to write the broken value now writes nothing.
		Succeeds: func(_, now finding.Finding) bool { return DeadControl.Made(now) },
		Proof: func(t *Retrial) *finding.Result {
			if t.Element != nil && t.Element.Node.Editable {
				return nil
			}
			return notEmptied(t)
		},
	},
})

var (
	// leaked has the value in one of its groups. JavaScript reads it too.
	leaked = regexp.MustCompile(`(\[object [A-Z]\w+\]|\bInvalid Date\b|Instance of '\w+'|\b[a-z]+(?:\.\w+)*\.[A-Z][\w$]*@[0-9a-f]{6,8}\b|<[\w.]+ object at 0x[0-9a-f]+>|` +
		`\{\{\s*[\w.$]+\s*\}\}|\$\{[\w.]+\}|[$€£]\s?-?(?:nan|inf|None|Infinity)\b)|` +
		`(?:^|[^a-zA-Z])((?:NaN)+)(?:[a-z][a-zA-Z]?)?(?:$|[^a-zA-Z])|(?:^|[^\w-])(undefined|null)(?:$|[^\w-])`)
	amount     = regexp.MustCompile(`[$€£¥]\s?\x00|\x00\s?[%€]`)
	inQuotes   = regexp.MustCompile("[\"“„«`]\x00")
	stated     = regexp.MustCompile(`^[^|=]*\s\x00[^\w|=]*$`)
	talkBefore = regexp.MustCompile(`(?i)(\b(an?|the|or|and|not|if|is|are|be|was|as|when|returns?|remains?|means?|left|type|value|default|defaults to|like|than|use|pass|write|e\.g\.)|[|'‘=])\s*\x00`)
	talkAfter  = regexp.MustCompile(`(?i)\x00\s*([|"'”’]|(is|are|or|and|if|when|means|behaviou?r|values?|variables?|references?|symbols?|index|terms?|checks?|pointers?|hypothesis|bytes?|characters?|strings?|types?|safety|property)\b)`)
)

// weighValue tells a text that talks about a value from one into which it has leaked.
func weighValue(f *finding.Finding, flaw adapters.Flaw) {
	value := flaw.Other
	text, words := strings.Replace(flaw.Sentence, value, "\x00", 1), len(strings.Fields(flaw.Sentence))
	switch {
	case f.Clues.Excuse != "":
	case inQuotes.MatchString(text):
		f.Clues.Excuse = "it is quoted"
	case amount.MatchString(text), value[0] == '[':
	case words > 30, words > 20 && !strings.ContainsAny(value, "{"), words > 8 && value == "null":
		f.Clues.Excuse = "it is one word of a long text"
	// A short sentence that ends in such a value states it. Only null is a value that an app means to state.
	case value != "null" && words <= 6 && stated.MatchString(text):
	case talkBefore.MatchString(text), talkAfter.MatchString(text) && !strings.ContainsAny(value, "{"):
		f.Severity = finding.Low
	}
}
