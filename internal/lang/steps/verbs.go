package steps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// MaxWait is the longest that a wait step lasts, unless it is for a condition and names a limit.
	MaxWait = 30 * time.Second
	// maxWithin is the longest limit that it may name.
	maxWithin = 10 * time.Minute
)

// verb is one verb's grammar. What it does is in the session package.
type verb struct {
	form       string
	parse      func(*parser, *Step)
	format     func(Step) []string
	passive    bool
	privileged bool
}

var aliases = map[string]string{"goto": "open", "navigate": "open", "tap": "click", "doubleclick": "dblclick", "assert": "expect", "refresh": "reload"}

var directions = []string{"up", "down", "left", "right", "top", "bottom"}

var verbs = map[string]verb{
	"open":    {form: "open /path", parse: parseOpen, format: formatOpen},
	"back":    bare("back"),
	"forward": bare("forward"),
	"reload":  bare("reload"),
	"window":  {form: `window 2 | window "title"`, parse: parseWindow, format: formatWindow, passive: true},
	"viewport": {
		form: "viewport 390x844",
		parse: func(p *parser, s *Step) {
			var err error
			if s.Width, s.Height, err = ParseViewport(p.text("the size")); err != nil {
				p.fail("%w", err)
			}
		},
		format: func(s Step) []string { return []string{fmt.Sprintf("%dx%d", s.Width, s.Height)} },
	},
	"scroll": {form: "scroll [L] up/down/left/right/top/bottom | scroll to L", parse: parseScroll, format: formatScroll, passive: true},

	"click":      withKeys(withTarget(`click button "Save" [with Shift]`)),
	"dblclick":   withKeys(withTarget(`dblclick "Name"`)),
	"rightclick": withKeys(withTarget(`rightclick "Name"`)),
	"longpress":  withTarget(`longpress "Name"`),
	"hover":      withKeys(withTarget(`hover "Name"`)),
	"focus":      withTarget(`focus "Name"`),
	"drag": withKeys(verb{
		form:   `drag "Card" to "Done"`,
		parse:  func(p *parser, s *Step) { s.Target = p.locator(); p.oneOf("to"); s.To = p.locator() },
		format: func(s Step) []string { return []string{s.Target.String(), "to", s.To.String()} },
	}),

	"fill":    withTargetAndValue(`fill "Email" "text"`, "the text"),
	"select":  withTargetAndValue(`select "Country" "option"`, "the option"),
	"check":   withTarget(`check "Name"`),
	"uncheck": withTarget(`uncheck "Name"`),
	"type": {
		form:   `type "text" (at the focus) | fill "Email" "text"`,
		parse:  func(p *parser, s *Step) { s.Value = p.quotedValue("the text") },
		format: func(s Step) []string { return []string{s.Value.quoted()} },
	},
	"press":  withWord("press Enter | press Control+A", "the key"),
	"upload": {form: `upload "Photo" path/to/file`, parse: parseUpload, format: formatUpload, privileged: true},
	"dialog": {form: `dialog accept ["text"] | dialog dismiss`, parse: parseDialog, format: formatKeyed},

	"cookie": {
		form:   `cookie NAME "value"`,
		parse:  func(p *parser, s *Step) { s.Key, s.Value = p.text("the name"), p.quotedValue("the value") },
		format: formatKeyed,
	},
	"storage": {
		form: `storage local/session KEY "value"`,
		parse: func(p *parser, s *Step) {
			s.Option, s.Key, s.Value = p.oneOf("local", "session"), p.text("the key"), p.quotedValue("the value")
		},
		format: formatKeyed,
	},
	"clear": {
		form:    `clear console/network/session (to empty a field: fill "Email" "")`,
		parse:   func(p *parser, s *Step) { s.Option = p.oneOf("console", "network", "session") },
		format:  formatKeyed,
		passive: true,
	},
	"mock":    {form: mockForms, parse: parseMock, format: formatMock, passive: true},
	"emulate": {form: emulateForms, parse: parseEmulate, format: formatEmulate},
	"clock":   {form: clockForms, parse: parseClock, format: formatClock},
	"grant": {
		form:   "grant clipboard/location/notifications",
		parse:  func(p *parser, s *Step) { s.Option = p.oneOf("clipboard", "location", "notifications") },
		format: formatKeyed,
	},
	"save": {
		form:       "save state path/to/file.json",
		parse:      func(p *parser, s *Step) { s.Option, s.Path = p.oneOf("state"), p.text("the file") },
		format:     func(s Step) []string { return []string{s.Option, word(s.Path)} },
		passive:    true,
		privileged: true,
	},
	"eval": {
		form:       `eval "document.title"`,
		parse:      func(p *parser, s *Step) { s.Value = p.literal("the script") },
		format:     formatKeyed,
		privileged: true,
	},
	"cdp":    {form: `cdp Domain.method {"key": "value"}`, parse: parseCDP, format: formatCDP, privileged: true},
	"pause":  privileged(bare("pause")),
	"resume": privileged(bare("resume")),

	"expect": {form: "expect " + condForms, parse: func(p *parser, s *Step) { s.Cond = p.cond() }, format: formatWait, passive: true},
	"wait":   {form: "wait 500ms | wait text \"…\" within 2m | wait " + condForms, parse: parseWait, format: formatWait, passive: true},
}

