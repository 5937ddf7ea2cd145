package kubeadm

// This file reports on the configs that no file holds as they are: those in a chart, a script or user data.

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// failForVersion makes a gap of the error if the config is within another file, which often fills the version in.
func (c config) failForVersion(err error, out *source.Found) {
	if c.file.DecodedFrom == nil {
		out.Fail(err)
		return
	}
	cause := strings.TrimPrefix(err.Error(), c.origin("").String()+": ")
	out.Gapf(record.GapUnknownVersion, c.origin(""), "kubeadm's images are not listed: %s", cause).
		WithFix("%s", hint.Fix(err)).
		Unless("*/kube-apiserver:" + c.wantedTag())
}

func (c config) wantedTag() string {
	if v, isExact := parseVersion(c.version()); isExact {
		return v.tag()
	}
	return "*"
}

// reportPlaceholder reports whether the config is within another file, which fills its repository in.
func (c config) reportPlaceholder(out *source.Found) bool {
	repository := c.prefix(mainField)
	if c.file.DecodedFrom == nil || !strings.ContainsAny(repository, "${") {
		return false
	}
	out.Gapf(record.GapPlaceholder, c.originOf(mainField),
		"kubeadm's images are not listed, since their repository %q is a placeholder", repository).
		WithFix("name the config as it is filled in as an input, or give --kubernetes VERSION").
		Unless("*/kube-apiserver:" + c.wantedTag())
	return true
}

func (c config) reportIfFixed(env *source.Env, out *source.Found) {
	isInSite := env.Mapping != nil && strings.HasPrefix(c.prefix(mainField), env.Mapping.Registry())
	switch {
	case c.file.Rendered():
		out.Gapf(record.GapNotRepointed, c.origin(""),
			"this config is rendered, so kubeadm still pulls from the internet").
			WithFix("set its imageRepository where it is rendered from")
	case !c.file.Editable() && !isInSite:
		out.Gapf(record.GapNotRepointed, c.origin(""), "kubeadm is not told here to pull from the site").
			WithFix("give it a ClusterConfiguration with --config, and name that file as an input")
	}
}
