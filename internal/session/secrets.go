package session

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/secrets/seal"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is the secrets in steps. One that a step spells out is recorded as {{name}}, with its value sealed beside
// it, so that a replay sends what the step sent and no file shows it.

// sealedStart is the name under which a run's own address is sealed, if it has a secret in it.
const sealedStart = "@url"

var passwordField = regexp.MustCompile(`(?i)pass(word|wd|phrase|code)`)

func (s *Session) sealKey() (*seal.Key, error) {
	if s.forTeam() {
		return seal.Workers()
	}
	return seal.Users()
}

// purposeOf ties a sealed value to an app's host, so that no file can have it sent to another.
func purposeOf(address string) string {
	u, _ := url.Parse(urls.Origin(redact.Unmasked(address)))
	return "steps for " + u.Hostname()
}

// unseal takes in the values that an earlier run sealed.
func (s *Session) unseal(entries []string, address string) {
	for _, entry := range entries {
		name, text, _ := strings.Cut(entry, "=")
		sealed, _ := base64.RawURLEncoding.DecodeString(text)
		key, err := s.sealKey()
		var value []byte
		if err == nil {
			value, err = key.Open(sealed, purposeOf(address))
		}
		secret := config.Secret{Value: string(value)}
		if err != nil {
			secret.Unset = fmt.Errorf(`the value of {{%s}} was sealed by another user, or for another host; give it as %q under the target's "secrets" in the config`, name, name)
		} else if name != sealedStart {
			s.Secrets.Add(secret.Value)
		}
		s.stash = append(s.stash, config.Entry[config.Secret]{Name: name, Value: secret})
	}
}

// keepSealed puts a value on record under a name, sealed.
func (s *Session) keepSealed(name, value string) {
	s.stash = append(s.stash, config.Entry[config.Secret]{Name: name, Value: config.Secret{Value: value}})
	// Without a key, a replay asks for the value.
	if key, err := s.sealKey(); err == nil && s.journal != nil {
		s.journal.Add(journal.Entry{Sealed: name + "=" + base64.RawURLEncoding.EncodeToString(key.Seal([]byte(value), purposeOf(s.start)))})
	}
}

// placeholder returns what stands for a value in a recorded step. key suggests its name.
func (s *Session) placeholder(key, value string) steps.Part {
	all, base := slices.Concat(s.Settings.Secrets, s.stash), textfmt.Slug(s.Secrets.Known(cmp.Or(key, "secret")))
	for i, e := range all {
		// What goes into a password field is called a password, whatever its label made it seem.
		fits := i < len(s.Settings.Secrets) || key != "password" || strings.HasPrefix(e.Name, key)
		if first, _ := all.Get(e.Name); first.Value == value && e.Name != sealedStart && fits {
			return steps.Part{Text: e.Name, Secret: true}
		}
	}
	name := base
	for n := 2; slices.Contains(all.Names(), name); n++ {
		name = fmt.Sprint(base, n)
	}
	s.keepSealed(name, value)
	return steps.Part{Text: name, Secret: true}
}

// expand fills in a value's secrets.
func (s *Session) expand(value steps.Value) (string, error) {
	var text strings.Builder
	for _, part := range value {
		if !part.Secret {
			text.WriteString(part.Text)
			continue
		}
		secret, ok := slices.Concat(s.Settings.Secrets, s.stash).Get(part.Text)
		if !ok {
			return "", fmt.Errorf(`target %q has no secret %q (it has: %s); add it under "secrets" in the config, or write \{{ for plain braces`,
				s.Settings.Name, part.Text, cmp.Or(strings.Join(s.Settings.Secrets.Names(), ", "), "none"))
		}
		if secret.Unset != nil {
			return "", secret.Unset
		}
		text.WriteString(secret.Value)
	}
	return text.String(), nil
}

var errMasked = errors.New("it has a mask where a secret was, and that is never sent to the app; " +
	`click the link itself, or write {{name}} and give the value under the target's "secrets" in the config`)

// withoutSecrets returns a step as it may be recorded, as far as can be told before its element is found.
func (s *Session) withoutSecrets(step steps.Step) steps.Step {
	text := step.Value.Text()
	find := s.Secrets.InProse
	switch step.Verb {
	case "open":
		if len(step.Value) > 0 && !step.Value[0].Secret {
			step.Value = slices.Concat(steps.Literal(s.onApp(step.Value[0].Text)), step.Value[1:])
		}
		find = s.Secrets.InData
	case "cookie", "storage":
		if !step.Value.HasSecret() && text != "" && s.storedValue(step.Verb, step.Key, text) == redact.Mask(text) {
			step.Value = steps.Value{s.placeholder(step.Key, text)}
		}
		find = s.Secrets.InData
	case "fill", "type":
		l := cmp.Or(step.Target, &steps.Locator{})
		if key := s.secretKey(l.Name+" "+l.CSS+" "+l.TestID, text); key != "" && !step.Value.HasSecret() {
			step.Value = steps.Value{s.placeholder(key, text)}
		}
	default:
		return step
	}
	var value steps.Value
	for _, part := range step.Value {
		from := 0
		for _, span := range find(part.Text) {
			if !part.Secret {
				value = append(value, steps.Part{Text: part.Text[from:span.Start]}, s.placeholder(span.Key, part.Text[span.Start:span.End]))
				from = span.End
			}
		}
		part.Text = part.Text[from:]
		value = append(value, part)
	}
	if len(value) > 1 {
		step.Value = slices.DeleteFunc(value, func(part steps.Part) bool { return part.Text == "" })
	}
	return step
}

// onApp returns an address without the app's own origin.
func (s *Session) onApp(address string) string {
	if rest, ok := strings.CutPrefix(address, s.app.Origin); ok && (strings.HasPrefix(s.app.Origin, "http") || s.Settings.Native()) && (rest == "" || rest[0] == '/') {
		return "/" + strings.TrimLeft(rest, "/")
	}
	return address
}

// secretKey returns a name for what is typed into a field with this label, if the one or the other shows it to be a secret.
func (s *Session) secretKey(label, text string) string {
	switch {
	// What an audit types is of its own making.
	case text == "" || s.Secrets.IsSpared(text):
		return ""
	case passwordField.MatchString(label):
		return "password"
	case redact.IsCardNumber(text):
		return "card"
	case redact.Covers(label, text):
		return label
	case s.Secrets.IsSecret(text):
		return "secret"
	}
	return ""
}

// storedValue hides a cookie or storage entry that may be a credential.
func (s *Session) storedValue(area, key, value string) string {
	if area == "cookie" || redact.HintsAtSecret(key) && !strings.ContainsAny(value, "{[") {
		return s.Secrets.Cookie(key, value)
	}
	return s.Secrets.Field(key, value)
}

// isSecret reports whether a text holds a secret, or the placeholder of one.
func (s *Session) isSecret(text string) bool {
	return s.Secrets.Known(text) != text || slices.ContainsFunc(s.Settings.Secrets.Names(), func(name string) bool { return strings.Contains(text, "{{"+name+"}}") })
}

// secretsIn is the run's adapters.Concealer.
func (s *Session) secretsIn(texts []string) [][]adapters.Span {
	found := make([][]adapters.Span, len(texts))
	for i, spans := range s.Secrets.Across(texts) {
		for _, span := range spans {
			found[i] = append(found[i], adapters.Span{Start: span.Start, End: span.End})
		}
	}
	return found
}
