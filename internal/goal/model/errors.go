package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// Error is an endpoint's failure to answer.
type Error struct {
	client      *Client
	role, model string
	// status is 0 if there was no answer at all.
	status     int
	said       string
	retryAfter time.Duration
}

func (e *Error) with(status int, said string) *Error {
	// Endpoints quote the key that they refuse.
	if e.client.key != "" {
		said = strings.ReplaceAll(said, e.client.key, "<redacted>")
	}
	e.status, e.said = status, textfmt.Clip(textfmt.Line(said), 400)
	return e
}

// from reads an error's body, in any of the shapes that providers give it.
func (e *Error) from(status int, body []byte) *Error {
	var text string
	var fields struct {
		Message  string
		Code     any
		Metadata struct{ Raw any }
	}
	if json.Unmarshal(body, &text) != nil && json.Unmarshal(body, &fields) == nil {
		if text = fields.Message; fields.Metadata.Raw != nil {
			text += fmt.Sprint(": ", fields.Metadata.Raw)
		}
	}
	if status < 400 {
		if status, _ = strconv.Atoi(fmt.Sprint(fields.Code)); status < 400 || status > 599 {
			status = http.StatusBadGateway
		}
	}
	return e.with(status, cmp.Or(text, string(body)))
}

var (
	aboutKey   = regexp.MustCompile(`(?i)api[ _-]?key`)
	aboutModel = regexp.MustCompile(`(?i)model.*(not (a )?(found|valid|exist|supported|available)|does not exist)|(invalid|unknown|no such|valid) model`)
	aboutTools = regexp.MustCompile(`(?i)support.*tool|tool.*support`)
	noCredit   = regexp.MustCompile(`(?i)insufficient[_ ](quota|credit|balance)|exceeded your current quota`)
)

func (e *Error) badKey() bool {
	return e.status == http.StatusUnauthorized || (e.status == http.StatusForbidden || e.status == http.StatusBadRequest) && aboutKey.MatchString(e.said)
}

// RefusesTools reports whether err says that the model cannot be given tools.
func RefusesTools(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.status < 500 && aboutTools.MatchString(e.said)
}

// passing reports whether trying again may help.
func (e *Error) passing() bool {
	busy := e.status == http.StatusRequestTimeout || e.status == http.StatusTooManyRequests
	return (e.status == 0 || e.status >= 500 || busy) && !noCredit.MatchString(e.said)
}

func (e *Error) Error() string {
	host := e.client.Host()
	said := fmt.Sprintf("%d: %s", e.status, e.said)
	switch {
	case e.status == 0:
		return fmt.Sprintf("cannot reach the model endpoint %s (%s); check OPENAI_BASE_URL", host, e.said)
	case e.badKey():
		return fmt.Sprintf("%s refused the key (%s); check %s", host, said, cmp.Or(e.client.KeyVariable, "OPENAI_API_KEY"))
	case RefusesTools(e):
		return fmt.Sprintf("%s cannot give the model %q tools (%s); set models.%s in the config to one that takes them", host, e.model, said, e.role)
	case e.status < 500 && aboutModel.MatchString(e.said):
		return fmt.Sprintf("%s does not know the model %q (%s); set models.%s in the config", host, e.model, said, e.role)
	case e.status == http.StatusNotFound:
		return fmt.Sprintf("%s answered %s; check OPENAI_BASE_URL, which usually ends in /v1, and models.%s in the config", host, said, e.role)
	}
	return fmt.Sprintf("the model %q at %s failed (%s)", e.model, host, said)
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil {
		return time.Duration(min(seconds, mostBackoff.Seconds()) * float64(time.Second))
	}
	if when, err := http.ParseTime(header); err == nil {
		return time.Until(when)
	}
	return 0
}
