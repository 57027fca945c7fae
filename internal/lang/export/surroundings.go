package export

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// This file is the steps that change the surroundings. Playwright fixes a device, a locale and a time zone for a whole test,
// so those that a flow begins with become its options, and the others need Chromium's own protocol.

// fixed returns the options of the test, and the lines of the steps that they stand for.
func fixed(flow []steps.Step) (options map[string]any, lines []int) {
	options = map[string]any{}
	begins := true
	for _, s := range flow {
		begins = begins && (s.Surrounds() || s.Verb == "viewport")
		if s.Verb != "emulate" || !slices.Contains([]string{steps.Device, steps.Locale, steps.Timezone}, s.Option) {
			continue
		}
		changes := slices.ContainsFunc(flow, func(other steps.Step) bool {
			return other.Verb == s.Verb && other.Option == s.Option && other.Line != s.Line
		})
		switch {
		case begins && !changes:
			lines = append(lines, s.Line)
			maps.Copy(options, optionsOf(s))
		// Playwright's own would stand in the way.
		case s.Option == steps.Locale:
			options["locale"] = ""
		}
	}
	return options, lines
}

func optionsOf(s steps.Step) map[string]any {
	to := s.Change(adapters.Surroundings{}, time.Time{})
	switch d := to.Device; s.Option {
	case steps.Locale:
		return map[string]any{"locale": to.Locale}
	case steps.Timezone:
		return map[string]any{"timezoneId": to.Timezone}
	default:
		return map[string]any{
			"viewport": map[string]int{"width": d.Width, "height": d.Height}, "deviceScaleFactor": d.Ratio, "isMobile": d.Handheld(), "hasTouch": d.Handheld(), "userAgent": d.UserAgent,
		}
	}
}

// surround returns the code for a step. zone is the time zone that the flow has by then, or "".
func surround(s steps.Step, zone string) string {
	to := s.Change(adapters.Surroundings{Timezone: zone}, time.UnixMilli(0))
	switch {
	case s.Verb == "clock" && s.Skip > 0:
		return fmt.Sprintf("ui.page.clock.fastForward(%d)", s.Skip.Milliseconds())
	case s.Verb == "clock" && zone == "":
		return fmt.Sprintf("ui.page.clock.setSystemTime(new Date(%s))", literal(s.Moment()))
	case s.Verb == "clock":
		return fmt.Sprintf("ui.page.clock.setSystemTime(%d)", to.Clock.Milliseconds())
	case s.Verb == "grant":
		// Playwright denies all that it is not told to grant, and a page may write to the clipboard unasked.
		name := map[string]string{"clipboard": "clipboard-read", "location": "geolocation", "notifications": "notifications"}[s.Option]
		return "ui.page.context().grantPermissions(" + literal([]string{name, "clipboard-write"}) + ")"
	case to.Scheme != "":
		return "ui.media({ colorScheme: " + literal(to.Scheme) + " })"
	case to.ReducedMotion:
		return "ui.media({ reducedMotion: 'reduce' })"
	case to.Position.Known:
		return fmt.Sprintf("ui.page.context().setGeolocation({ latitude: %v, longitude: %v })", to.Position.Latitude, to.Position.Longitude)
	case s.Value != nil:
		return "ui.become(" + literal(optionsOf(s)) + ")"
	}
	return "ui.network(" + literal(s.Option) + ")"
}
