package session

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/redact"
	"github.com/uidebug/uidebug/internal/steps"
)

var (
	passwordPlaceholder = steps.Value{{Text: "password", Secret: true}}
	passwordField       = regexp.MustCompile(`(?i)pass(word|wd|phrase|code)`)
	credentialKey       = regexp.MustCompile(`(?i)sess|auth|token|jwt|csrf|xsrf|secret|\bsid\b`)
)

// expand fills in a value's secrets.
func (s *Session) expand(value steps.Value) (string, error) {
	var text strings.Builder
	for _, part := range value {
		if !part.Secret {
			text.WriteString(part.Text)
			continue
		}
		secret, ok := s.Settings.Secrets.Get(part.Text)
		if !ok {
			return "", fmt.Errorf(`target %q has no secret %q (it has: %s); add it under "secrets" in the config, or write \{{ for plain braces`,
				s.Settings.Name, part.Text, strings.Join(s.Settings.Secrets.Names(), ", "))
		}
		if secret.Unset != nil {
			return "", secret.Unset
		}
		text.WriteString(secret.Value)
	}
	return text.String(), nil
}

// withoutSecrets returns a step as it may be recorded, as far as can be told before its element is found.
func (s *Session) withoutSecrets(step steps.Step) steps.Step {
	text := step.Value.Text()
	switch step.Verb {
	case "open":
		if rest, ok := strings.CutPrefix(text, s.app.Origin); ok && (strings.HasPrefix(s.app.Origin, "http") || s.Settings.Native()) && (rest == "" || rest[0] == '/') {
			text = "/" + strings.TrimLeft(rest, "/")
		}
		step.Value = steps.Literal(s.Secrets.Text(text))
	case "cookie", "storage":
		step.Value = steps.Literal(s.storedValue(step.Verb, step.Key, text))
	case "fill", "type":
		if text == "" || step.Value.HasSecret() {
			break
		}
		if l := step.Target; l != nil && passwordField.MatchString(l.Name+" "+l.CSS+" "+l.TestID) {
			step.Value = passwordPlaceholder
		}
		for _, secret := range s.Settings.Secrets {
			if secret.Value.Value == text {
				step.Value = steps.Value{{Text: secret.Name, Secret: true}}
			}
		}
	}
	return step
}

// storedValue hides a cookie or storage entry that may be a credential. A short cookie is a setting.
func (s *Session) storedValue(area, key, value string) string {
	if value != "" && (credentialKey.MatchString(key) || area == "cookie" && len(value) >= 16) {
		return redact.Mask(value)
	}
	return s.Secrets.Field(key, value)
}

// isSecret reports whether a text holds a secret, or the placeholder of one.
func (s *Session) isSecret(text string) bool {
	return s.Secrets.Known(text) != text || slices.ContainsFunc(s.Settings.Secrets.Names(), func(name string) bool { return strings.Contains(text, "{{"+name+"}}") })
}
