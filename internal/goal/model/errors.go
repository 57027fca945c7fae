package model

import (
	"bytes"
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
	// spent is set if the account, or its quota for the day, is used up.
	spent bool
	// offered is the endpoint's catalogue, if that had no default that works.
	offered []string
}

func given(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

// faultIn returns the error at the top of a body, or nil. Gemini's is the one item of a list.
func faultIn(body []byte) json.RawMessage {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var top struct{ Error json.RawMessage }
	if json.Unmarshal(body, &top) != nil || !given(top.Error) {
		return nil
	}
	return top.Error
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
	// Gemini words a limit by the minute just as OpenAI does an empty account. Only its details tell them apart.
	delay := delayInBody.FindSubmatch(body)
	if delay != nil {
		told, _ := time.ParseDuration(string(delay[1]))
		e.retryAfter = max(e.retryAfter, told)
	}
	e.spent = dailyQuota.Match(body) || noCredit.Match(body) && delay == nil && !bytes.Contains(body, []byte("RESOURCE_EXHAUSTED"))
	return e.with(status, cmp.Or(text, string(body)))
}

var (
	aboutKey   = regexp.MustCompile(`(?i)api[ _-]?key`)
	aboutModel = regexp.MustCompile(`(?i)model.*(not (a )?(found|valid|exist|supported|available)|no longer|deprecated|retired)|(invalid|unknown|no such|valid|access to) model|no endpoints found for|^model: `)
	aboutTools = regexp.MustCompile(`(?i)support.*tool|tool.*support`)
	// toolsOff is how vLLM and llama.cpp name the flag that they were started without. llama.cpp says it with a 500.
	toolsOff       = regexp.MustCompile(`(?i)tool.* requires --`)
	aboutResponses = regexp.MustCompile(`(?i)v1/responses|responses API|not a chat model`)
	noCredit       = regexp.MustCompile(`(?i)insufficient[_ ](quota|credit|balance)|exceeded your current quota`)
	dailyQuota     = regexp.MustCompile(`"(quotaId|quota_limit)\\?":\s*\\?"[^"]*(PerDay|Daily)`)
	delayInBody    = regexp.MustCompile(`(?:[Pp]lease (?:retry|try again) in |retryDelay\\?":\s*\\?")((?:[\d.]+(?:ms|[hms]))+)`)
)

func (e *Error) badKey() bool {
	return e.status == http.StatusUnauthorized || (e.status == http.StatusForbidden || e.status == http.StatusBadRequest) && aboutKey.MatchString(e.said)
}

// refused reports whether the request itself was at fault, and the endpoint said so in such words.
func (e *Error) refused(words *regexp.Regexp) bool {
	return e.status >= 400 && e.status < 500 && !e.busy() && !e.badKey() && words.MatchString(e.said)
}

func (e *Error) wantsResponses() bool { return e.refused(aboutResponses) }
func (e *Error) refusesTools() bool   { return e.refused(aboutTools) || toolsOff.MatchString(e.said) }
func (e *Error) unknownModel() bool   { return e.refused(aboutModel) && !e.refusesTools() }

var errNoTools = errors.New("the model takes no tools")

// Is lets RefusesTools see the fallback's failure as well as the first.
func (e *Error) Is(target error) bool { return target == errNoTools && e.refusesTools() }

// RefusesTools reports whether err says that the model cannot be given tools.
func RefusesTools(err error) bool { return errors.Is(err, errNoTools) }

// statusOverloaded is Anthropic's own.
const statusOverloaded = 529

// busy reports whether the endpoint works, and has too much to do.
func (e *Error) busy() bool {
	return e.status == http.StatusTooManyRequests || e.status == http.StatusServiceUnavailable || e.status == statusOverloaded
}

// passing reports whether trying again may help.
func (e *Error) passing() bool {
	return (e.status == 0 || e.status >= 500 || e.status == http.StatusRequestTimeout || e.busy()) && !e.spent && !e.refusesTools()
}

// brief names the failure in words that are the same each time.
func (e *Error) brief() string {
	if e.status == 0 {
		return "it could not be reached"
	}
	return fmt.Sprint("status ", e.status)
}

func (e *Error) Error() string {
	host := e.client.Host()
	said := fmt.Sprintf("%d: %s", e.status, e.said)
	switch {
	case e.status == 0:
		return fmt.Sprintf("cannot reach the model endpoint %s (%s); check OPENAI_BASE_URL", host, e.said)
	case e.badKey():
		return fmt.Sprintf("%s refused the key (%s); check %s", host, said, cmp.Or(e.client.KeyVariable, "OPENAI_API_KEY"))
	case e.refusesTools():
		return fmt.Sprintf("%s cannot give the model %q tools (%s); set models.%s in the config to one that takes them", host, e.model, said, e.role)
	case e.unknownModel() && len(e.offered) > 0:
		return fmt.Sprintf("%s has none of the default models (%s); set models.%s in the config to one of: %s", host, said, e.role, textfmt.Clip(strings.Join(e.offered, ", "), 300))
	case e.unknownModel():
		return fmt.Sprintf("%s does not know the model %q (%s); set models.%s in the config", host, e.model, said, e.role)
	case e.status == http.StatusNotFound:
		return fmt.Sprintf("%s answered %s; check OPENAI_BASE_URL, which usually ends in /v1, and models.%s in the config", host, said, e.role)
	case e.spent:
		return fmt.Sprintf("the credit or the day's quota for the model %q at %s is used up (%s)", e.model, host, said)
	case e.busy() && e.retryAfter >= time.Second:
		return fmt.Sprintf("the model %q at %s is busy, and asks for a wait of %s (%s)", e.model, host, e.retryAfter.Round(time.Second), said)
	}
	return fmt.Sprintf("the model %q at %s failed (%s)", e.model, host, said)
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil {
		return time.Duration(min(seconds, (24*time.Hour).Seconds()) * float64(time.Second))
	}
	if when, err := http.ParseTime(header); err == nil {
		return time.Until(when)
	}
	return 0
}
