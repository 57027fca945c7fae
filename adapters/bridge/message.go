package bridge

import (
	"encoding/json"
	"errors"
	"time"
)

// message is the fields that are read of any of the protocol's messages.
type message struct {
	Type      string
	RequestID string

	// hello, navigation and network_request
	URL, AppName, Trigger string
	Viewport              struct{ Width, Height float64 }
	Capabilities          []string

	HTML      string
	Items     []element
	Mutations []struct {
		AttributeName            string
		AddedNodes, RemovedNodes []struct{ TagName string }
	}

	// console and error
	Level, Message, Stack, Filename string
	Args                            []any
	Lineno, Colno                   int

	Method, Initiator, StatusText, Body string
	Headers                             map[string]string
	Status                              int

	Scope string
	State json.RawMessage
	Data  string

	Result json.RawMessage
	// Error's code may be a number.
	Error *struct {
		Code    any
		Message string
	}
}

// element is an item of ui_tree. A list item's value is a number.
type element struct {
	StableID, Selector, Role, Text, Label string
	Disabled, Visible                     bool
	Checked, Value                        any
	Meta                                  struct{ TagName, Type, Placeholder string }
}

// parse reads a message. A field of an unexpected type is left empty, since the SDK passes on whatever a page has.
func parse(data []byte) (*message, error) {
	m := &message{}
	if err := json.Unmarshal(data, m); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) || m.Type == "" {
		return nil, errors.New("a message must be a JSON object with a type")
	}
	return m, nil
}

// encode completes a message for a session.
func encode(session string, fields map[string]any) []byte {
	fields["protocolVersion"], fields["sessionId"], fields["timestamp"] = 1, session, time.Now().UnixMilli()
	data, _ := json.Marshal(fields)
	return data
}

func noApp(session string, command *message) []byte {
	return encode(session, map[string]any{
		"type": "command_result", "requestId": command.RequestID, "requestType": command.Type, "success": false, "duration": 0,
		"error": map[string]string{"code": "UNKNOWN_ERROR", "message": "no app is connected to this session"},
	})
}
