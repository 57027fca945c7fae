package steps

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // A slim image has no zones of its own.

	"golang.org/x/text/language"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is the steps that change what the app is told of its user and their machine.

const (
	emulateForms = `emulate dark/light/reduced-motion/offline/slow/online | emulate device "iPhone 15" | emulate locale "de-DE" | ` +
		`emulate timezone "Asia/Tokyo" | emulate location 48.1,11.6`
	clockForms = `clock "2027-01-31T23:59" | clock +2h`
)

// The Options of an emulate step that take a value.
const (
	Device   = "device"
	Locale   = "locale"
	Timezone = "timezone"
	Location = "location"
)

// looks are the Options of an emulate step that only change how a page is drawn.
var looks = []string{"dark", "light", "reduced-motion"}

// settings gives the usual form of each value.
var settings = map[string]func(string) (string, error){Device: deviceName, Locale: localeName, Timezone: zoneName, Location: placeName}

// Emulation returns the emulate step for a setting, or says why it cannot have that value.
func Emulation(setting, value string) (Step, error) {
	value, err := settings[setting](strings.TrimSpace(value))
	return Step{Verb: "emulate", Option: setting, Value: Literal(value)}, err
}

func parseEmulate(p *parser, s *Step) {
	s.Option = p.oneOf(slices.Concat(looks, []string{adapters.Offline, adapters.Slow, "online", Device, Locale, Timezone, Location})...)
	if settings[s.Option] == nil {
		return
	}
	// A name or a place may be written with spaces and no quotes.
	words := []string{p.text("the " + s.Option)}
	for p.more() {
		words = append(words, p.text("the "+s.Option))
	}
	step, err := Emulation(s.Option, strings.Join(words, " "))
	if s.Value = step.Value; err != nil {
		p.fail("%w", err)
	}
}

func formatEmulate(s Step) []string {
	if s.Option == Location {
		return []string{s.Option, s.Value.Text()}
	}
	return formatKeyed(s)
}

func deviceName(text string) (string, error) {
	d, err := adapters.DeviceNamed(text)
	return d.Name, err
}

func localeName(text string) (string, error) {
	tag, err := language.Raw.Parse(text)
	if base, _, _ := tag.Raw(); err != nil || base.String() == "und" {
		return "", fmt.Errorf(`%s is not a locale, which is a language and perhaps a region, such as "de-DE"`, shown(text))
	}
	return tag.String(), nil
}

var zonePattern = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)

func zoneName(text string) (string, error) {
	if _, err := time.LoadLocation(text); err == nil && zonePattern.MatchString(text) && text != "Local" && text != "Factory" {
		return text, nil
	}
	// Go has no list of the zones, and most machines do.
	files := os.DirFS("/usr/share/zoneinfo")
	zones, _ := fs.Glob(files, "[A-Z]*/[A-Z]*")
	zones = append(zones, "UTC")
	distance := func(zone string) int {
		return min(textfmt.Distance(text, zone), textfmt.Distance(text, path.Base(zone)))
	}
	nearest := slices.MinFunc(zones, func(a, b string) int { return distance(a) - distance(b) })
	return "", fmt.Errorf("%s is not a time zone; the nearest is %q", shown(text), nearest)
}

func placeName(text string) (string, error) {
	at, err := position(text)
	return strconv.FormatFloat(at.Latitude, 'f', -1, 64) + "," + strconv.FormatFloat(at.Longitude, 'f', -1, 64), err
}

func position(text string) (adapters.Position, error) {
	first, second, _ := strings.Cut(text, ",")
	north, badNorth := strconv.ParseFloat(strings.TrimSpace(first), 64)
	east, badEast := strconv.ParseFloat(strings.TrimSpace(second), 64)
	if onEarth := math.Abs(north) <= 90 && math.Abs(east) <= 180; cmp.Or(badNorth, badEast) != nil || !onEarth {
		return adapters.Position{}, fmt.Errorf("%s is not a latitude from -90 to 90, a comma, and a longitude from -180 to 180", shown(text))
	}
	return adapters.Position{Latitude: north, Longitude: east, Known: true}, nil
}

const (
	day = 24 * time.Hour
	// mostSkip keeps the sum of a run's skips far from the end of a Duration.
	mostSkip            = 3660 * day
	firstYear, lastYear = 1970, 2200
)

var skipPattern = regexp.MustCompile(`^\+(?:(\d{1,5})d)?(\d.*)?$`)

func parseClock(p *parser, s *Step) {
	text := strings.TrimSpace(p.text("the time"))
	m := skipPattern.FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		if _, err := moment(text, time.UTC); err != nil {
			p.fail("%w", err)
		}
		s.Value = Literal(text)
		return
	}
	rest, err := time.ParseDuration(cmp.Or(m[2], "0s"))
	if s.Skip = time.Duration(atoi(m[1]))*day + rest; err != nil || s.Skip < time.Millisecond || max(rest, s.Skip) > mostSkip {
		p.fail("%s is not a time to skip, such as +90s, +2h or +30d, of up to ten years", shown(text))
	}
}

func formatClock(s Step) []string {
	if s.Skip == 0 {
		return formatKeyed(s)
	}
	text := "+"
	if s.Skip >= day {
		text += fmt.Sprint(int(s.Skip/day), "d")
	}
	switch rest := s.Skip % day; {
	case rest%time.Hour != 0:
		text += writeTime(rest)
	case rest > 0:
		text += fmt.Sprint(int(rest/time.Hour), "h")
	}
	return []string{text}
}

// moment reads a clock step's time, which is in a zone unless it names an offset.
func moment(text string, zone *time.Location) (time.Time, error) {
	for _, layout := range []string{"2006-01-02", "2006-01-02T15:04", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil && at.Year() >= firstYear && at.Year() <= lastYear {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a date and time from %d to %d, nor a time to skip that begins with +", shown(text), firstYear, lastYear)
}

// Moment returns a clock step's time as JavaScript reads it. There a date alone would be in UTC.
func (s Step) Moment() string {
	text := strings.Replace(s.Value.Text(), " ", "T", 1)
	if !strings.Contains(text, "T") {
		text += "T00:00"
	}
	return text
}

// Surrounds reports whether the step changes the surroundings.
func (s Step) Surrounds() bool { return s.Verb == "emulate" || s.Verb == "clock" || s.Verb == "grant" }

// Change returns the surroundings as the step leaves them, if it is taken now.
func (s Step) Change(around adapters.Surroundings, now time.Time) adapters.Surroundings {
	text := s.Value.Text()
	switch s.Verb + " " + s.Option {
	case "emulate dark", "emulate light":
		around.Scheme = s.Option
	case "emulate reduced-motion":
		around.ReducedMotion = true
	case "emulate " + adapters.Offline, "emulate " + adapters.Slow:
		around.Network = s.Option
	case "emulate online":
		around.Network = ""
	case "emulate " + Device:
		around.Device, _ = adapters.DeviceNamed(text)
	case "emulate " + Locale:
		around.Locale = text
	case "emulate " + Timezone:
		around.Timezone = text
	case "emulate " + Location:
		around.Position, _ = position(text)
	case "grant clipboard":
		around.Granted.Clipboard = true
	case "grant location":
		around.Granted.Location = true
	case "grant notifications":
		around.Granted.Notifications = true
	case "clock ":
		zone, _ := time.LoadLocation(cmp.Or(around.Timezone, "Local"))
		if at, err := moment(text, zone); err == nil {
			around.Clock = at.Sub(now)
		}
		around.Clock += s.Skip
	}
	return around
}
