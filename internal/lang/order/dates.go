package order

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	clock  = regexp.MustCompile(`(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]\.?m\b)?(?: ?(?:z|(?:utc|gmt)?[+-]\d\d:?\d\d)$)?`)
	digits = regexp.MustCompile(`\d+`)
	word   = regexp.MustCompile(`\pL{3,}`)
	// figures is a date with no month's name.
	figures = regexp.MustCompile(`(^|[^\d.])\d{1,4}([-/.]|[年년]) ?\d{1,2}([-/.]|[月월]) ?\d{1,4}($|[^\d.]|\.( |$))`)
	// months has how each month's name begins in the languages of Europe.
	months = [12]string{
		"jan jän ene gen янв sty oca tammi", "feb fév fev фев lut şub helmi", "mar mär mrz maa mrt мар", "apr avr abr апр kwi nis huhti",
		"may mai mag mei maj май мая touko", "jun juin giu июн cze haz kesä", "jul juil lug июл lip tem heinä", "aug aoû ago авг sie ağu elo",
		"sep set сен wrz eyl syys", "oct okt ott out окт paź eki loka", "nov ноя lis kas marras", "dec déc dez dic дек gru ara joulu",
	}
)

// monthIn returns the month that a text names, from 1, or 0. A weekday comes first, and may begin like one.
func monthIn(text string) (month int) {
	for _, name := range word.FindAllString(text, 6) {
		longest := 0
		for i, starts := range months {
			for _, start := range strings.Fields(starts) {
				if strings.HasPrefix(name, start) && len(start) > longest {
					month, longest = i+1, len(start)
				}
			}
		}
	}
	return month
}

// The orders in which a date's figures are written, as the places of its year, month and day.
var layouts = [][3]int{{0, 1, 2}, {2, 1, 0}, {2, 0, 1}}

// moment returns a number that grows with a date, and whether the text is one.
func moment(text string, layout [3]int) (int64, bool) {
	number := func(s string) int64 { n, _ := strconv.ParseInt(s, 10, 32); return n }
	text = strings.ToLower(text)
	var seconds int64
	if m := clock.FindStringSubmatch(text); m != nil {
		hour := number(m[1])
		if m[4] != "" {
			hour = hour%12 + 12*int64(strings.Count(m[4], "p"))
		}
		text, seconds = strings.TrimSpace(strings.Replace(text, m[0], " ", 1)), hour*3600+number(m[2])*60+number(m[3])
		if text == "" {
			return seconds, m[4] != ""
		}
	}
	parts := digits.FindAllString(text, 4)
	var year, month, day int64
	switch month = int64(monthIn(text)); {
	case len(word.FindAllString(text, 4)) > 3:
		return 0, false
	case month > 0 && len(parts) == 2 && len(parts[0]) == 4:
		year, day = number(parts[0]), number(parts[1])
	case month > 0 && len(parts) == 2 && len(parts[1]) == 4:
		year, day = number(parts[1]), number(parts[0])
	case month > 0 && len(parts) == 1 && len(parts[0]) == 4:
		year, day = number(parts[0]), 1
	case len(parts) == 3 && figures.MatchString(text) && (len(parts[layout[0]]) == 4 || len(parts[layout[0]]) == 2 && strings.Contains(text, "/")):
		year, month, day = number(parts[layout[0]]), number(parts[layout[1]]), number(parts[layout[2]])
	default:
		return 0, false
	}
	return ((year*12+month)*31+day)*86400 + seconds, month >= 1 && month <= 12 && day >= 1 && day <= 31
}

func asDates(texts []string) (readings []reading) {
	for _, layout := range layouts {
		valid := true
		moments := mapped(texts, func(text string) int64 {
			m, ok := moment(text, layout)
			valid = valid && ok
			return m
		})
		if valid {
			readings = append(readings, by(moments))
		}
	}
	return readings
}
