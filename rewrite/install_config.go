package rewrite

import (
	"encoding/base64"
	"errors"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// installSite returns what the install-configs among the inputs are to say, or nil to leave them alone.
func (p *planner) installSite(scanned *manifests.Result) *manifests.Site {
	if len(scanned.InstallConfigs) == 0 {
		if p.PullAuthFile != "" {
			p.warn("--pull-authfile is not used, since no input is an install-config", "")
		}
		return nil
	}
	releases, images := p.releasesToInstall(scanned)
	if len(releases) == 0 {
		p.reportNoRelease(scanned)
		return nil
	}

	mappingErr := p.Mapping.Check(images)
	ca, caErr := readCertificates(p.CAFiles)
	auth, authErr := p.pullSecretAuth()
	if err := errors.Join(mappingErr, caErr, authErr); err != nil {
		p.fail(err)
		return nil
	}
	return &manifests.Site{
		Registry: p.Mapping.Registry(),
		Releases: releases,
		Mirrors:  mirrorsOf(p.Mapping, images),
		CA:       ca,
		Auth:     auth,
	}
}

// releasesToInstall returns the releases that were scanned or, without any, those in the bundles; and their images.
func (p *planner) releasesToInstall(scanned *manifests.Result) ([]record.Release, []ref.Ref) {
	releases := scanned.Releases
	needs := scanned.Needs()
	if len(releases) == 0 {
		releases = p.Bundles.Releases()
		for _, bundle := range p.Bundles {
			for _, image := range bundle.Images {
				needs = append(needs, image.Need)
			}
		}
	}
	var images []ref.Ref
	for _, need := range needs {
		if slices.ContainsFunc(need.Roles, isPartOfRelease) {
			images = append(images, need.Ref)
		}
	}
	return releases, images
}

func isPayload(role record.Role) bool { return role.Kind == record.RoleRelease }

func isPartOfRelease(role record.Role) bool { return isPayload(role) || role.Kind == record.RoleMember }

// reportNoRelease fails only if the install-configs are all that there is to rewrite.
func (p *planner) reportNoRelease(scanned *manifests.Result) {
	const fix = "give a bundle that holds one with --bundle, or the payload with --release"
	message := scanned.InstallConfigs[0] + " needs a release to say where that is mirrored"
	if len(scanned.Findings) > 0 {
		p.warn(message, fix)
		return
	}
	p.fail(hint.Wrap(errors.New(message)).WithFix(fix))
}

// pullSecretAuth returns the registry's login as a pull secret holds it, or "" if none was given.
func (p *planner) pullSecretAuth() (string, error) {
	if p.PullAuthFile == "" {
		return "", nil
	}
	registry := p.Mapping.Registry()
	login, err := readLogin(p.PullAuthFile, registry)
	if err != nil {
		return "", err
	}
	if login.Password == "" {
		return "", hint.Errorf(
			"%s has only a token for %s, and a pull secret takes a user and a password", p.PullAuthFile, registry,
		).WithFix("log in with a robot account")
	}
	return base64.StdEncoding.EncodeToString([]byte(login.Username + ":" + login.Password)), nil
}
