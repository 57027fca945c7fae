package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// minLength is the length from which a secret is hidden wherever it occurs. A shorter one, such as "admin", would
	// garble paths and headings, so it is hidden only as a whole value or, if it has a digit, as a whole word.
	minLength = 8
	// leastSpread is the length from which a secret is looked for with gaps in it, and mostGap the widest gap.
	leastSpread = 6
	mostGap     = 4
	// mostLearnt bounds the bytes of the tokens that are learnt, which is some 50,000 of the usual size. Later ones are
	// hidden only where they are recognised. mostRemembered bounds each cache.
	mostLearnt     = 2 << 20
	mostRemembered = 5000
)

// known is the secrets that have been given or seen.
type known struct {
	// byStart holds each spelling of each long secret, by its first bytes. starts has a bit for the first two of any.
	byStart map[string][]string
	starts  [1 << 10]uint64
	// count goes up with each new secret, and size is the bytes of those that were learnt.
	count, size int
	// given holds those that a user gave, and spread the letters and digits of those that a page may lay out anew.
	given  map[string]bool
	spread [][]rune
	spared map[string]bool

	kinds  map[string]kind
	shapes map[string][]Span
}

func remember[V any](cache map[string]V, key string, value V) map[string]V {
	if cache == nil || len(cache) >= mostRemembered {
		cache = map[string]V{}
	}
	cache[strings.Clone(key)] = value
	return cache
}

func (k *known) kindOf(key string) kind {
	found, seen := k.kinds[key]
	if !seen && len(key) <= maxKey {
		found = kindOf(key)
		k.kinds = remember(k.kinds, key, found)
	}
	return found
}

func (k *known) spare(value string) { k.spared = remember(k.spared, value, true) }

func (k *known) give(secret string) {
	if strings.TrimSpace(secret) == "" || k.given[secret] {
		return
	}
	if k.given == nil {
		k.given = map[string]bool{}
	}
	// The password "password" is a word of every page and path that is about one, so it counts as a short secret.
	if k.given[secret] = true; utf8.RuneCountInString(secret) >= minLength && !strings.EqualFold(secret, "password") {
		k.index(secret)
	}
	// A secret with no digit may be a word of the page, in another case.
	if letters := essence(secret); hasDigit(secret) && len(letters) >= 4 {
		k.spread = append(k.spread, letters)
	}
}

func (k *known) learn(value string) {
	switch {
	case k.spared[value] || !isDistinctive(value) || isNoValue(value) || len(value) > mostShaped:
		if scheme, rest, _ := strings.Cut(value, " "); isScheme(scheme) && rest != "" {
			k.learn(rest)
		}
	case IsCardNumber(value):
		k.give(value)
	case !slices.Contains(k.byStart[value[:minLength]], value):
		if k.size += len(value); k.size <= mostLearnt {
			k.index(strings.Clone(value))
		}
	}
}

func (k *known) index(secret string) {
	if len(secret) >= minLength {
		k.indexForms(spellings(secret))
	}
}

func (k *known) indexForms(forms []string) {
	if k.count++; k.byStart == nil {
		k.byStart = map[string][]string{}
	}
	for _, form := range forms {
		if len(form) >= minLength && !slices.Contains(k.byStart[form[:minLength]], form) {
			k.byStart[form[:minLength]] = append(k.byStart[form[:minLength]], form)
			pair := int(form[0])<<8 | int(form[1])
			k.starts[pair/64] |= 1 << (pair % 64)
		}
	}
}

// in returns where a text has the known secrets.
func (k *known) in(s string) (spans []Span) {
	for at := 0; at+minLength <= len(s) && k.byStart != nil; at++ {
		if pair := int(s[at])<<8 | int(s[at+1]); k.starts[pair/64]&(1<<(pair%64)) == 0 {
			continue
		}
		for _, form := range k.byStart[s[at:at+minLength]] {
			// A text that was cut may end in the middle of one.
			if rest := strings.TrimSuffix(s[at:], "…"); strings.HasPrefix(rest, form) || len(rest) >= leastRandom && strings.HasPrefix(form, rest) {
				spans = append(spans, Span{Start: at, End: at + min(len(form), len(rest))})
			}
		}
	}
	for _, letters := range k.spread {
		end := 0
		for at, r := range s {
			if at >= end && unicode.ToLower(r) == letters[0] {
				if end = spreadAt(s, at, letters); end > 0 {
					spans = append(spans, Span{Start: at, End: end})
				}
			}
		}
	}
	return spans
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func essence(s string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(s)), func(r rune) bool { return !isLetterOrDigit(r) })
}

// spreadAt returns the end of a secret that begins at an offset, in any case and with gaps in it, or 0. Of a long one,
// a start that is too long for chance is enough, since a page echoes it as it is typed.
func spreadAt(s string, at int, letters []rune) (end int) {
	matched, gap := 0, 0
	for i, r := range s[at:] {
		if matched < len(letters) && unicode.ToLower(r) == letters[matched] {
			matched, gap, end = matched+1, 0, at+i+utf8.RuneLen(r)
		} else if gap++; matched == len(letters) || isLetterOrDigit(r) || gap > mostGap || len(letters) < leastSpread {
			break
		}
	}
	before, _ := utf8.DecodeLastRuneInString(s[:at])
	after, _ := utf8.DecodeRuneInString(s[end:])
	switch whole := matched == len(letters); {
	case whole && matched >= minLength:
	case isLetterOrDigit(before):
		return 0
	case whole && !isLetterOrDigit(after):
	case matched < minLength || !hasDigit(string(letters[:matched])):
		return 0
	}
	return end
}
