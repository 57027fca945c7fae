package order

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/collate"
)

var (
	numeral = regexp.MustCompile(`\d+([.,' ]\d+)*`)
	amount  = regexp.MustCompile(`-?\p{Sc} ?\d+([.,']\d+)*|-?\d+([.,']\d+)* ?\p{Sc}`)
	// notations gives the form of a number by its decimal mark. India has groups of two.
	notations = []struct {
		mark string
		form *regexp.Regexp
	}{
		{".", regexp.MustCompile(`^(\d+|\d{1,3}([,' ]\d{2,3})*[,' ]\d{3})(\.\d+)?$`)},
		{",", regexp.MustCompile(`^(\d+|\d{1,3}([.' ]\d{3})+)(,\d+)?$`)},
	}
	minus = regexp.MustCompile(`(^|[^\pL])- ?\p{Sc}? ?$|^\(\p{Sc}$`)
)

// amountIn returns the only amount of money in a text, or "".
func amountIn(text string) string {
	if all := amount.FindAllString(text, 2); len(all) == 1 {
		return all[0]
	}
	return ""
}

// asNumbers reads texts that each have one number and the same unit. spelt is each number without its unit or groups.
func asNumbers(texts []string) (readings []reading, spelt []string) {
	numerals, signs, shortest := make([]string, len(texts)), make([]float64, len(texts)), ""
	for i, text := range texts {
		at := numeral.FindAllStringIndex(text, 2)
		if len(at) != 1 {
			return nil, nil
		}
		if numerals[i], signs[i] = text[at[0][0]:at[0][1]], 1; minus.MatchString(text[:at[0][0]]) {
			signs[i] = -1
		}
		unit := strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsSymbol(r) && r != '+' {
				return r
			}
			return -1
		}, text)
		// "1 item" goes with "2 items", and "900" does not go with "2k".
		if i > 0 && unit != shortest && (min(len(unit), len(shortest)) < 3 || !strings.HasPrefix(unit, shortest) && !strings.HasPrefix(shortest, unit)) {
			return nil, nil
		}
		if i == 0 || len(unit) < len(shortest) {
			shortest = unit
		}
	}
	for _, n := range notations {
		if slices.ContainsFunc(numerals, func(text string) bool { return !n.form.MatchString(text) }) {
			continue
		}
		values, bare := make([]float64, len(texts)), make([]string, len(texts))
		for i, text := range numerals {
			whole, fraction, _ := strings.Cut(text, n.mark)
			values[i], _ = strconv.ParseFloat(strings.NewReplacer(",", "", ".", "", "'", "", " ", "").Replace(whole)+"."+fraction, 64)
			values[i] *= signs[i]
			bare[i] = strconv.FormatFloat(values[i], 'f', -1, 64)
		}
		if readings = append(readings, by(values)); spelt == nil {
			spelt = bare
		}
	}
	// Version 1.10 comes after 1.9.
	if readings != nil && strings.Trim(shortest, "vV") == "" && !slices.Contains(signs, -1) && !slices.ContainsFunc(numerals, func(text string) bool { return strings.ContainsAny(text, ",' ") }) {
		readings = append(readings, collated(numerals, collate.Numeric))
	}
	return readings, spelt
}