func bare(form string) verb {
	return verb{form: form, parse: func(*parser, *Step) {}, format: func(Step) []string { return nil }}
}

func privileged(v verb) verb {
	v.privileged = true
	return v
}

// withKeys lets a pointer verb end in the keys that are held during it.
func withKeys(v verb) verb {
	parse, format := v.parse, v.format
	v.parse = func(p *parser, s *Step) {
		if parse(p, s); p.keyword("with") == "" {
			return
		}
		var err error
		if s.Held, err = adapters.ParseHeld(p.text("the key")); err != nil {
			p.fail("%w", err)
		}
	}
	v.format = func(s Step) []string {
		if len(s.Held) == 0 {
			return format(s)
		}
		return append(format(s), "with", strings.Join(s.Held, "+"))
	}
	return v
}

func withWord(form, what string) verb {
	return verb{
		form:   form,
		parse:  func(p *parser, s *Step) { s.Value = Literal(p.text(what)) },
		format: func(s Step) []string { return []string{word(s.Value.Text())} },
	}
}

func withTarget(form string) verb {
	return verb{
		form:   form,
		parse:  func(p *parser, s *Step) { s.Target = p.locator() },
		format: func(s Step) []string { return []string{s.Target.String()} },
	}
}

func withTargetAndValue(form, what string) verb {
	return verb{
		form:   form,
		parse:  func(p *parser, s *Step) { s.Value = p.lastString(what); s.Target = p.locator() },
		format: func(s Step) []string { return []string{s.Target.String(), s.Value.quoted()} },
	}
}

// literal takes a string in which {{name}} is only text.
func (p *parser) literal(what string) Value { return Literal(p.quotedValue(what).Text()) }

func formatKeyed(s Step) []string {
	var words []string
	if s.Option != "" {
		words = append(words, s.Option)
	}
	if s.Key != "" {
		words = append(words, word(s.Key))
	}
	if s.Value != nil {
		words = append(words, s.Value.quoted())
	}
	return words
}

func parseOpen(p *parser, s *Step) {
	if t, ok := p.next(); ok && t.word == "" && t.value.HasSecret() {
		s.Value = p.quotedValue("the URL")
	} else {
		s.Value = Literal(p.text("the URL"))
	}
}

func formatOpen(s Step) []string {
	if s.Value.HasSecret() {
		return []string{s.Value.quoted()}
	}
	return []string{word(s.Value.Text())}
}

func parseWindow(p *parser, s *Step) {
	if p.atString() {
		s.Value = Literal(p.name())
	} else {
		s.Number = p.number("the window", 1, 1000)
	}
}

func formatWindow(s Step) []string {
	if s.Number > 0 {
		return []string{strconv.Itoa(s.Number)}
	}
	return formatKeyed(s)
}

func parseScroll(p *parser, s *Step) {
	if p.keyword("to") != "" {
		if s.Option = p.keyword("top", "bottom"); s.Option == "" {
			s.Option, s.Target = "to", p.locator()
		}
	} else if s.Option = p.keyword(directions...); s.Option == "" {
		s.Target, s.Option = p.locator(), p.oneOf(directions...)
	}
}

