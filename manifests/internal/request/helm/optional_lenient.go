package helm

// This file lets a feature render although the user has not configured it.

import (
	"errors"
	"slices"
	"strings"
	"text/template"

	"github.com/airgap-tools/airgap/manifests/internal/request/helm/features"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func lenientFuncs() template.FuncMap {
	return template.FuncMap{"required": orStandIn, "fail": func(string) string { return "" }}
}

func orStandIn(_ string, value any) any {
	if value == nil || value == "" {
		return features.StandIn
	}
	return value
}

// failIfInsecure keeps the one failure that the values of a rewrite have to prevent.
func failIfInsecure(message string) (string, error) {
	if err := errors.New(message); demandsInsecureImages(err) {
		return "", err
	}
	return "", nil
}

// dropStandIns drops the images that only the user can name, and the faults that their blanks cause.
func (how *rendering) dropStandIns(found *source.Found) {
	if how.plan == nil {
		return
	}
	found.Errors = nil
	found.Notes = nil
	found.Findings = slices.DeleteFunc(found.Findings, hasStandIn)
	found.Gaps = slices.DeleteFunc(found.Gaps, func(gap *source.Gap) bool {
		return strings.Contains(gap.Message, features.StandIn)
	})
}

func hasStandIn(finding *source.Finding) bool {
	return strings.Contains(finding.Ref.String(), features.StandIn)
}
