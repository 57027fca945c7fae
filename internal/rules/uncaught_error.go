package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// UncaughtError is an error that nobody handled.
var UncaughtError = declare(Rule{
	Name: "uncaught-error", Kind: console, Severity: finding.High,
	FiresOn: "An exception or rejection that nobody handles, or that a server component throws; the crash of a native app", NotOn: "A request that the app itself gave up",
	Recheck: Recheck{MayComeLater: true, Overhears: true, Same: isNowLogged, Proof: notSwallowed},
})

// Crash is the sighting for an app that has died.
func Crash(c adapters.Crash) finding.Finding {
	f := UncaughtError.New("crash "+urls.Stable(c.What), "The app crashed: "+textfmt.Clip(textfmt.Line(c.What), 400), cmp.Or(c.Detail, App{}.trace(c.Stack)))
	f.Clues.Stack = c.Stack
	return f
}

// isNowLogged reports whether an error is now caught and logged, and so still happens.
func isNowLogged(was, now finding.Finding) bool {
	_, message, _ := strings.Cut(was.Detail, ": ")
	return ConsoleError.Made(now) && message != "" && strings.Contains(now.Detail, strings.Split(message, "; then: ")[0])
}

// slipOfCode matches the errors that no input can justify catching. A request that fails is a TypeError too.
var slipOfCode = regexp.MustCompile(`^(ReferenceError|TypeError: (?:[^F]|F[^a]))`)

func notSwallowed(t *Retrial) *finding.Result {
	i := slices.IndexFunc(t.Thrown, func(text string) bool {
		rest, begins := strings.CutPrefix(t.Was.Detail+";", "Uncaught "+text)
		return text != "" && begins && (rest[0] == ';' || rest[0] == ' ')
	})
	switch {
	case i >= 0 && slipOfCode.MatchString(t.Thrown[i]) && !noAnswer.MatchString(t.Thrown[i]):
		return finding.NotFixed("it is still thrown, and now caught: %s", t.Thrown[i])
	case i >= 0 && t.Last.Unseen:
		return finding.Unproven("it is still thrown, and the app now says nothing of it: %s", t.Thrown[i])
	}
	return nil
}
