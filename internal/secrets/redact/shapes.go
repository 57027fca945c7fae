package redact

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// This file knows a secret by what it looks like.

const (
	// leastRandom is the length from which a value can be told to be random.
	leastRandom = 16
	// mostShaped is longer than any token. A longer word is a file.
	mostShaped = 8 << 10
)

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isAlnum(c byte) bool { return isDigit(c) || isUpper(c) || isLower(c) }

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

var uuid = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func isUUID(s string) bool { return uuid.MatchString(s) }

// looksRandom reports whether a value turns from letters to digits, and from small letters to capitals, more often than
// any name does.
func looksRandom(s string) bool {
	// The escapes of a path, as in a cookie that says where to go next, are not randomness.
	if path, err := url.QueryUnescape(s); err == nil && strings.HasPrefix(s, "%2F") && strings.Count(path, "/") > 1 {
		s = path
	}
	if len(s) < leastRandom || strings.ContainsAny(s, " \n{@") || strings.Contains(s, "://") || s[0] == '/' && strings.Count(s, "/") > 2 {
		return false
	}
	turns := 0
	for i := 1; i < len(s); i++ {
		if a, b := s[i-1], s[i]; isAlnum(a) && isAlnum(b) && (isDigit(a) != isDigit(b) || isLower(a) && isUpper(b)) {
			turns++
		}
	}
	if hasDigit(s) {
		return turns >= max(3, len(s)/10) || isUUID(s)
	}
	return turns >= len(s)/4
}

// isDistinctive reports whether a value is unlike a word, so that hiding it everywhere garbles nothing.
func isDistinctive(s string) bool {
	if strings.ContainsAny(s, " \n") || strings.Contains(s, "://") || IsEmail(s) {
		return IsCardNumber(s)
	}
	return len(s) >= minLength && hasDigit(s) || len(s) >= leastRandom && !strings.ContainsFunc(s, func(r rune) bool { return r > '~' })
}

var email = regexp.MustCompile(`^[\w.+'-]+@[a-zA-Z0-9-]+(\.[a-zA-Z0-9-]+)*\.[a-z]{2,}$`)

// IsEmail reports whether a value is an email address, which says who someone is and proves nothing.
func IsEmail(s string) bool { return strings.Contains(s, "@") && email.MatchString(s) }

var withoutGaps = strings.NewReplacer(" ", "", "-", "", "+", "")

// IsCardNumber reports whether a value has the length, the first digit and the check digit of a payment card's number.
func IsCardNumber(s string) bool {
	digits := withoutGaps.Replace(s)
	if !isDigits(digits) || len(digits) < 14 || len(digits) > 19 || digits[0] < '2' || digits[0] > '6' {
		return false
	}
	sum := 0
	for i := range digits {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}

func isWordByte(c byte) bool { return isAlnum(c) || strings.IndexByte("_-.+/~", c) >= 0 }

var privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^-]{20,})`)

// words returns the long words that are secrets: by their own shape, by the words before them, or by what they decode to.
func (c scan) words(s string, depth int) (spans []Span) {
	found := func(start, end int, key string) {
		spans = append(spans, Span{start, end, key})
		c.learn(s[start:end])
	}
	if strings.Contains(s, "PRIVATE KEY") {
		for _, m := range privateKey.FindAllStringSubmatchIndex(s, -1) {
			found(m[2], m[3], "key")
		}
	}
	for start, end := 0, 0; start < len(s); start = end + 1 {
		for end = start; end < len(s) && isWordByte(s[end]); {
			end++
		}
		word := strings.TrimRight(s[start:end], ".")
		if len(word) < minLength || len(word) > mostShaped {
			continue
		}
		if key := c.introduces(s[max(0, start-maxKey):start], word); key != "" {
			found(start, start+len(word), key)
		}
		if len(word) < leastRandom {
			continue
		}
		// In a path, one segment may name the next.
		key, at := "", start
		for segment := range strings.SplitSeq(word, "/") {
			if key != "" && looksRandom(segment) && c.kindOf(key) >= token {
				found(at, at+len(segment), key)
			}
			key, at = segment, at+len(segment)+1
		}
		for _, token := range c.tokensIn(word) {
			found(start+token.Start, start+token.End, "token")
		}
		for _, part := range base64Parts(word) {
			if depth > 0 && len(c.layers(part.text, depth-1)) > 0 {
				spans = append(spans, Span{Start: start + part.start, End: start + part.end})
			}
		}
	}
	return spans
}

// introduces returns the words at the end of before, such as "Bearer" or "API key", if they say that word is a secret.
func (c scan) introduces(before, word string) string {
	if bare := strings.TrimRight(before, `"'`); !strings.HasSuffix(bare, " ") && !strings.HasSuffix(bare, "\n") || !isDistinctive(word) {
		return ""
	}
	random := looksRandom(word)
	said := strings.Fields(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`:="'(`, r) {
			return ' '
		}
		return r
	}, before))
	if n := len(said) - 1; n > 0 && (said[n] == "is" || said[n] == "was") {
		said = said[:n]
	}
	if len(said) == 0 {
		return ""
	}
	last := said[len(said)-1]
	basic, _ := base64.RawStdEncoding.DecodeString(word)
	switch phrase := strings.Join(said[max(0, len(said)-2):], " "); {
	case strings.EqualFold(last, "bearer") && (random || hasDigit(word)), last == "Basic" && isText(basic) && slices.Contains(basic, ':'):
		return "token"
	case random && (c.kindOf(phrase) >= token || c.kindOf(last) == opaque):
		return last
	}
	return ""
}

