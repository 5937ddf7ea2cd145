package features

import "encoding/json"

// schema is the part of a values.schema.json that tells a value's choices.
type schema struct {
	Enum       []any
	Properties map[string]schema
}

func parseSchema(data []byte) schema {
	var parsed schema
	_ = json.Unmarshal(data, &parsed) // a chart need not have one, and what does not fit is left out
	return parsed
}

func (v *value) noteSchema(s schema) {
	for _, choice := range s.Enum {
		v.noteChoice(choice)
	}
	for key, property := range s.Properties {
		v.at(key).noteSchema(property)
	}
}
