// Package export writes a flow as a test for another runner.
package export

import (
	_ "embed" // For the helpers.
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// helpers gives the test uidebug's meaning of a locator and a condition.
//
//go:embed playwright.js
var helpers string

var (
	ownAddress = regexp.MustCompile(`(?m)^# url: (\S+)`)
	notInName  = regexp.MustCompile(`[^A-Z0-9]+`)
)

// Playwright returns a flow as a file for @playwright/test. address, if set, is where the app is.
func Playwright(name, flow, address string) (string, error) {
	parsed, err := steps.Parse(flow, steps.MaxFileLines)
	if err != nil {
		return "", err
	}
	if own := ownAddress.FindStringSubmatch(flow); own != nil && address == "" {
		address = own[1]
	}
	var b strings.Builder
	b.WriteString("import { expect, test } from '@playwright/test';\n\n")
	options, fixedLines := fixed(parsed)
	if len(options) > 0 {
		b.WriteString("test.use(" + literal(options) + ");\n\n")
	}
	base := "process.env.BASE_URL ?? baseURL"
	if address != "" {
		base += " ?? " + literal(address)
	}
	fmt.Fprintf(&b, "test(%s, async ({ page, baseURL, hasTouch }) => {\n  const ui = await drive(page, expect, %s, hasTouch);\n", literal(strings.TrimSuffix(name, ".steps")), base)
	var waits time.Duration
	for _, step := range parsed {
		waits += step.Lasts()
	}
	if waits > 0 {
		fmt.Fprintf(&b, "  if (test.info().timeout) test.setTimeout(test.info().timeout + %d);\n", waits.Milliseconds())
	}
	// Playwright can skip only the timers that were set on its own clock.
	if slices.ContainsFunc(parsed, func(s steps.Step) bool { return s.Verb == "clock" }) {
		b.WriteString("  await page.clock.install();\n")
	}
	first := slices.IndexFunc(parsed, func(s steps.Step) bool { return !s.Surrounds() && s.Verb != "viewport" })
	if first < 0 || parsed[first].Verb != "open" {
		b.WriteString("  await ui.open('');\n")
	}
	zone := ""
	for i, step := range parsed {
		if step.Verb == "emulate" && step.Option == steps.Timezone {
			zone = step.Value.Text()
		}
		if slices.Contains(fixedLines, step.Line) {
			continue
		}
		// Playwright dismisses a dialog at once unless its answer is ready.
		if i+1 < len(parsed) && parsed[i+1].Verb == "dialog" {
			fmt.Fprintf(&b, "  ui.answerNext(%t, %s);\n", parsed[i+1].Option == "accept", literal(parsed[i+1].Value.Text()))
		}
		code, err := statement(step, zone)
		if err != nil {
			return "", fmt.Errorf("line %d: %w", step.Line, err)
		}
		if step.IsAction() && step.Verb != "dialog" {
			if expectsNotice(parsed[i+1:]) {
				code += ", true"
			}
			code = "await ui.act(async () => " + code + ")"
		} else {
			code = "await " + code
		}
		fmt.Fprintf(&b, "  // %s\n  %s;\n", textfmt.Clip(textfmt.Line(step.String()), 200), code)
	}
	return b.String() + "});\n\n" + strings.Replace(helpers, "export async function", "async function", 1), nil
}

// expectsNotice reports whether a notice is expected before the next action.
func expectsNotice(rest []steps.Step) bool {
	for _, step := range rest {
		if step.IsAction() && step.Verb != "dialog" {
			break
		}
		if step.Cond != nil && step.Cond.Kind == steps.CondNotice {
			return true
		}
	}
	return false
}

func mock(s steps.Step) string {
	if s.Option == steps.MockClear {
		return "ui.mock()"
	}
	does := map[string]string{
		"":              fmt.Sprintf("status: %d, body: %s", s.Number, literal(s.Value.Text())),
		steps.MockFail:  "fail: true",
		steps.MockDelay: fmt.Sprint("delay: ", max(1, s.Pause.Milliseconds())),
	}[s.Option]
	return fmt.Sprintf("ui.mock({ method: %s, path: %s, %s })", literal(s.Key), literal(s.Path), does)
}

// literal writes a value as JavaScript.
func literal(value any) string {
	text, _ := textfmt.JSON(value)
	return text
}

// typed writes a value that may hold secrets, which come from the environment.
func typed(value steps.Value) string {
	var parts []string
	for _, part := range value {
		if part.Secret {
			parts = append(parts, "ui.secret("+literal(notInName.ReplaceAllString(strings.ToUpper(part.Text), "_"))+")")
		} else {
			parts = append(parts, literal(part.Text))
		}
	}
	return strings.Join(parts, " + ")
}

func query(l *steps.Locator) string {
	var parts []string
	for _, part := range [][2]string{{"role", l.Role}, {"name", l.Name}, {"css", l.CSS}, {"testId", l.TestID}} {
		if part[1] != "" {
			parts = append(parts, part[0]+": "+literal(part[1]))
		}
	}
	if l.Nth > 0 {
		parts = append(parts, fmt.Sprint("nth: ", l.Nth))
	}
	if l.In != nil {
		parts = append(parts, "in: "+query(l.In))
	}
	return "{ " + strings.Join(parts, ", ") + " }"
}

func exportable(locators ...*steps.Locator) error {
	for _, l := range locators {
		for ; l != nil; l = l.In {
			if l.Ref != 0 || l.At != nil {
				return fmt.Errorf("%s means nothing to Playwright; name the element, or use css= or testid=", l)
			}
		}
	}
	return nil
}

// calls gives the method of a Playwright locator that does each verb.
var calls = map[string]string{
	"dblclick": "dblclick()", "rightclick": "click({ button: 'right' })", "longpress": "click({ delay: 800 })",
	"hover": "hover()", "focus": "focus()", "check": "check()", "uncheck": "uncheck()",
}

var keyNames = strings.Fields(`Space Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft
	ArrowRight ContextMenu F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 Shift Control Alt Meta`)

func statement(s steps.Step, zone string) (string, error) {
	if len(s.Held) > 0 {
		keys := strings.Split(adapters.SpellMod(strings.Join(s.Held, "+"), "ControlOrMeta"), "+")
		s.Held = nil
		code, err := statement(s, zone)
		return "ui.holding(" + literal(keys) + ", async () => " + code + ")", err
	}
	if s.Surrounds() {
		return surround(s, zone), nil
	}
	if s.Verb == "click" && s.Target.At != nil {
		return fmt.Sprintf("ui.page.mouse.click(%d, %d)", s.Target.At.X, s.Target.At.Y), nil
	}
	if err := exportable(s.Target, s.To); err != nil {
		return "", err
	}
	text, target := literal(s.Value.Text()), "undefined"
	if s.Target != nil {
		target = query(s.Target)
	}
	if s.Value.HasSecret() {
		text = typed(s.Value)
	}
	if s.Verb == "press" {
		held, last, err := adapters.ParseChord(s.Value.Text(), keyNames)
		if err != nil {
			return "", err
		}
		if i := slices.Index(held, "Control"); i >= 0 && adapters.SpellMod(s.Value.Text(), "") != s.Value.Text() {
			held[i] = "ControlOrMeta"
		}
		text = literal(strings.Join(append(held, last), "+"))
	}
	if s.Verb == "click" {
		return "ui.click(await ui.find(" + target + "))", nil
	}
	if call, ok := calls[s.Verb]; ok {
		return "(await ui.find(" + target + "))." + call, nil
	}
	if s.Cond != nil {
		return condition(s)
	}
	code, ok := map[string]string{
		"open": "ui.open(" + text + ")", "back": "ui.page.goBack()", "forward": "ui.page.goForward()", "reload": "ui.page.reload()",
		"window":   fmt.Sprintf("ui.window(%d, %s)", s.Number, text),
		"viewport": fmt.Sprintf("ui.page.setViewportSize({ width: %d, height: %d })", s.Width, s.Height),
		"scroll":   "ui.scroll(" + target + ", " + literal(s.Option) + ")",
		"fill":     "(await ui.find(" + target + ", true)).fill(" + text + ")",
		"type":     "ui.page.keyboard.type(" + text + ")",
		"press":    "ui.page.keyboard.press(" + text + ")",
		"select":   "ui.select(" + target + ", " + text + ")",
		"upload":   "ui.upload(" + target + ", " + text + ")",
		"dialog":   "ui.answered()",
		"cookie":   "ui.page.context().addCookies([{ name: " + literal(s.Key) + ", value: " + text + ", url: new URL('/', ui.page.url()).href }])",
		"storage":  "ui.page.evaluate(([key, value]) => " + s.Option + "Storage.setItem(key, value), [" + literal(s.Key) + ", " + text + "])",
		"clear":    map[string]string{"console": "undefined", "network": "ui.forget()", "session": "ui.signOut()"}[s.Option],
		"mock":     mock(s),
		"save":     "ui.saveState(" + literal(s.Path) + ")",
		"eval":     "ui.page.evaluate(" + text + ")",
		"cdp":      "(await ui.page.context().newCDPSession(ui.page)).send(" + literal(s.Key) + ", JSON.parse(" + text + " || '{}'))",
		"wait":     fmt.Sprintf("ui.page.waitForTimeout(%d)", s.Pause.Milliseconds()),
	}[s.Verb]
	if s.Verb == "drag" {
		return "(await ui.find(" + target + ")).dragTo(await ui.find(" + query(s.To) + "))", nil
	}
	if !ok {
		return "", fmt.Errorf("there is no %s in Playwright; remove the line", s.Verb)
	}
	return code, nil
}

func condition(s steps.Step) (string, error) {
	c := s.Cond
	if err := exportable(c.Target); err != nil {
		return "", err
	}
	parts := []string{"kind: " + literal(c.Kind)}
	if c.Target != nil {
		parts = append(parts, "target: "+query(c.Target))
	}
	if c.Not {
		parts = append(parts, "not: true")
	}
	if c.Text != "" || c.Kind == steps.CondValue {
		parts = append(parts, "text: "+literal(c.Text))
	}
	if c.Method != "" {
		parts = append(parts, "method: "+literal(c.Method))
	}
	if c.Method != "" || c.Kind == steps.CondCount {
		parts = append(parts, fmt.Sprint("number: ", c.Number))
	}
	patience := ""
	if s.Verb == "wait" {
		patience = fmt.Sprint(", ", s.Lasts().Milliseconds())
	}
	return "ui.expect({ " + strings.Join(parts, ", ") + " }" + patience + ")", nil
}

const stampLead = "// Exported by uidebug, which replaces this file only while it is unedited: "

// Stamped ends a test with its digest.
func Stamped(test string) string { return test + stampLead + textfmt.Digest(test) + "\n" }

// IsUnedited reports whether a file is as Stamped made it. git may have changed its line ends.
func IsUnedited(file string) bool {
	file = strings.ReplaceAll(file, "\r\n", "\n")
	test, _, _ := strings.Cut(file, stampLead)
	return file == Stamped(test)
}