var jwt = regexp.MustCompile(`(eyJ[\w-]+)\.[\w-]*\.([\w-]*)(\.[\w-]+){0,2}`)

// tokensIn returns the parts of a word that have the shape of a signed token, or of some service's key.
func (k *known) tokensIn(word string) (spans []Span) {
	if spans, seen := k.shapes[word]; seen {
		return spans
	}
	for _, m := range jwt.FindAllStringSubmatchIndex(word, -1) {
		var header struct{ Alg string }
		if data, _ := base64.RawURLEncoding.DecodeString(word[m[2]:m[3]]); json.Unmarshal(data, &header) == nil && header.Alg != "" {
			spans = append(spans, Span{Start: m[0], End: m[1]}, Span{Start: m[4], End: m[5]})
		}
	}
	if lower := strings.ToLower(word); hasDigit(word) || looksRandom(word) {
		for _, p := range patterns() {
			spans = append(spans, p.find(word, lower)...)
		}
	}
	k.shapes = remember(k.shapes, word, spans)
	return spans
}

// pattern is one of the rules of gitleaks. Only a single word is held against it, so that the rules that go by the
// words around a value, which are its noisy ones, never match.
type pattern struct {
	ID, Regex, Path string
	Entropy         float64
	Keywords        []string

	compile  sync.Once
	compiled *regexp.Regexp
}

var patterns = sync.OnceValue(func() []*pattern {
	var file struct{ Rules []*pattern }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &file); err != nil {
		panic(err) // It is built in.
	}
	return slices.DeleteFunc(file.Rules, func(p *pattern) bool { return p.ID == "generic-api-key" || p.Regex == "" || p.Path != "" })
})

func (p *pattern) find(word, lower string) (spans []Span) {
	if !slices.ContainsFunc(p.Keywords, func(keyword string) bool { return strings.Contains(lower, keyword) }) {
		return nil
	}
	p.compile.Do(func() { p.compiled = regexp.MustCompile(p.Regex) })
	for _, m := range p.compiled.FindAllStringSubmatchIndex(word, -1) {
		// Its first group is the secret, unless that is only a part of its prefix.
		if len(m) > 2 && m[3]-m[2] >= leastRandom {
			m = m[2:]
		}
		if secret := word[m[0]:m[1]]; entropy(secret) >= p.Entropy && (hasDigit(secret) || looksRandom(secret)) {
			spans = append(spans, Span{Start: m[0], End: m[1]})
		}
	}
	return spans
}

// entropy is Shannon's, in bits for each byte.
func entropy(s string) (bits float64) {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, n := range counts {
		if share := float64(n) / float64(len(s)); n > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
