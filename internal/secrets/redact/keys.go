package redact

import (
	"regexp"
	"slices"
	"strings"
)

// kind is how much a key says of its value.
type kind int

const (
	ordinary kind = iota
	// handle is a key such as "code" or "key", whose value is a secret only if it looks random and is no UUID.
	handle
	// opaque is a key such as "session", whose value is one if it looks random.
	opaque
	// card is a key whose value is one if it is a card's number.
	card
	// token is a key whose value is one unless it is a phrase or a small number.
	token
	// password is a key whose value is one whatever it is.
	password
)

var (
	keyPart = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	// acronymEnd finds the end of "API" in "APIKey".
	acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)

	// The endings are matched on a key's parts run together, so that "X-Api-Key", "apiKey" and "APIKEY" are one.
	passwordEnding = regexp.MustCompile(`(password|passwd|passphrase|passcode|passwort|kennwort|pwd|cvv|cvc|cccsc|securitycode|(^|user|db|admin|new|old)pass)$`)
	tokenEnding    = regexp.MustCompile(`(token|secret|jwt|csrf|xsrf|bearer|authorization|credential|signature|sessid|sessionid|` +
		`(api|access|secret|private|auth|session|signing|encryption|master|license|subscription)key|` +
		`(auth|authorization|verification|otp|mfa|onetime)code|(recovery|backup)codes?|codeverifier)$`)
	cardEnding = regexp.MustCompile(`(card|cc|creditcard)(number|num|no)?$|^pan$|^number$`)
	hint       = regexp.MustCompile(`token|secret|passw|credential|jwt|csrf|xsrf|apikey|cookie`)

	// filler is the last parts that add nothing to a key.
	filler = []string{"value", "string", "raw", "b", "v", "header", "confirm", "confirmation", "again", "repeat", "new", "old", "current", "hash"}
	// publicKeys are the kinds of "key" that open nothing.
	publicKeys = []string{"public", "publishable", "site", "idempotency", "cache", "sort", "partition", "row", "object", "primary", "foreign", "query", "storage", "websocket", "socket"}
)

func partsOf(key string) []string {
	parts := keyPart.FindAllString(acronymEnd.ReplaceAllString(key, "$1 $2"), -1)
	for i := range parts {
		parts[i] = strings.ToLower(parts[i])
	}
	return parts
}

// kindOf reads a key by its parts, in any spelling.
func kindOf(key string) kind {
	key, _ = unescape(key)
	parts := partsOf(key)
	for len(parts) > 1 && slices.Contains(filler, parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 {
		return ordinary
	}
	whole, last := strings.Join(parts, ""), parts[len(parts)-1]
	switch {
	case passwordEnding.MatchString(whole):
		return password
	case tokenEnding.MatchString(whole), last == "otp", last == "totp", last == "pin":
		return token
	case cardEnding.MatchString(whole):
		return card
	case last == "id" || last == "url" || last == "uri" || last == "path" || last == "name":
		return ordinary
	case hint.MatchString(whole), slices.Contains([]string{"auth", "session", "sess", "sid", "sig", "pass", "pw", "refresh", "access"}, last), strings.HasSuffix(whole, "session"):
		return opaque
	case whole == "code" || last == "ticket" || last == "key" && (len(parts) == 1 || !slices.Contains(publicKeys, parts[len(parts)-2])):
		return handle
	}
	return ordinary
}

// Covers reports whether a field's label shows that what is typed into it is a secret. A signature may be only a name.
func Covers(label, value string) bool {
	k := kindOf(label)
	return k.covers(value) && (k == password || hasDigit(value) || isDistinctive(value))
}

// NamesSecret reports whether a key is that of a secret, whatever its value.
func NamesSecret(key string) bool { return kindOf(key) >= token }

// HintsAtSecret reports whether a key is that of a session or the like, if not surely that of a secret.
func HintsAtSecret(key string) bool { return kindOf(key) == opaque }

// isNoValue reports whether a value is how a program writes that it has none.
func isNoValue(value string) bool {
	return slices.Contains([]string{"", "undefined", "null", "nil", "none", "true", "false", "nan", "bearer"}, strings.ToLower(value)) ||
		strings.HasPrefix(value, "<redacted") || strings.HasPrefix(value, "{{") || strings.HasPrefix(value, "[object")
}

// covers reports whether a value under this kind of key is a secret.
func (k kind) covers(value string) bool {
	switch {
	case k == ordinary || isNoValue(value):
		return false
	case k == handle:
		// Capitals in groups are an article's number, or the name of an error.
		return looksRandom(value) && !isUUID(value) && (strings.ToUpper(value) != value || !strings.ContainsAny(value, "-_."))
	case k == opaque:
		return looksRandom(value)
	case k == card:
		return IsCardNumber(value)
	case k == token:
		scheme, rest, spaced := strings.Cut(value, " ")
		return !spaced && (len(value) > 3 || !isDigits(value) && strings.ToUpper(value) != value) || isScheme(scheme) && !isNoValue(rest)
	}
	return true
}

func isScheme(word string) bool {
	return strings.EqualFold(word, "bearer") || strings.EqualFold(word, "basic") || strings.EqualFold(word, "token")
}
