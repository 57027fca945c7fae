package config

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is what a browser target is given before its first page.

// BasicAuth is the login that a server asks for before it serves anything.
type BasicAuth struct {
	User     string `json:"user"`
	Password string `json:"password"`
}

// Surroundings returns the steps that the target's keys stand for.
func (t Target) Surroundings() (all []steps.Step) {
	for _, setting := range [][2]string{{steps.Device, t.Device}, {steps.Locale, t.Locale}, {steps.Timezone, t.Timezone}} {
		if setting[1] != "" {
			all = append(all, steps.Step{Verb: "emulate", Option: setting[0], Value: steps.Literal(setting[1])})
		}
	}
	if t.ColorScheme != "" {
		all = append(all, steps.Step{Verb: "emulate", Option: t.ColorScheme})
	}
	return all
}

// DeviceViewport is the size of a device, or "" if there is none of that name.
func DeviceViewport(name string) string {
	d, err := adapters.DeviceNamed(name)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%dx%d", d.Width, d.Height)
}

// Credentials returns what a run that begins at an address adds to its requests. Any address may fall to a project's only
// target, so the run's own gets them only if the target has none.
func (t Target) Credentials(start string) adapters.Credentials {
	if t.URL == "" {
		t.URL = start
	}
	origins := t.Origins()
	// An app may answer at its bare address with a move to https.
	if host, plain := strings.CutPrefix(urls.Origin(t.URL), "http://"); plain {
		origins = append(origins, "https://"+host)
	}
	c := adapters.Credentials{Headers: map[string]string{}, User: t.BasicAuth.User, Password: t.BasicAuth.Password, For: origins.Allows}
	for _, header := range t.Headers {
		c.Headers[header.Name] = header.Value
	}
	return c
}

// credentialValues returns each form in which one of the credentials could be shown.
func (t Target) credentialValues() (values []string) {
	for _, header := range t.Headers {
		// As in "Bearer …".
		_, token, _ := strings.Cut(header.Value, " ")
		values = append(values, header.Value, token)
	}
	if login := t.BasicAuth; login.Password != "" {
		values = append(values, login.Password, base64.StdEncoding.EncodeToString([]byte(login.User+":"+login.Password)))
	}
	return values
}

// browsersOwn are the headers that a browser lets nobody else set.
var browsersOwn = strings.Fields("connection content-length cookie cookie2 host keep-alive set-cookie te trailer transfer-encoding upgrade")

func checkHeaderName(name string) error {
	switch lower := strings.ToLower(name); {
	case !httpguts.ValidHeaderFieldName(name):
		return errors.New("a header's name has only letters, digits and dashes")
	case slices.Contains(browsersOwn, lower) || strings.HasPrefix(lower, "proxy-"):
		return errors.New("the browser sets this header itself; for cookies, use storageState")
	}
	return nil
}

func checkHeaderValue(text string) (string, error) {
	if text = strings.TrimSpace(text); !httpguts.ValidHeaderFieldValue(text) {
		return "", errors.New("a header's value is one line of text")
	}
	return text, nil
}
