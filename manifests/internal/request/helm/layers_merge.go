package helm

import (
	"errors"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// layer is Values that have been parsed.
type layer struct {
	Values
	tree map[string]any
}

// merge returns what some layers add up to. It leaves out those that cannot be known, which are gaps.
func (i *Install) merge(all []Values, chart *loadedChart, out *source.Found) (map[string]any, layers, error) {
	merged := map[string]any{}
	var parsed layers
	for _, values := range all {
		tree, err := values.parseAlone(chart)
		if unknown := values.whyUnknown(err); unknown != nil {
			install.UnknownValues(i.Installer, unknown, out)
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		parsed = append(parsed, layer{values, tree})
		if values.parse == nil {
			own, _ := values.parseAlone(chart) // a later --set writes into it
			merged = loader.MergeMaps(merged, own)
		} else if values.parse(values.setting, merged) != nil {
			return nil, nil, invalidSetting(values.setting)
		}
	}
	i.reportSwitches(merged, chart, out)
	return merged, parsed, nil
}

// whyUnknown returns nil for values that the files decide. invalid is the error of parsing them.
func (v Values) whyUnknown(invalid error) error {
	switch {
	case source.HasCiphertext(v.text+v.setting) && v.file != nil:
		return hint.Errorf("those in %s are encrypted", v.file.Label()).
			WithFix("scan a checkout in which they are decrypted; or, if they change no image, accept this gap")
	case v.hasCondition, invalid != nil && strings.Contains(v.text, install.Unknown):
		return errors.New("they are a template that only the installer can fill in")
	default:
		return nil
	}
}

func (v Values) parseAlone(chart *loadedChart) (map[string]any, error) {
	tree := map[string]any{}
	if v.parse != nil {
		if v.parse(v.setting, tree) != nil {
			return nil, invalidSetting(v.setting)
		}
		return tree, nil
	}
	text, err := v.textIn(chart)
	if err != nil {
		return nil, err
	}
	if tree, err = loader.LoadValues(strings.NewReader(text)); err != nil {
		return nil, hint.Errorf("its values are not valid: %w", withoutSecrets(err)).WithFix("correct them")
	}
	return tree, nil
}

func (v Values) textIn(chart *loadedChart) (string, error) {
	if v.chartFile == "" {
		return v.text, nil
	}
	for _, file := range chart.Raw {
		if file.Name == v.chartFile {
			return string(file.Data), nil
		}
	}
	if v.mayBeAbsent {
		return "", nil
	}
	return "", hint.Errorf("the chart %s has no file %s", chart.Name(), v.chartFile).WithFix("correct the name")
}
