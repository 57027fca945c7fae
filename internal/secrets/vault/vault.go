// Package vault is the secrets in steps. One that a step spells out is recorded as {{name}}, with its value sealed beside
// it, so that a replay sends what the step sent and no file shows it.
package vault

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/secrets/seal"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// Vault is one run's secrets. Its exported fields are set before it is used for steps.
type Vault struct {
	redact.Redactor
	Target config.Target
	// Address is the app's, to whose host sealed values are tied.
	Address string
	Key     func() (*seal.Key, error)
	// Keep puts a sealed value on record.
	Keep func(entry string)

	mu sync.Mutex
	// stash holds the values that steps spelt out, under the names that they are recorded by.
	stash config.Named[config.Secret]
}

func (v *Vault) all() config.Named[config.Secret] {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Concat(v.Target.Secrets, v.stash)
}

func (v *Vault) put(e config.Entry[config.Secret]) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.stash = append(v.stash, e)
}

// SealedAddress returns the run's own address, if an earlier run sealed it.
func (v *Vault) SealedAddress() string {
	sealed, _ := v.all().Get(Start)
	return sealed.Value
}

// Start is the name under which a run's own address is sealed, if it has a secret in it.
const Start = "@url"

var passwordField = regexp.MustCompile(`(?i)pass(word|wd|phrase|code)`)

// purposeOf ties a sealed value to an app's host, so that no file can have it sent to another.
func purposeOf(address string) string {
	u, _ := url.Parse(urls.Origin(redact.Unmasked(address)))
	return "steps for " + u.Hostname()
}

// Unseal takes in the values that an earlier run sealed.
func (v *Vault) Unseal(entries []string) {
	for _, entry := range slices.DeleteFunc(slices.Clone(entries), IsLaunch) {
		name, text, _ := strings.Cut(entry, "=")
		sealed, _ := base64.RawURLEncoding.DecodeString(text)
		key, err := v.Key()
		var value []byte
		if err == nil {
			value, err = key.Open(sealed, purposeOf(v.Address))
		}
		secret := config.Secret{Value: string(value)}
		if err != nil {
			secret.Unset = fmt.Errorf(`the value of {{%s}} was sealed by another user, or for another host; give it as %q under the target's "secrets" in the config`, name, name)
		} else if name != Start {
			v.Add(secret.Value)
		}
		v.put(config.Entry[config.Secret]{Name: name, Value: secret})
	}
}

// Seal puts a value on record under a name, sealed.
func (v *Vault) Seal(name, value string) {
	v.put(config.Entry[config.Secret]{Name: name, Value: config.Secret{Value: value}})
	// Without a key, a replay asks for the value.
	if key, err := v.Key(); err == nil {
		v.Keep(name + "=" + base64.RawURLEncoding.EncodeToString(key.Seal([]byte(value), purposeOf(v.Address))))
	}
}

// Placeholder returns what stands for a value in a recorded step. key suggests its name.
func (v *Vault) Placeholder(key, value string) steps.Part {
	all, base := v.all(), textfmt.Slug(v.Known(cmp.Or(key, "secret")))
	for i, e := range all {
		// What goes into a password field is called a password, whatever its label made it seem.
		fits := i < len(v.Target.Secrets) || key != "password" || strings.HasPrefix(e.Name, key)
		if first, _ := all.Get(e.Name); first.Value == value && e.Name != Start && fits {
			return steps.Part{Text: e.Name, Secret: true}
		}
	}
	name := base
	for n := 2; slices.Contains(all.Names(), name); n++ {
		name = fmt.Sprint(base, n)
	}
	v.Seal(name, value)
	return steps.Part{Text: name, Secret: true}
}

// Expand fills in a value's secrets.
func (v *Vault) Expand(value steps.Value) (string, error) {
	var text strings.Builder
	for _, part := range value {
		if !part.Secret {
			text.WriteString(part.Text)
			continue
		}
		secret, ok := v.all().Get(part.Text)
		if !ok {
			return "", fmt.Errorf(`target %q has no secret %q (it has: %s); add it under "secrets" in the config, or write \{{ for plain braces`,
				v.Target.Name, part.Text, cmp.Or(strings.Join(v.Target.Secrets.Names(), ", "), "none"))
		}
		if secret.Unset != nil {
			return "", secret.Unset
		}
		text.WriteString(secret.Value)
	}
	return text.String(), nil
}

// ErrMasked refuses a step that was copied from a record.
var ErrMasked = errors.New("it has a mask where a secret was, and that is never sent to the app; " +
	`click the link itself, or write {{name}} and give the value under the target's "secrets" in the config`)

// Recordable returns a step as it may be recorded, as far as can be told before its element is found.
func (v *Vault) Recordable(step steps.Step) steps.Step {
	text := step.Value.Text()
	find := v.InProse
	switch step.Verb {
	case "open":
		find = v.InData
	case "cookie", "storage":
		if !step.Value.HasSecret() && text != "" && v.StoredValue(step.Verb, step.Key, text) == redact.Mask(text) {
			step.Value = steps.Value{v.Placeholder(step.Key, text)}
		}
		find = v.InData
	case "fill", "type":
		l := cmp.Or(step.Target, &steps.Locator{})
		if key := v.NameFor(l.Name+" "+l.CSS+" "+l.TestID, text); key != "" && !step.Value.HasSecret() {
			step.Value = steps.Value{v.Placeholder(key, text)}
		}
	default:
		return step
	}
	var value steps.Value
	for _, part := range step.Value {
		from := 0
		for _, span := range find(part.Text) {
			if !part.Secret {
				value = append(value, steps.Part{Text: part.Text[from:span.Start]}, v.Placeholder(span.Key, part.Text[span.Start:span.End]))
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

// NameFor returns a name for what is typed into a field with this label, if the one or the other shows it to be a secret.
func (v *Vault) NameFor(label, text string) string {
	switch {
	// What an audit types is of its own making.
	case text == "" || v.IsSpared(text):
		return ""
	case passwordField.MatchString(label):
		return "password"
	case redact.IsCardNumber(text):
		return "card"
	case redact.Covers(label, text):
		return label
	case v.IsSecret(text):
		return "secret"
	}
	return ""
}

// StoredValue hides a cookie or storage entry that may be a credential.
func (v *Vault) StoredValue(area, key, value string) string {
	if area == "cookie" || redact.HintsAtSecret(key) && !strings.ContainsAny(value, "{[") {
		return v.Cookie(key, value)
	}
	return v.Field(key, value)
}

// Mentions reports whether a text holds a secret, or the placeholder of one.
func (v *Vault) Mentions(text string) bool {
	return v.Known(text) != text || slices.ContainsFunc(v.Target.Secrets.Names(), func(name string) bool { return strings.Contains(text, "{{"+name+"}}") })
}
