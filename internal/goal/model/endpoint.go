// Package model talks to any endpoint that speaks OpenAI's chat completions or Responses API, and smooths over how they differ.
package model

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

// maxAnswer leaves room for a catalogue of some thousand models.
const maxAnswer = 16 << 20

// ErrNotConfigured means that the environment names no endpoint.
var ErrNotConfigured = errors.New("no model is configured: set OPENAI_API_KEY or OPENROUTER_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, " +
	"or OPENAI_BASE_URL for a local server; steps and manual runs need no model")

// Client is one endpoint.
type Client struct {
	// BaseURL is where requests go, and KeyVariable names the key that goes with them, if one does.
	BaseURL, KeyVariable string
	key                  string
	// provider is nil for a server of the user's own.
	provider *provider
}

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// FromEnv returns the endpoint that the environment names.
func FromEnv() (*Client, error) {
	base := cmp.Or(strings.TrimSuffix(strings.TrimRight(env("OPENAI_BASE_URL"), "/"), "/chat/completions"), addressByKey())
	if base == "" {
		return nil, ErrNotConfigured
	}
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("OPENAI_BASE_URL is not a URL such as http://localhost:8080/v1")
	}
	c := &Client{BaseURL: base}
	for _, p := range providers {
		if strings.HasPrefix(p.url, u.Scheme+"://"+u.Host+"/") {
			c.provider = p
		}
	}
	// A provider's own variable goes to it alone. OPENAI_API_KEY is also the key of whatever OPENAI_BASE_URL names.
	for _, p := range []*provider{c.provider, openAI} {
		if p != nil && c.key == "" && env(p.keyVariable) != "" {
			c.key, c.KeyVariable = env(p.keyVariable), p.keyVariable
		}
	}
	return c, nil
}

// addressByKey returns the address of the first provider that has a key, or "".
func addressByKey() string {
	owner := openAI
	for _, p := range providers {
		if p.keyPrefix != "" && strings.HasPrefix(env(openAI.keyVariable), p.keyPrefix) {
			owner = p
		}
	}
	for _, p := range providers {
		switch {
		case env(p.keyVariable) == "":
		case p == openAI:
			return owner.url
		default:
			return p.url
		}
	}
	return ""
}

// Host names the endpoint in a message.
func (c *Client) Host() string {
	u, _ := url.Parse(c.BaseURL)
	return u.Host
}

// web is shared, since each of the library's clients would open a connection of its own, and keep it.
var web = &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
	// A redirect could carry the key, or the page, to another host.
	if next.URL.Hostname() != via[0].URL.Hostname() || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}}

// reply is an answer that has been read whole.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// send makes one request, and returns whatever was answered. The library's typed answers would drop unknown fields, and
// the errors that arrive with a 200.
func (c *Client) send(ctx context.Context, method, path string, more ...option.RequestOption) (reply, error) {
	api := openai.Client{Options: []option.RequestOption{
		option.WithBaseURL(c.BaseURL + "/"), option.WithAPIKey(cmp.Or(c.key, "none")), option.WithMaxRetries(0), option.WithHTTPClient(web),
	}}
	// NewClient adds headers from OpenAI's other variables, which are not for the other providers to see.
	if c.provider == nil || c.provider == openAI {
		api = openai.NewClient(api.Options...)
	}
	var response *http.Response
	err := api.Execute(ctx, method, path, nil, &response, append(more, option.WithResponseInto(&response))...)
	if response == nil {
		return reply{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return reply{response.StatusCode, response.Header, data}, err
}