func formatScroll(s Step) []string {
	switch {
	case s.Target == nil:
		return []string{s.Option}
	case s.Option == "to":
		return []string{s.Option, s.Target.String()}
	}
	return []string{s.Target.String(), s.Option}
}

func parseUpload(p *parser, s *Step) {
	// The path may be quoted or bare. Only a quoted one could be taken for the element's name.
	scan := *p
	if value := scan.lastString("the path"); scan.err == nil {
		*p = scan
		s.Target, s.Value = p.locator(), Literal(value.Text())
		return
	}
	s.Target, s.Value = p.locator(), Literal(p.text("the path"))
}

func formatUpload(s Step) []string { return []string{s.Target.String(), textfmt.Quote(s.Value.Text())} }

func parseDialog(p *parser, s *Step) {
	if s.Option = p.oneOf("accept", "dismiss"); s.Option == "accept" && p.atString() {
		s.Value = p.literal("the text")
	}
}

var cdpMethod = regexp.MustCompile(`^\w+\.\w+$`)

func parseCDP(p *parser, s *Step) {
	if s.Key = p.text("the method"); !cdpMethod.MatchString(s.Key) {
		p.fail("the method is written Domain.method")
	}
	s.Value = Literal("{}")
	rest := strings.TrimLeftFunc(p.line[p.pos:], isSpace)
	if !strings.HasPrefix(rest, "{") {
		return
	}
	var params json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(rest))
	if err := decoder.Decode(&params); err != nil {
		p.fail("the parameters are not JSON: %w", err)
	}
	s.Value = Literal(string(params))
	p.pos = len(p.line) - len(rest) + int(decoder.InputOffset())
}

func formatCDP(s Step) []string { return []string{s.Key, s.Value.Text()} }

func parseWait(p *parser, s *Step) {
	if t, ok := p.next(); ok && !t.quoted && t.word[0] >= '0' && t.word[0] <= '9' {
		s.Pause = p.duration(MaxWait)
		return
	}
	p.keyword("for")
	if s.Cond = p.cond(); p.keyword("within") != "" {
		s.Within = p.duration(maxWithin)
	}
}

func (p *parser) duration(most time.Duration) time.Duration {
	text := strings.ToLower(p.text("the time"))
	d, err := time.ParseDuration(text + p.keyword("ms", "s", "m"))
	if err != nil || d < 0 {
		p.fail("%s is not a time such as 500ms or 2s", textfmt.Quote(textfmt.Clip(text, 40)))
	} else if d > most {
		p.fail("this wait lasts %s at most", writeTime(most))
	}
	return d
}

func writeTime(d time.Duration) string {
	if d > 0 && d%time.Minute == 0 {
		return strings.TrimSuffix(d.String(), "0s")
	}
	return d.String()
}

func formatWait(s Step) []string {
	switch {
	case s.Cond == nil:
		return []string{writeTime(s.Pause)}
	case s.Within > 0:
		return []string{s.Cond.String(), "within", writeTime(s.Within)}
	}
	return []string{s.Cond.String()}
}

var viewportPattern = regexp.MustCompile(`^(\d{1,5})\s*[xX×]\s*(\d{1,5})$`)

// ParseViewport reads a size such as 390x844.
func ParseViewport(text string) (width, height int, err error) {
	if m := viewportPattern.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
		width, height = atoi(m[1]), atoi(m[2])
	}
	if min(width, height) < 100 || max(width, height) > 4000 {
		return 0, 0, fmt.Errorf("the viewport %s is not WIDTHxHEIGHT, each from 100 to 4000, such as 390x844", textfmt.Quote(textfmt.Clip(text, 40)))
	}
	return width, height, nil
}

var widthsPattern = regexp.MustCompile(`^(\d{1,5})(?:\s*[-–]\s*(\d{1,5}))?$`)

// ParseWidths reads a range of viewport widths such as 320-1400, or a single one.
func ParseWidths(text string) (least, most int, err error) {
	if m := widthsPattern.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
		least, most = atoi(m[1]), atoi(cmp.Or(m[2], m[1]))
	}
	if least < 100 || most < least || most > 4000 {
		return 0, 0, fmt.Errorf("the widths %s are not a range within 100 to 4000, such as 320-1400", textfmt.Quote(textfmt.Clip(text, 40)))
	}
	return least, most, nil
}
