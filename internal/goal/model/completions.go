package model

import (
	"encoding/json"
	"maps"
)

// completions is the chat completions API, whose form a Message has.
var completions = dialect{path: "chat/completions", write: writeCompletion, read: readCompletion}

// unreasoned is for a model that takes tools there only with its reasoning off.
var unreasoned = dialect{
	path: completions.path, read: readCompletion,
	note: "The endpoint has no Responses API, so %s was asked with its reasoning off.",
	write: func(r Request) map[string]any {
		fields := writeCompletion(r)
		fields["reasoning_effort"] = "none"
		return fields
	},
}

func writeCompletion(r Request) map[string]any {
	messages := make([]Message, len(r.Messages))
	for i, m := range r.Messages {
		messages[i] = maps.Clone(m)
		delete(messages[i], originalKey)
	}
	fields := map[string]any{"model": r.Model, "messages": messages}
	if r.Tools != nil {
		fields["tools"] = r.Tools
	}
	return fields
}

func readCompletion(_ Request, data []byte) reading {
	var done struct {
		Choices []struct {
			Message Message
			Error   json.RawMessage
		}
		Usage struct {
			Prompt     int `json:"prompt_tokens"`
			Completion int `json:"completion_tokens"`
		}
	}
	if json.Unmarshal(data, &done) != nil || len(done.Choices) == 0 {
		return reading{}
	}
	return reading{message: done.Choices[0].Message, fault: done.Choices[0].Error, input: done.Usage.Prompt, output: done.Usage.Completion}
}
