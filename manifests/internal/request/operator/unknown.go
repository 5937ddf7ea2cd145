package operator

// This file recognises an operator that the catalogue lacks, and that plainly runs images which nothing names.

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// reportUnknown looks for three signs together. A workload may create other workloads. It has resources of its own,
// which need not name an image. And nothing around it names an image for it to start.
func (f *Finder) reportUnknown(all *inputs, out *source.Found) {
	isExplained := func(workload *source.Object) bool { return all.isGivenImages(workload) || f.knows(all, workload) }
	for _, workload := range all.workloads {
		if !all.mayBeOperator(workload) || isExplained(workload) {
			continue
		}
		kinds := all.kindsWithHiddenImages(workload)
		// Webhooks and exporters often borrow the account of the operator that they come with.
		if len(kinds) == 0 || slices.ContainsFunc(all.withSameAccount(workload), isExplained) {
			continue
		}
		out.Gapf(record.GapOperatorImages, originOf(workload, "", ""),
			"%s is an operator that starts pods for its resources, such as %s, and no file names their images",
			workload.Name, kinds[0]).
			WithFix("add resources that name them as inputs; or find them with 'airgap serve --record', " +
				"add them with --image, and accept this gap")
	}
}

// knows reports whether the catalogue or a user's rule speaks of what a workload runs.
func (f *Finder) knows(all *inputs, workload *source.Object) bool {
	return slices.ContainsFunc(all.named[workload], func(finding *source.Finding) bool {
		repository := f.env.Source(finding.Ref).Repository()
		return f.catalogue.Knows(repository) || f.users.Runs(repository)
	})
}

const definitionKind = "CustomResourceDefinition"

// mayBeOperator saves a look into the workloads of inputs that define no resource, or bind no role.
func (all *inputs) mayBeOperator(workload *source.Object) bool {
	return len(all.byKind[definitionKind]) > 0 && len(all.bindings()) > 0 || workload.Kind == clusterServiceVersion
}

// isGivenImages reports whether a workload, or a ConfigMap that goes with it, names more than its own containers.
func (all *inputs) isGivenImages(workload *source.Object) bool {
	own := map[string]bool{}
	for _, finding := range all.named[workload] {
		if finding.Pod != nil {
			own[finding.Ref.Repository()] = true
		}
	}
	// An operator that is told its own image starts copies of itself. A CSV only repeats it, as an annotation.
	isGiven := func(finding *source.Finding) bool {
		isSetting := finding.Origin.Rule == "env" || finding.Origin.Rule == "flag"
		return finding.Object != workload || finding.Pod == nil && (isSetting || !own[finding.Ref.Repository()])
	}
	return len(own) == 0 || slices.ContainsFunc(all.namedAround(workload), isGiven)
}

// kindsWithHiddenImages returns the kinds of a workload's resources, if it starts images of its own choosing for them.
func (all *inputs) kindsWithHiddenImages(workload *source.Object) []string {
	allowed := all.permissionsOf(workload)
	// Outside OLM, the right to do anything is that of programs which apply the user's own manifests.
	mayDoAnything := workload.Kind == clusterServiceVersion && slices.ContainsFunc(allowed, permission.createsAnything)
	createsWorkloads := mayDoAnything || slices.ContainsFunc(allowed, permission.createsWorkloads)
	if !createsWorkloads && !slices.ContainsFunc(allowed, permission.createsPods) {
		return nil
	}
	var open, silent []string
	takesPods := false
	for _, d := range all.definitionsFor(workload, allowed) {
		if all.hasImagesFor(d) {
			return nil
		}
		switch d.images {
		case optionalImage:
			open = append(open, d.kind)
		case noImage:
			silent = append(silent, d.kind)
		case usersImage:
			takesPods = true
		}
	}
	// Many may create pods only because a scaffold said so. That counts where a resource has a field for an image.
	if len(open) > 0 || takesPods || !createsWorkloads {
		return open
	}
	return silent
}

// hasImagesFor reports whether a definition has a default image, or one of its resources names an image.
func (all *inputs) hasImagesFor(d definition) bool {
	if d.object.Kind == definitionKind && len(all.named[d.object]) > 0 {
		return true
	}
	return slices.ContainsFunc(all.byKind[d.kind], func(resource *source.Object) bool {
		return strings.HasPrefix(resource.APIVersion, d.group+"/") && len(all.named[resource]) > 0
	})
}
