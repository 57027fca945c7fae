// Package model talks to any endpoint that speaks OpenAI's chat completions, and smooths over how they differ.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

const (
	openRouterURL    = "https://openrouter.ai/api/v1"
	openAIURL        = "https://api.openai.com/v1"
	openRouterPrefix = "sk-or-"
)

// ErrNotConfigured means that the environment names no endpoint.
var ErrNotConfigured = errors.New("no model is configured: set OPENAI_API_KEY or OPENROUTER_API_KEY, " +
	"or OPENAI_BASE_URL for a local server; steps and manual runs need no model")

// Client is one endpoint.
type Client struct {
	// BaseURL is where requests go, and KeyVariable names the key that goes with them, if one does.
	BaseURL, KeyVariable string
	key                  string
}

// Keys returns the keys in the environment, so that they can be kept out of what a run records.
func Keys() []string { return []string{os.Getenv("OPENAI_API_KEY"), os.Getenv("OPENROUTER_API_KEY")} }

// FromEnv returns the endpoint that the environment names.
func FromEnv() (*Client, error) {
	env := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	c := &Client{BaseURL: strings.TrimSuffix(strings.TrimRight(env("OPENAI_BASE_URL"), "/"), "/chat/completions")}
	general, router := env("OPENAI_API_KEY"), env("OPENROUTER_API_KEY")
	if c.BaseURL == "" {
		switch {
		case router != "" || strings.HasPrefix(general, openRouterPrefix):
			c.BaseURL = openRouterURL
		case general != "":
			c.BaseURL = openAIURL
		default:
			return nil, ErrNotConfigured
		}
	}
	u, err := url.Parse(c.BaseURL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("OPENAI_BASE_URL is not a URL such as http://localhost:8080/v1")
	}
	// OPENROUTER_API_KEY goes to OpenRouter alone.
	if u.Hostname() == "openrouter.ai" && router != "" {
		c.key, c.KeyVariable = router, "OPENROUTER_API_KEY"
	} else if general != "" {
		c.key, c.KeyVariable = general, "OPENAI_API_KEY"
	}
	return c, nil
}

// Host names the endpoint in a message.
func (c *Client) Host() string {
	u, _ := url.Parse(c.BaseURL)
	return u.Host
}

func (c *Client) api() openai.Client {
	options := []option.RequestOption{option.WithBaseURL(c.BaseURL + "/"), option.WithAPIKey(cmp.Or(c.key, "none")), option.WithMaxRetries(0)}
	// Left to itself each client would open a connection of its own, and keep it.
	return openai.NewClient(append(options, option.WithHTTPClient(http.DefaultClient))...)
}
