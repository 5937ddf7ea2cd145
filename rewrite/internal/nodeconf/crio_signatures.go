package nodeconf

// This file keeps a node's checks of signatures working once its pulls go to the site's registry.

import (
	"cmp"
	"fmt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// writeCRIOSignatures has CRI-O look for signatures in the site's registry, where it did so in an image's source.
func (p *planner) writeCRIOSignatures(policy *runtimes.Policy) error {
	for _, source := range p.Bundles.Refs() {
		target, _ := p.Mapping.Target(source) // New has checked that each has one
		// The whole registry covers later bundles too. The repository gets past a closer setting.
		for _, scope := range []string{p.Mapping.Registry(), target.Repository()} {
			if err := p.keepAttachments(source, target, scope); err != nil {
				return err
			}
		}
	}
	return p.warnOfLookasides(policy)
}

func (p *planner) keepAttachments(source, target ref.Ref, scope string) error {
	stores, err := p.node.SignatureStores()
	if err != nil {
		return err
	}
	if !stores.UsesAttachments(source) || stores.UsesAttachments(target) {
		return nil
	}
	name := cmp.Or(stores.FileOf(scope), stores.Folder+"/airgap.yaml")
	file, err := p.editYAML(name, []yamlSetting{yamlKey("docker", scope, runtimes.UseAttachments).to(true)})
	if err != nil {
		return err
	}
	file.Action = None // the folder is read for each pull
	p.files.put(file)
	return nil
}

// warnOfLookasides tells of the signatures that are in no registry, and so in no bundle.
func (p *planner) warnOfLookasides(policy *runtimes.Policy) error {
	stores, err := p.node.SignatureStores()
	if err != nil {
		return err
	}
	for _, source := range p.Bundles.Refs() {
		target, _ := p.Mapping.Target(source)
		verdict, _ := policy.Judge(source)
		lookaside := stores.Lookaside(source)
		if verdict != runtimes.NeedsSignature || lookaside == "" {
			continue
		}
		if stores.Lookaside(target) == "" && !stores.UsesAttachments(target) {
			p.warn(hint.Format(
				fmt.Sprintf("the node demands signatures for %s, and no bundle carries those at %s",
					source.Host, redact.Address(lookaside)),
				fmt.Sprintf("copy them into the site, and name that lookaside for %s in %s",
					p.Mapping.Registry(), stores.Folder)))
		}
	}
	return nil
}

// allowedPause returns the name of the pause image of which the policy asks less. The mirror rules send the
// source's name to the site's registry too.
func (p *planner) allowedPause(policy *runtimes.Policy) ref.Ref {
	source := p.sourceOf(p.pause)
	forSource, _ := policy.Judge(source)
	forSite, _ := policy.Judge(p.pause)
	if forSource < forSite && p.readsCRIORules() {
		return source
	}
	return p.pause
}
