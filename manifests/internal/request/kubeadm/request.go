package kubeadm

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const giveBinary = "pass the kubeadm binary that the site will use, with --kubeadm PATH"

// request lists kubeadm's images. It is a batch, since the flags stand in for a config only if there is none.
type request struct {
	*reader
	configs  []config
	nodes    []record.Origin // of each InitConfiguration and JoinConfiguration
	upgrades []upgrade
}

// upgrade is the release that an UpgradeConfiguration goes to. The rest comes from the cluster's own config.
type upgrade struct {
	version kubeVersion
	file    *source.File
}

func (r *request) Key() string { return "kubeadm" }

func (r *request) Stage() source.Stage { return source.Clusters }

func (r *request) Join(later source.Request) {
	other := later.(*request)
	r.configs = append(r.configs, other.configs...)
	r.nodes = append(r.nodes, other.nodes...)
	r.upgrades = append(r.upgrades, other.upgrades...)
}

func (r *request) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if len(r.configs) == 0 && !r.hasConfig {
		r.configs = r.withoutConfig(out)
	}
	for _, c := range r.configs {
		r.hasConfig = true
		r.list(ctx, env, c, out)
	}
	return nil
}

// withoutConfig returns a config of defaults if a flag or an upgrade asks for kubeadm's images.
func (r *request) withoutConfig(out *source.Found) []config {
	if asker := r.asker(); asker != nil {
		out.Gapf(record.GapNotRepointed, asker.Whole(),
			"there is no ClusterConfiguration among the inputs, so kubeadm still pulls from the internet").
			WithFix("add one, from 'kubeadm config print init-defaults'")
		return []config{{file: asker}}
	}
	if len(r.nodes) > 0 {
		out.Gapf(record.GapSourceMissing, r.nodes[0],
			"there is no ClusterConfiguration, so kubeadm's own images are not listed").
			WithFix("add the cluster's config, or --kubernetes VERSION").
			Unless("*/kube-apiserver")
	}
	return nil
}

// asker returns the flag or the file that tells a version, or nil.
func (r *request) asker() *source.File {
	if flag := r.versionFlag(); flag != "" {
		return source.Flag(flag)
	}
	if len(r.upgrades) > 0 {
		return r.upgrades[0].file
	}
	return nil
}

// versionFlag returns the flag that tells the version, or "".
func (r *reader) versionFlag() string {
	switch {
	case len(r.versions) > 0:
		return "--kubernetes"
	case r.binary != "":
		return "--kubeadm"
	}
	return ""
}

// list adds the images of one config, for each version that it may install.
func (r *request) list(ctx context.Context, env *source.Env, c config, out *source.Found) {
	if c.reportPlaceholder(out) {
		return
	}
	versions, err := r.versionsOf(ctx, c)
	if err != nil {
		c.failForVersion(err, out)
		return
	}
	p := &place{config: c, mapping: env.Mapping}
	_, isExact := parseVersion(c.version())
	if isExact && len(versions) > 1 && len(r.upgrades) == 0 {
		out.Notef(source.Info, "%s: the config says %s and --kubernetes another version; the images of both are listed",
			c.origin(""), c.version())
	}
	if !isExact && c.node != nil {
		p.pin = "v" + versions[0].String()
		out.Notef(source.Info, "%s: kubernetesVersion is %s; taking it for %s", c.origin(""), c.versionLabel(), p.pin)
	}
	c.reportIfFixed(env, out)
	for _, v := range versions {
		built, err := r.releaseOf(ctx, v)
		if err != nil {
			c.failForVersion(hint.Errorf("%s: %w", c.origin(""), err).WithFix(giveBinary), out)
			continue
		}
		if built.doubt != "" && !isSettled(v, built.doubt, env.Bundles) {
			out.Gapf(record.GapUnknownVersion, c.origin(""), "%s", built.doubt).WithFix(giveBinary)
		}
		c.warnIfRefused(v, out)
		install{config: c, version: v, release: built}.list(env, p, out)
	}
}

// isSettled reports whether the bundles have a version's images with no doubt, since kubeadm itself was asked.
func isSettled(v kubeVersion, doubt string, bundles record.Set) bool {
	isItsServer := func(image ref.Ref) bool { return path.Base(image.Path) == "kube-apiserver" && image.Tag == v.tag() }
	isDoubt := func(gap record.Gap) bool { return gap.Message == doubt }
	return slices.ContainsFunc(bundles.Refs(), isItsServer) && !slices.ContainsFunc(bundles.Gaps(), isDoubt)
}

// versionsOf returns the config's own version if it is exact, and those of --kubernetes and of upgrades; or else the
// binary's.
func (r *request) versionsOf(ctx context.Context, c config) ([]kubeVersion, error) {
	var versions []kubeVersion
	if own, isExact := parseVersion(c.version()); isExact {
		versions = append(versions, own)
	}
	others := slices.Clone(r.versions)
	for _, u := range r.upgrades {
		others = append(others, u.version)
	}
	for _, v := range others {
		if !slices.ContainsFunc(versions, v.equal) {
			versions = append(versions, v)
		}
	}
	if len(versions) > 0 {
		return versions, nil
	}
	if r.binary == "" {
		return nil, hint.Errorf(
			"%s: kubernetesVersion is %s, which does not tell the image tags", c.origin(""), c.versionLabel()).
			WithFix("write an exact version such as v1.34.3, give one with --kubernetes, or %s", giveBinary)
	}
	v, err := r.binary.version(ctx)
	if err != nil {
		return nil, hint.Wrap(err).WithFix(giveBinary)
	}
	return []kubeVersion{v}, nil
}

func (r *reader) releaseOf(ctx context.Context, v kubeVersion) (release, error) {
	if r.binary != "" {
		return r.binary.release(ctx, v)
	}
	return lookUp(v)
}

func (c config) versionLabel() string { return cmp.Or(c.version(), "absent") }
