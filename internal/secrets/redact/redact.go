// Package redact keeps secrets out of everything that a run shows or stores. It knows a credential by where it travels,
// by its key and by its look, and remembers each so as to hide it wherever it turns up again.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// maxLayers is how many encodings, one inside another, are looked through.
const maxLayers = 5

var marker = regexp.MustCompile(`<redacted, \d+ chars>`)

// Mask is what stands in for a secret.
func Mask(secret string) string {
	if secret != "" && marker.FindString(secret) == secret {
		return secret
	}
	return fmt.Sprintf("<redacted, %d chars>", utf8.RuneCountInString(secret))
}

// IsMasked reports whether a text has a mask in it, as it is or percent-encoded.
func IsMasked(text string) bool {
	text, _ = unescape(text)
	return marker.MatchString(text)
}

// Unmasked returns a text with a letter in place of each mask, so that it parses as it did.
func Unmasked(text string) string { return marker.ReplaceAllString(text, "x") }

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// EachString passes each string of some JSON through clean, and leaves the rest as it is.
func EachString(data string, clean func(string) string) string {
	return jsonString.ReplaceAllStringFunc(data, func(quoted string) string {
		text := quoted[1 : len(quoted)-1]
		if strings.Contains(text, `\`) && json.Unmarshal([]byte(quoted), &text) != nil {
			return quoted
		}
		if cleaned := clean(text); cleaned != text {
			quoted, _ = textfmt.JSON(cleaned)
		}
		return quoted
	})
}

// Span is where a text has a secret, in bytes. Key is the name that it goes by there, if it has one.
type Span struct {
	Start, End int
	Key        string
}

// Redactor knows a run's secrets, and is safe for concurrent use. The zero value is ready.
type Redactor struct {
	mu    sync.Mutex
	known known
}

// Add makes known a secret that a user gave. It is hidden however a page lays it out.
func (r *Redactor) Add(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known.give(secret)
}

// Learn makes known a value that may be a secret, and those inside it. One that could be a word of a page is passed over.
func (r *Redactor) Learn(value string) { r.learn(value) }

// Adopt makes known the long secrets that another knows by now.
func (r *Redactor) Adopt(other *Redactor) {
	other.mu.Lock()
	forms := slices.Concat(slices.Collect(maps.Values(other.known.byStart))...)
	other.mu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known.indexForms(forms)
}

// Spare keeps a value that is no secret, such as one that we made up, from being learnt as one.
func (r *Redactor) Spare(value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known.spare(value)
}

// IsSpared reports whether a value has been passed to Spare.
func (r *Redactor) IsSpared(value string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known.spared[value]
}

// KnowsAny reports whether any secret has been given or seen.
func (r *Redactor) KnowsAny() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.known.byStart)+len(r.known.spread) > 0
}

// Learnt hides the secrets that are known already, and looks for no others. It is quick on a long text.
func (r *Redactor) Learnt(s string) string {
	r.mu.Lock()
	spans := r.known.in(s)
	r.mu.Unlock()
	if len(spans) == 0 {
		return s
	}
	return Hide(s, merge(spans, marker.FindAllStringIndex(s, -1)))
}

// Text hides the secrets in what programs write: addresses, bodies, markup and log lines.
func (r *Redactor) Text(s string) string { return Hide(s, r.InData(s)) }

// Known hides the secrets in what people read. There a key is only a word, as in "Password: required".
func (r *Redactor) Known(s string) string { return Hide(s, r.InProse(s)) }

// InData returns what Text would hide, in order.
func (r *Redactor) InData(s string) []Span { return r.find(s, true) }

// InProse returns what Known would hide, in order.
func (r *Redactor) InProse(s string) []Span { return r.find(s, false) }

// IsSecret reports whether a whole value is one that a user gave, however short.
func (r *Redactor) IsSecret(value string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known.given[value]
}

// Field hides the value of a header, a form field or a storage entry with the given name.
func (r *Redactor) Field(name, value string) string {
	switch strings.ToLower(name) {
	case "cookie":
		cookies, _ := http.ParseCookie(value)
		for _, c := range cookies {
			r.Cookie(c.Name, c.Value)
		}
	case "set-cookie":
		for line := range strings.Lines(value) {
			name, rest, _ := strings.Cut(line, "=")
			r.Cookie(name, strings.TrimSpace(strings.Split(rest, ";")[0]))
		}
	case "authorization", "proxy-authorization":
		words := strings.Fields(value)
		// That a token is missing is the very fault that someone is looking for.
		if len(words) == 0 || isNoValue(words[len(words)-1]) {
			return value
		}
		r.learn(words[len(words)-1])
		if pair, err := base64.StdEncoding.DecodeString(words[len(words)-1]); err == nil && strings.EqualFold(words[0], "basic") {
			_, password, _ := strings.Cut(string(pair), ":")
			r.learn(password)
		}
	default:
		if !r.IsSecret(value) && !kindOf(name).covers(value) {
			return r.Text(value)
		}
		r.learn(value)
	}
	return Mask(value)
}

// Cookie hides the value of a cookie, unless it is a setting.
func (r *Redactor) Cookie(name, value string) string {
	if value = strings.Trim(value, `"`); looksRandom(value) || kindOf(name) >= opaque && !isNoValue(value) {
		// A cookie of an ordinary name may hold the id of a record, which a finding must be able to name.
		if !isUUID(value) || kindOf(name) >= opaque {
			r.learn(value)
		}
		return Mask(value)
	}
	if r.IsSecret(value) {
		return Mask(value)
	}
	return r.Text(value)
}

func (r *Redactor) learn(value string) {
	r.find(value, true) // It may have others inside it.
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known.learn(value)
}

// Across returns what Known would hide in each of some texts that are shown together, such as the boxes of one code.
func (r *Redactor) Across(texts []string) [][]Span {
	found := make([][]Span, len(texts))
	spans, start := r.InProse(strings.Join(texts, "\n")), 0
	for i, text := range texts {
		end := start + len(text)
		for len(spans) > 0 && spans[0].End <= start {
			spans = spans[1:]
		}
		for _, s := range spans {
			if s.Start >= end || text == "" {
				break
			}
			found[i] = append(found[i], Span{Start: max(s.Start, start) - start, End: min(s.End, end) - start})
		}
		start = end + 1
	}
	return found
}

// Hide puts a mask in place of each span. The spans are in order.
func Hide(s string, spans []Span) string {
	if len(spans) == 0 {
		return s
	}
	var b strings.Builder
	from := 0
	for _, span := range spans {
		mask := Mask(s[span.Start:span.End])
		// JSON stays JSON when one of its numbers is hidden.
		if strings.HasSuffix(strings.TrimRight(s[:span.Start], " "), `":`) && span.End < len(s) && strings.ContainsRune(",}\n", rune(s[span.End])) {
			mask = `"` + mask + `"`
		}
		b.WriteString(s[from:span.Start] + mask)
		from = span.End
	}
	return b.String() + s[from:]
}

func (r *Redactor) find(s string, data bool) []Span {
	if len(s) < 4 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.known.count
	spans := scan{&r.known, data}.layers(s, maxLayers)
	// What was learnt deep inside the text may also stand on its surface.
	if r.known.count != before {
		spans = scan{&r.known, data}.layers(s, maxLayers)
	}
	if len(spans) == 0 {
		return nil
	}
	return merge(spans, marker.FindAllStringIndex(s, -1))
}

// merge puts spans in order, joins those that overlap, and drops those that lie in a mask.
func merge(spans []Span, masks [][]int) (merged []Span) {
	slices.SortStableFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	for _, s := range spans {
		for len(masks) > 0 && masks[0][1] <= s.Start {
			masks = masks[1:]
		}
		switch last := len(merged) - 1; {
		case s.Start == s.End, len(masks) > 0 && masks[0][0] <= s.Start && s.End <= masks[0][1]:
		case last >= 0 && s.Start < merged[last].End:
			merged[last].End, merged[last].Key = max(merged[last].End, s.End), cmp.Or(merged[last].Key, s.Key)
		default:
			merged = append(merged, s)
		}
	}
	return merged
}

// scan is one search of a text. data says whether a program wrote it.
type scan struct {
	*known
	data bool
}

// layers returns the secrets in a text, and in what it decodes to.
func (c scan) layers(s string, depth int) []Span {
	spans := slices.Concat(c.pairs(s), c.words(s, depth), c.in(s))
	// A form writes a space as a plus.
	if spaced := strings.ReplaceAll(s, "+", " "); c.data && spaced != s {
		spans = slices.Concat(spans, c.pairs(spaced), c.words(spaced, depth))
	}
	if inner, offsets := unescape(s); offsets != nil && depth > 0 {
		for _, span := range c.layers(inner, depth-1) {
			spans = append(spans, Span{int(offsets[span.Start]), int(offsets[span.End]), span.Key})
		}
	}
	return spans
}

var piece = regexp.MustCompile(`[^\s"',]+`)

// Pieces hides each word of a text that is a piece of a secret, as when a page complains of each key that is typed.
func Pieces(text, secret string) string {
	return piece.ReplaceAllStringFunc(text, func(word string) string {
		if strings.Contains(strings.ToLower(secret), strings.ToLower(word)) {
			return "…"
		}
		return word
	})
}
