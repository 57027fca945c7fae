package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var longEscape = regexp.MustCompile(`^(?:\\u[dD][89abAB]\w\w\\u\w{4}|\\u[0-9a-fA-F]{4}|&#?\w{2,8};)`)

// escapeAt returns the escape that a text begins with, or "".
func escapeAt(s string) string {
	const hexDigits = "0123456789abcdefABCDEF"
	switch {
	case len(s) >= 3 && s[0] == '%' && strings.Trim(s[1:3], hexDigits) == "":
		return s[:3]
	case len(s) >= 2 && s[0] == '\\' && strings.IndexByte(`"'\/nrt`, s[1]) >= 0:
		return s[:2]
	}
	return longEscape.FindString(s[:min(len(s), 12)])
}

// unescape takes off one layer of percent-encoding, of backslashes and of entities. offsets says where each byte of the
// result came from, and is nil if there was nothing to take off.
func unescape(s string) (inner string, offsets []int32) {
	var b strings.Builder
	copied := 0
	keep := func(to int) {
		for b.WriteString(s[copied:to]); copied < to; copied++ {
			offsets = append(offsets, int32(copied))
		}
	}
	for at := 0; ; at++ {
		next := strings.IndexAny(s[at:], `%\&`)
		if next < 0 {
			break
		}
		at += next
		written := escapeAt(s[at:])
		meant := meaningOf(written)
		if meant == written {
			continue
		}
		keep(at)
		for range len(meant) {
			offsets = append(offsets, int32(at))
		}
		b.WriteString(meant)
		copied, at = at+len(written), at+len(written)-1
	}
	if copied == 0 {
		return s, nil
	}
	keep(len(s))
	return b.String(), append(offsets, int32(len(s)))
}

func meaningOf(written string) (meant string) {
	switch {
	case written == "":
	case written[0] == '%':
		data, _ := hex.DecodeString(written[1:])
		return string(data)
	case written[0] == '&':
		return html.UnescapeString(written)
	case written == `\"`, json.Unmarshal([]byte(`"`+written+`"`), &meant) != nil:
		return written[1:]
	}
	return meant
}

// decoded is the text that a part of a word stands for.
type decoded struct {
	start, end int
	text       string
}

// maxSegments bounds the search of one word.
const maxSegments = 12

var toStandard = strings.NewReplacer("-", "+", "_", "/")

// base64Parts returns a word, or else each of its parts between dots and slashes, if it is text in base64.
func base64Parts(word string) (parts []decoded) {
	try := func(start, end int) bool {
		if end-start < leastRandom {
			return false
		}
		data, err := base64.RawStdEncoding.DecodeString(toStandard.Replace(word[start:end]))
		ok := err == nil && isText(data)
		if ok {
			parts = append(parts, decoded{start, end, string(data)})
		}
		return ok
	}
	if try(0, len(word)) {
		return parts
	}
	// In a path, it may be one segment, or all that comes after some.
	for start, end, tries := 0, 0, 0; start < len(word) && tries < maxSegments; start, tries = end+1, tries+1 {
		end = start + strings.IndexAny(word[start:]+".", "./+")
		if start > 0 && try(start, len(word)) {
			break
		}
		if end < len(word) {
			try(start, end)
		}
	}
	return parts
}

func isText(data []byte) bool {
	return len(data) > 0 && utf8.Valid(data) && !slices.ContainsFunc(data, func(c byte) bool { return c < '\t' || c > '\r' && c < ' ' })
}

// spellings returns the forms of a secret that taking off layers does not lead back from: with + for a space, and in
// base64 that may begin anywhere, at each of the three possible alignments.
func spellings(secret string) []string {
	forms := []string{secret, strings.ReplaceAll(secret, " ", "+"), strings.Join(strings.Fields(secret), " "), hex.EncodeToString([]byte(secret))}
	// A secret may itself look encoded, and then loses that layer along with the one around it.
	if inner, offsets := unescape(secret); offsets != nil {
		forms = append(forms, inner, strings.ReplaceAll(inner, " ", "+"))
	}
	for skip := range 3 {
		whole := []byte(secret[skip:])
		whole = whole[:len(whole)/3*3]
		forms = append(forms, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	return append(forms, base64.RawStdEncoding.EncodeToString([]byte(secret)), base64.RawURLEncoding.EncodeToString([]byte(secret)))
}
