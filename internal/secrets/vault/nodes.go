package vault

import (
	"maps"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/secrets/redact"
)

// Conceal hides the secrets in some nodes, and those that are spread over several.
func (v *Vault) Conceal(count int, node func(int) *adapters.Node) {
	var values, texts []*string
	for i := range count {
		n := node(i)
		if n.Value != "" {
			// A field says what it holds, by its kind or its label.
			if values = append(values, &n.Value); n.Secret {
				v.Field("password", n.Value)
			} else {
				v.Known(n.Name + ": " + n.Value)
			}
		}
		for _, text := range []*string{&n.Name, &n.Text} {
			if *text != "" {
				texts = append(texts, text)
			}
		}
		if n.Href, n.Placeholder = v.Text(n.Href), v.Known(n.Placeholder); n.Identity != nil && v.Known(n.Identity.Near) != n.Identity.Near {
			n.Identity.Near = ""
		}
	}
	for _, together := range [][]*string{values, texts} {
		shown := make([]string, len(together))
		for i, text := range together {
			shown[i] = *text
		}
		for i, spans := range v.Across(shown) {
			*together[i] = redact.Hide(shown[i], spans)
		}
	}
}

// Storable returns an identity without its secrets, and without what serves only this run.
func (v *Vault) Storable(identity *adapters.Identity) *adapters.Identity {
	if identity == nil {
		return nil
	}
	id := *identity
	id.Origin, id.Label, id.Near = nil, v.Known(id.Label), v.Known(id.Near)
	id.Attributes, id.Neighbours = maps.Clone(id.Attributes), slices.Clone(id.Neighbours)
	for name, value := range id.Attributes {
		id.Attributes[name] = v.Text(value)
	}
	for i, label := range id.Neighbours {
		id.Neighbours[i] = v.Known(label)
	}
	return &id
}
