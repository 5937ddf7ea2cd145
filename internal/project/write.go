package project

import (
	"go.yaml.in/yaml/v3"
)

// Format returns the text of a file that has some settings. Their Key is found from their Flag.
func Format(settings []Setting) ([]byte, error) {
	fields := map[string]any{}
	for _, setting := range settings {
		for name, key := range keys {
			if key.flag == setting.Flag && len(setting.Values) > 0 {
				fields[name] = key.shape.holding(setting.Values)
			}
		}
	}
	return yaml.Marshal(fields)
}

func (s shape) holding(values []string) any {
	switch s {
	case single:
		return values[0]
	case boolean:
		return values[0] == "true"
	default:
		return values
	}
}
