package logbook

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/thrown"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Failed reports whether a request ended badly. One that was aborted did not, nor one that we failed ourselves.
func Failed(x adapters.Exchange) bool { return x.Tag == "" && (x.Status >= 400 || x.Failure != "") }

// IsAsset reports whether a request is a script, style, picture or the like that loaded as it should.
func IsAsset(x adapters.Exchange) bool {
	return !Failed(x) && !slices.Contains([]string{"fetch", "xhr", "document", "eventsource", "ping"}, x.Type)
}

// Short writes a URL for a message, without the origin if it is the given one.
func Short(address, origin string) string {
	if rest, ok := strings.CutPrefix(address, origin+"/"); ok && origin != "" {
		address = "/" + rest
	}
	return textfmt.Clip(textfmt.Line(address), 200)
}

// Outline writes a request and its fate, such as "POST /api/cart → 500".
func Outline(x adapters.Exchange, origin string) string {
	fate := "no answer yet"
	switch {
	case x.Tag == adapters.TagHeld:
		fate = "held by uidebug, and not sent"
	case x.Failure != "" && x.Status < 400:
		fate = x.Failure
	case x.Status != 0:
		fate = fmt.Sprint(x.Status)
	case x.Aborted:
		fate = "aborted"
	}
	return fmt.Sprintf("%s %s → %s", textfmt.Line(x.Method), Short(x.URL, origin), fate)
}

var markup = regexp.MustCompile(`(?is)<script\b.*?(</script>|$)|<style\b.*?(</style>|$)|<head\b.*?</head>|<[a-z!/][^>]*>`)

// ServerReason returns what the server said about a failure, on one line, or "" if it only repeated the status.
func ServerReason(x adapters.Exchange) string {
	body := x.ResponseBody
	// React's wire format says nothing to a reader, and a stack has its own place in a finding.
	if message := thrown.InBody(body).Message; message != "" || strings.Contains(adapters.Header(x.ResponseHeaders, "content-type"), "x-component") {
		return textfmt.Clip(textfmt.Line(message), 300)
	}
	// A refusal's other fields may say what to change, and those of a failure do not.
	if x.Status >= http.StatusInternalServerError && strings.HasPrefix(body, "{") {
		body = cmp.Or(thrown.MessageIn(body), body)
	}
	if strings.HasPrefix(strings.TrimSpace(body), "<") {
		body = markup.ReplaceAllStringFunc(body, func(tag string) string {
			if strings.HasPrefix(tag, "<redacted,") {
				return tag
			}
			return " "
		})
		body = html.UnescapeString(body)
	}
	body = textfmt.Clip(textfmt.Line(body), 300)
	if strings.EqualFold(strings.TrimPrefix(body, fmt.Sprint(x.Status, " ")), http.StatusText(x.Status)) {
		return ""
	}
	return body
}

func details(x adapters.Exchange, origin string, withHeaders bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s (%s", Outline(x, origin), x.Type)
	if x.Duration > 0 {
		fmt.Fprintf(&b, ", %d ms", x.Duration.Milliseconds())
	}
	b.WriteString(")\n")
	part := func(arrow string, headers map[string]string, body string) {
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			if withHeaders && !strings.HasPrefix(strings.ToLower(name), "sec-ch-") {
				fmt.Fprintf(&b, "  %s %s: %s\n", arrow, textfmt.Line(name), textfmt.Line(headers[name]))
			}
		}
		if body != "" {
			fmt.Fprintf(&b, "  %s %s\n", arrow, textfmt.Line(body))
		}
	}
	part(">", x.RequestHeaders, x.RequestBody)
	part("<", x.ResponseHeaders, x.ResponseBody)
	return b.String()
}

func socketLine(m adapters.SocketMessage) string {
	return strings.TrimSpace(fmt.Sprintf("WS %s %s %s", Short(m.URL, ""), m.Kind, textfmt.Line(m.Data)))
}

// Place writes a location, such as "pay (/app.js:12:5)".
func Place(l adapters.Location, origin string) string {
	place := fmt.Sprintf("%s:%d:%d", cmp.Or(Short(l.URL, origin), "<script>"), l.Line, l.Column)
	if l.Function == "" {
		return place
	}
	return fmt.Sprintf("%s (%s)", textfmt.Clip(textfmt.Line(l.Function), 80), place)
}

// ConsoleLine writes a console entry on one line.
func ConsoleLine(c adapters.Console, origin string) string {
	level := c.Level
	if c.Uncaught {
		level = "uncaught"
	}
	line := "[" + level + "] " + textfmt.Line(c.Text)
	if len(c.Stack) > 0 {
		line += " at " + Place(c.Stack[0], origin)
	}
	return line
}

// Line is a request's outline, with the server's reason if it failed.
func Line(x adapters.Exchange, origin string) string {
	line := Outline(x, origin)
	if !Failed(x) {
		return line
	}
	return strings.TrimSuffix(line+": "+ServerReason(x), ": ")
}
