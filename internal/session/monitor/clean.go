package monitor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
)

func (m *Monitor) clean(text string) string {
	return strings.Clone(textfmt.Clip(m.Secrets.Text(text), MaxBody))
}

// withheld leaves out what the app said while a secret was typed, which may be that secret key by key.
func withheld(text string, typing bool) string {
	if typing && text != "" && redact.Mask(text) != text {
		return "(left out, as a secret was being typed)"
	}
	return text
}

func (m *Monitor) short(address string) string { return logbook.Short(m.clean(address), m.app.Origin) }

func (m *Monitor) cleanStack(stack []adapters.Location) []adapters.Location {
	stack = slices.Clone(stack)
	for i := range stack {
		address := stack[i].URL
		if stack[i].URL = m.clean(address); stack[i].URL != address && len(m.unmasked) < maxRemembered {
			m.unmasked[stack[i].URL] = address
		}
	}
	return stack
}

// TrueStack undoes cleanStack, for a search that may ask the app's server for a script.
func (m *Monitor) TrueStack(stack []adapters.Location) []adapters.Location {
	stack = slices.Clone(stack)
	m.with(func() {
		for i, frame := range stack {
			stack[i].URL = cmp.Or(m.unmasked[frame.URL], frame.URL)
		}
	})
	return stack
}

// cleanExchange hides an exchange's secrets. Each part may show what is one in the others, so all are read first.
func (m *Monitor) cleanExchange(x adapters.Exchange) adapters.Exchange {
	headers := func(all map[string]string) map[string]string {
		cleaned := make(map[string]string, len(all))
		for name, value := range all {
			cleaned[name] = m.Secrets.Field(name, value)
		}
		return cleaned
	}
	x.RequestHeaders, x.ResponseHeaders = headers(x.RequestHeaders), headers(x.ResponseHeaders)
	x.ResponseBody, x.RequestBody, x.URL = m.clean(x.ResponseBody), m.clean(x.RequestBody), m.clean(x.URL)
	x.ResponseBody, x.RequestBody = m.Secrets.Learnt(x.ResponseBody), m.Secrets.Learnt(x.RequestBody)
	if _, known := m.requests.typed[x.ID]; !known {
		m.requests.typed[x.ID] = m.typing != "" && x.Type != "document"
	}
	if m.requests.typed[x.ID] {
		if address, _, hasQuery := strings.Cut(x.URL, "?"); hasQuery {
			x.URL = address + "?…"
		}
		if x.RequestBody = withheld(x.RequestBody, true); !logbook.Failed(x) {
			x.ResponseBody = withheld(x.ResponseBody, true)
		}
	}
	if x.Done {
		delete(m.requests.typed, x.ID)
	}
	return x
}
