package model

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
)

// Message is one message of a conversation. It is a map so that fields we do not know go back as they came: some
// providers refuse a conversation that has lost their reasoning.
type Message map[string]any

// Text makes a message of the role "system" or "user".
func Text(role, text string) Message { return Message{"role": role, "content": text} }

// Result makes the answer to a tool call.
func Result(id, text string) Message {
	return Message{"role": "tool", "tool_call_id": id, "content": text}
}

// Picture makes a user's message with a picture.
func Picture(text string, picture []byte) Message {
	address := "data:" + http.DetectContentType(picture) + ";base64," + base64.StdEncoding.EncodeToString(picture)
	return Message{"role": "user", "content": []any{
		// A small model says no to every question that comes before its picture.
		map[string]any{"type": "image_url", "image_url": map[string]any{"url": address}},
		map[string]any{"type": "text", "text": text},
	}}
}

// Call is a model's call of a tool. Arguments is text that may or may not be JSON.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func (m Message) text() string {
	parts, isList := m["content"].([]any)
	if !isList {
		text, _ := m["content"].(string)
		return text
	}
	var b strings.Builder
	for _, part := range parts {
		if fields, ok := part.(map[string]any); ok {
			text, _ := fields["text"].(string)
			b.WriteString(text)
		}
	}
	return b.String()
}

func (m Message) calls() []map[string]any {
	listed, _ := m["tool_calls"].([]any)
	var calls []map[string]any
	for _, item := range listed {
		if call, ok := item.(map[string]any); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

// mend makes an assistant's message fit to be sent back after the earlier ones, and returns its calls.
func (m Message) mend(earlier []Message) []Call {
	used := map[any]bool{"": true}
	for _, message := range earlier {
		for _, call := range message.calls() {
			id, _ := call["id"].(string)
			used[id] = true
		}
	}
	m["role"] = "assistant"
	var calls []Call
	var kept []any
	for _, fields := range m.calls() {
		function, ok := fields["function"].(map[string]any)
		if !ok {
			continue
		}
		var call Call
		if call.ID, _ = fields["id"].(string); used[call.ID] {
			call.ID = rand.Text()[:9] // The one length that every provider takes.
		}
		used[call.ID] = true
		call.Name, _ = function["name"].(string)
		if call.Arguments, ok = function["arguments"].(string); !ok && function["arguments"] != nil {
			encoded, _ := json.Marshal(function["arguments"])
			call.Arguments = string(encoded)
		}
		// Servers parse the arguments of earlier calls, and refuse the whole request over broken ones.
		if function["arguments"] = call.Arguments; !json.Valid([]byte(call.Arguments)) {
			function["arguments"] = "{}"
		}
		fields["id"], fields["type"] = call.ID, "function"
		calls, kept = append(calls, call), append(kept, fields)
	}
	if m["tool_calls"] = kept; len(kept) == 0 {
		delete(m, "tool_calls")
		if m.text() == "" {
			m["content"] = "(no answer)"
		}
	}
	return calls
}
