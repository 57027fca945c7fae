package model

import (
	"encoding/json"
	"slices"
)

// responses is OpenAI's Responses API, the only one on which its reasoning models take tools.
var responses = dialect{path: "responses", write: writeResponse, read: readResponse, note: "The model %s was asked through the Responses API, which it needs."}

// originalKey is the field in which a Message keeps the items that it was made from, under the id of their model. They
// hold its encrypted reasoning, which it wants back, and which no other model can read.
const originalKey = "response_items"

func (m Message) original(model string) (items []any, ok bool) {
	byModel, _ := m[originalKey].(map[string]any)
	items, ok = byModel[model].([]any)
	return items, ok
}

// usesResponses reports whether the model has answered through the Responses API in this conversation.
func usesResponses(r Request) bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool {
		_, ok := m.original(r.Model)
		return ok
	})
}

func writeResponse(r Request) map[string]any {
	var input []any
	for _, m := range r.Messages {
		input = append(input, m.items(r.Model)...)
	}
	// Unless it is told not to, the provider keeps the pages that it is shown.
	fields := map[string]any{"model": r.Model, "input": input, "store": false, "include": []string{"reasoning.encrypted_content"}}
	var tools []struct{ Function map[string]any }
	_ = json.Unmarshal(r.Tools, &tools)
	var flat []any
	for _, tool := range tools {
		// A strict schema would make every argument a required one.
		tool.Function["type"], tool.Function["strict"] = "function", false
		flat = append(flat, tool.Function)
	}
	if flat != nil {
		fields["tools"] = flat
	}
	return fields
}

// items returns a message as the input of a model.
func (m Message) items(model string) (items []any) {
	if m["role"] == "tool" {
		return []any{map[string]any{"type": "function_call_output", "call_id": m["tool_call_id"], "output": m.text()}}
	}
	var calls []map[string]any
	for _, call := range m.calls() {
		function, _ := call["function"].(map[string]any)
		calls = append(calls, map[string]any{"type": "function_call", "call_id": call["id"], "name": function["name"], "arguments": function["arguments"]})
	}
	original, _ := m.original(model)
	for _, item := range original {
		// The message has the call as it was mended.
		if fields, _ := item.(map[string]any); fields["type"] == "function_call" && len(calls) > 0 {
			if item = calls[0]; fields["id"] != nil {
				calls[0]["id"] = fields["id"]
			}
			calls = calls[1:]
		}
		items = append(items, item)
	}
	if items == nil && (m["role"] != "assistant" || m.text() != "") {
		items = append(items, map[string]any{"role": m["role"], "content": m.inputContent()})
	}
	for _, call := range calls {
		items = append(items, call)
	}
	return items
}

func (m Message) inputContent() any {
	parts, isList := m["content"].([]any)
	if !isList || m["role"] == "assistant" {
		return m.text()
	}
	var content []any
	for _, part := range parts {
		fields, _ := part.(map[string]any)
		if picture, ok := fields["image_url"].(map[string]any); ok {
			content = append(content, map[string]any{"type": "input_image", "image_url": picture["url"], "detail": "auto"})
		} else {
			content = append(content, map[string]any{"type": "input_text", "text": fields["text"]})
		}
	}
	return content
}

func readResponse(r Request, data []byte) reading {
	var done struct {
		Output []map[string]any
		Usage  struct {
			Input  int `json:"input_tokens"`
			Output int `json:"output_tokens"`
		}
	}
	if json.Unmarshal(data, &done) != nil || done.Output == nil {
		return reading{}
	}
	var text string
	var calls []any
	original, whole := []any{}, 0
	for _, item := range done.Output {
		switch original = append(original, item); item["type"] {
		case "message":
			text, whole = text+Message(item).text(), len(original)
		case "function_call":
			call := map[string]any{"id": item["call_id"], "function": map[string]any{"name": item["name"], "arguments": item["arguments"]}}
			calls, whole = append(calls, call), len(original)
		}
	}
	// Reasoning that was cut off before it led to anything is refused if it is sent back.
	message := Message{"content": text, "tool_calls": calls, originalKey: map[string]any{r.Model: original[:whole]}}
	return reading{message: message, input: done.Usage.Input, output: done.Usage.Output}
}
