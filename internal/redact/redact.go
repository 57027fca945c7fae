// Package redact keeps secrets out of everything that a run shows or stores.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/uidebug/uidebug/internal/plain"
)

// minLength is the length from which a secret is removed wherever it occurs. A shorter one, such as "admin", would
// garble paths and headings, so it is removed only as a whole field or parameter value.
const minLength = 8

const tokenKeys = `code|token|access_?token|refresh_?token|id_?token|api_?key|signature|(?:\w*_|new|old|current|confirm)?password|(?:client_?)?secret|x-amz-[\w-]+`

var (
	tokenKey  = regexp.MustCompile(`^(?i:` + tokenKeys + `)$`)
	parameter = regexp.MustCompile(`((?:^|[?&#;])([\w.%\[\]-]+)=)([^&#;\s"'<>]+)`)
	jsonField = regexp.MustCompile(`("((?:[^"\\]|\\.){1,80})"\s*:\s*")((?:[^"\\]|\\.)+)`)
	multipart = regexp.MustCompile(`(name="([^"]{1,80})"\r\n\r\n)([^\r]+)`)
	userInfo  = regexp.MustCompile(`(://[^/\s:@"]*:)([^/\s@"<]+)@`)
	marker    = regexp.MustCompile(`^<redacted, \d+ chars>$`)
)

var secretHeaders = []string{"authorization", "proxy-authorization", "cookie", "set-cookie", "x-api-key", "x-auth-token", "x-csrf-token"}

// Mask is what stands in for a secret.
func Mask(secret string) string {
	if marker.MatchString(secret) {
		return secret
	}
	return fmt.Sprintf("<redacted, %d chars>", utf8.RuneCountInString(secret))
}

// Redactor knows a run's secrets. The zero value knows none, and still hides token-like fields.
type Redactor struct {
	mu       sync.RWMutex
	forms    map[string]string // each spelling of a long secret, and its mask
	whole    map[string]bool   // each spelling of a short one
	replacer *strings.Replacer
}

// Add makes secret known, in each of the spellings that it takes on the wire.
func (r *Redactor) Add(secret string) {
	if strings.TrimSpace(secret) == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.forms == nil {
		r.forms, r.whole = map[string]string{}, map[string]bool{}
	}
	if utf8.RuneCountInString(secret) < minLength {
		for _, form := range spellings(secret) {
			r.whole[form] = true
		}
		return
	}
	for _, form := range append(spellings(secret), base64Cores(secret)...) {
		r.forms[form] = Mask(secret)
	}
	var sorted, pairs []string
	for form := range r.forms {
		sorted = append(sorted, form)
	}
	slices.SortFunc(sorted, func(a, b string) int { return len(b) - len(a) })
	for _, form := range sorted {
		pairs = append(pairs, form, r.forms[form])
	}
	r.replacer = strings.NewReplacer(pairs...)
}

func spellings(secret string) []string {
	js, _ := plain.JSON(secret)
	asJS := js[1 : len(js)-1]
	asGo, _ := json.Marshal(secret)
	form := url.QueryEscape(secret)
	percent := strings.ReplaceAll(form, "+", "%20")
	return []string{
		secret, strings.Join(strings.Fields(secret), " "), html.EscapeString(secret),
		form, percent, url.PathEscape(secret),
		strings.NewReplacer("%2A", "*", "~", "%7E").Replace(form),                                        // a browser's form
		strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(percent), // encodeURIComponent
		asJS, strings.ReplaceAll(asJS, "/", `\/`), string(asGo[1 : len(asGo)-1]),
		base64.StdEncoding.EncodeToString([]byte(secret)), base64.RawURLEncoding.EncodeToString([]byte(secret)),
	}
}

// base64Cores returns what secret looks like in the middle of longer base64 text, such as "user:password", at each of
// the three possible alignments.
func base64Cores(secret string) []string {
	var cores []string
	for skip := range 3 {
		whole := []byte(secret[skip:])
		whole = whole[:len(whole)/3*3]
		cores = append(cores, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	return cores
}

// Text hides known secrets, and the values of token-like keys in any URL, form or JSON within s.
func (r *Redactor) Text(s string) string {
	s = r.Known(s)
	if strings.Contains(s, "=") {
		s = r.fields(multipart, r.fields(parameter, s))
	}
	if strings.Contains(s, `":`) || strings.Contains(s, `" :`) {
		s = r.fields(jsonField, s)
	}
	if strings.Contains(s, "://") {
		s = userInfo.ReplaceAllStringFunc(s, func(match string) string {
			m := userInfo.FindStringSubmatch(match)
			return m[1] + Mask(m[2]) + "@"
		})
	}
	return s
}

// Known hides the known long secrets and nothing else.
func (r *Redactor) Known(s string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.replacer == nil {
		return s
	}
	return r.replacer.Replace(s)
}

// fields masks values in a pattern whose groups are the lead-in, the key and the value.
func (r *Redactor) fields(pattern *regexp.Regexp, s string) string {
	return pattern.ReplaceAllStringFunc(s, func(match string) string {
		m := pattern.FindStringSubmatch(match)
		if m != nil && (tokenKey.MatchString(m[2]) || r.isShortSecret(m[3])) {
			return m[1] + Mask(m[3])
		}
		return match
	})
}

func (r *Redactor) isShortSecret(value string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.whole[value]
}

// Field hides the value of a form field, header or storage entry with the given name.
func (r *Redactor) Field(name, value string) string {
	if value != "" && (r.isShortSecret(value) || tokenKey.MatchString(name) || slices.Contains(secretHeaders, strings.ToLower(name))) {
		return Mask(value)
	}
	return r.Text(value)
}
