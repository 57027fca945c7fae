package engine

import (
	"fmt"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"

	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/seal"
)

const sealedEncoding = "binary/uidebug-sealed"

// Converter returns the data converter that seals each payload. Steps, goals and addresses go through Temporal as they
// were given, before anything can know which of their words are secrets.
func Converter(key *seal.Key) converter.DataConverter {
	return sealing{converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), Codec{key})}
}

type sealing struct{ converter.DataConverter }

// ToPayload leaves a run's outline readable. It has no secret, and says which run a workflow is.
func (s sealing) ToPayload(value any) (*common.Payload, error) {
	if _, isOutline := value.(run.Outline); isOutline {
		return converter.GetDefaultDataConverter().ToPayload(value)
	}
	return s.DataConverter.ToPayload(value)
}

// Codec seals and opens payloads.
type Codec struct{ Key *seal.Key }

// Encode seals.
func (c Codec) Encode(payloads []*common.Payload) ([]*common.Payload, error) {
	sealed := make([]*common.Payload, len(payloads))
	for i, p := range payloads {
		data, err := p.Marshal()
		if err != nil {
			return nil, err
		}
		sealed[i] = &common.Payload{Metadata: map[string][]byte{converter.MetadataEncoding: []byte(sealedEncoding)}, Data: c.Key.Seal(data, sealedEncoding)}
	}
	return sealed, nil
}

// Decode passes on what is not sealed, such as Temporal's own payloads.
func (c Codec) Decode(payloads []*common.Payload) ([]*common.Payload, error) {
	opened := make([]*common.Payload, len(payloads))
	for i, p := range payloads {
		if opened[i] = p; string(p.GetMetadata()[converter.MetadataEncoding]) != sealedEncoding {
			continue
		}
		data, err := c.Key.Open(p.GetData(), sealedEncoding)
		if err != nil {
			return nil, fmt.Errorf("cannot read the run: %w; give every server and worker the same UIDEBUG_SEAL_KEY", err)
		}
		opened[i] = new(common.Payload)
		if err := opened[i].Unmarshal(data); err != nil {
			return nil, err
		}
	}
	return opened, nil
}
