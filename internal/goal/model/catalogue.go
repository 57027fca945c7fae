package model

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/openai/openai-go/v3/option"
)

const (
	catalogueLimit = 10 * time.Second
	// catalogueLife is short, since a local server may be started again with another model.
	catalogueLife = time.Minute
)

// catalogues holds the last listing of each Client.
var catalogues sync.Map

type listing struct {
	ids []string
	at  time.Time
}

// catalogue returns the ids of the endpoint's models, or none if it does not list them.
func (c *Client) catalogue(ctx context.Context) []string {
	if kept, ok := catalogues.Load(*c); ok && time.Since(kept.(listing).at) < catalogueLife {
		return kept.(listing).ids
	}
	var options []option.RequestOption
	// Anthropic's catalogue is part of its own API, not of the compatible one, and comes in pages of 20.
	if c.provider == anthropic {
		options = append(options, option.WithHeader("X-Api-Key", c.key), option.WithHeader("Anthropic-Version", "2023-06-01"), option.WithQuery("limit", "1000"))
	}
	ctx, cancel := context.WithTimeout(ctx, catalogueLimit)
	defer cancel()
	var listed struct{ Data []struct{ ID string } }
	response, _ := c.send(ctx, http.MethodGet, "models", options...)
	_ = json.Unmarshal(response.body, &listed)
	var ids []string
	for _, m := range listed.Data {
		if c.provider == google {
			m.ID = strings.TrimPrefix(m.ID, "models/")
		}
		ids = append(ids, m.ID)
	}
	if ids != nil {
		catalogues.Store(*c, listing{ids, time.Now()})
	}
	return ids
}

// defaults returns the models to try for a role that has none, and the catalogue that they were checked against.
func (c *Client) defaults(ctx context.Context, role string) (models, offered []string) {
	offered = c.catalogue(ctx)
	// A server of the user's own may be a gateway to any provider.
	candidates := providers
	if c.provider != nil {
		candidates = []*provider{c.provider}
	}
	for _, p := range candidates {
		models = append(models, slices.DeleteFunc(p.defaults(role), func(id string) bool { return !slices.Contains(offered, id) })...)
	}
	switch {
	case len(models) > 0:
		return models, offered
	case len(offered) == 1:
		return offered, offered
	}
	// A catalogue may leave out an alias, and some servers take any name.
	return candidates[0].defaults(role), offered
}
