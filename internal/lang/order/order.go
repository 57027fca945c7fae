// Package order reads texts as numbers, dates or words, however a locale writes them, and says whether they are sorted.
// Where texts can be read in several ways, they are in order if they are so in any.
package order

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// Kind is what a column's texts are taken for.
type Kind int

// The kinds. Priced is text with one amount of money in it, which may be sorted by either.
const (
	Text Kind = iota
	Numbers
	Dates
	Priced
)

// Column is some texts, with each way in which they could be compared.
type Column struct {
	Kind Kind
	// Texts leaves out those that stand for no value, such as a dash among numbers.
	Texts []string
	// readings compare two of them by their places.
	readings []reading
	// spelt holds what a sort that takes values for text would compare.
	spelt [][]string
}

type reading func(i, j int) int

func by[T cmp.Ordered](keys []T) reading {
	return func(i, j int) int { return cmp.Compare(keys[i], keys[j]) }
}

func mapped[T any](texts []string, f func(string) T) []T {
	all := make([]T, len(texts))
	for i, text := range texts {
		all[i] = f(text)
	}
	return all
}

// Read takes texts for dates if it can, else for numbers, and else for text.
func Read(texts []string) Column {
	texts = slices.DeleteFunc(mapped(texts, plain), func(text string) bool { return !strings.ContainsFunc(text, isAlphanumeric) })
	valued := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !strings.ContainsFunc(text, unicode.IsDigit) })
	// A few may say "Free" or "Never".
	if len(valued) > 0 && 3*len(valued) >= 2*len(texts) {
		if readings := asDates(valued); readings != nil {
			return Column{Dates, valued, readings, [][]string{valued}}
		}
		if readings, spelt := asNumbers(valued); readings != nil {
			return Column{Numbers, valued, readings, [][]string{valued, spelt}}
		}
	}
	c := Column{Text, texts, asText(texts), nil}
	if amounts := mapped(texts, amountIn); len(texts) > 0 && !slices.Contains(amounts, "") {
		if readings, spelt := asNumbers(amounts); readings != nil {
			c.Kind, c.readings, c.spelt = Priced, append(readings, c.readings...), [][]string{amounts, spelt}
		}
	}
	return c
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// plain writes a text with ASCII digits and separators.
func plain(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.IsDigit(r) {
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		}
		return cmp.Or(map[rune]rune{'−': '-', '٫': '.', '٬': ',', '’': '\'', '\u200e': -1, '\u200f': -1, '\u061c': -1}[r], r)
	}, norm.NFKC.String(text))), " ")
}

func collated(texts []string, options ...collate.Option) reading {
	c := collate.New(language.Und, append(options, collate.Loose)...)
	return func(i, j int) int { return c.CompareString(texts[i], texts[j]) }
}

func asText(texts []string) []reading {
	return []reading{collated(texts), collated(texts, collate.Numeric), by(texts), by(mapped(texts, strings.ToLower))}
}

func breaks(r reading, n int, descending bool) (at []int) {
	for i := 1; i < n; i++ {
		if c := r(i-1, i); c > 0 && !descending || c < 0 && descending {
			at = append(at, i)
		}
	}
	return at
}

// Breaks returns the place of each text that is out of order with the one before it, in the kindest reading.
func (c Column) Breaks(descending bool) []int {
	var all [][]int
	for _, r := range c.readings {
		all = append(all, breaks(r, len(c.Texts), descending))
	}
	return slices.MinFunc(all, func(a, b []int) int { return len(a) - len(b) })
}

// Disorder counts the breaks in the direction that has the fewest.
func (c Column) Disorder() int { return min(len(c.Breaks(false)), len(c.Breaks(true))) }

// Distinct counts the values.
func (c Column) Distinct() int {
	if c.Kind == Priced {
		return len(slices.Compact(slices.Sorted(slices.Values(c.spelt[0]))))
	}
	return len(slices.Compact(slices.Sorted(slices.Values(c.Texts))))
}

// InOrderAsSpelt reports whether numbers or dates are in the order that they would have as text.
func (c Column) InOrderAsSpelt(descending bool) bool {
	return slices.ContainsFunc(c.spelt, func(texts []string) bool { return breaks(by(texts), len(texts), descending) == nil })
}

// Fault names the first two texts that are out of order, or returns "".
func (c Column) Fault(descending bool) string {
	at := c.Breaks(descending)
	if at == nil {
		return ""
	}
	return textfmt.Quote(textfmt.Clip(c.Texts[at[0]-1], 60)) + " comes before " + textfmt.Quote(textfmt.Clip(c.Texts[at[0]], 60))
}
