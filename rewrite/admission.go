package rewrite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/rewrite/internal/admission"
)

// AdmissionOptions say for which cluster ConfigureAdmission is to write.
type AdmissionOptions struct {
	Mapping *ref.Mapping
	Bundles record.Set
	// Kubernetes is the cluster's version. By default it is the newest in the Bundles.
	Kubernetes string
}

// policyVersions give the first release of Kubernetes with each version of the API, the newest first.
var policyVersions = []struct {
	since       version.Version
	name        string
	isByDefault bool
}{
	{version.Version{1, 36}, "v1", true},
	{version.Version{1, 34}, "v1beta1", false},
	{version.Version{1, 32}, "v1alpha1", false},
}

// ConfigureAdmission returns a MutatingAdmissionPolicy and its binding. They move each new pod's images as Inputs
// would, if the bundles have something from the image's registry.
func ConfigureAdmission(options AdmissionOptions) (*ClusterConfig, error) {
	if err := options.Mapping.Check(options.Bundles.Refs()); err != nil {
		return nil, err
	}
	config := &ClusterConfig{}
	apiVersion, err := config.choosePolicyVersion(cmp.Or(options.Kubernetes, options.Bundles.Kubernetes()))
	if err != nil {
		return nil, err
	}
	var hosts []string
	for _, image := range options.Bundles.Refs() {
		if !options.Mapping.Contains(image) {
			hosts = append(hosts, image.Host)
		}
	}
	slices.Sort(hosts)
	config.Objects = admission.Objects(apiVersion, "airgap-images", options.Mapping, slices.Compact(hosts))
	return config, config.encode()
}

func (c *ClusterConfig) choosePolicyVersion(kubernetes string) (string, error) {
	const group = "admissionregistration.k8s.io/"
	if kubernetes == "" {
		return "", hint.Errorf("the policy's API depends on the version of Kubernetes, and the bundles do not tell it").
			WithFix("give it with --kubernetes, as in --kubernetes 1.36")
	}
	wanted, err := version.Parse(kubernetes)
	if err != nil {
		return "", hint.Errorf("%q is not a version of Kubernetes", kubernetes).WithFix("write it as in 1.36")
	}
	for _, api := range policyVersions {
		if slices.Compare(wanted, api.since) < 0 {
			continue
		}
		if !api.isByDefault {
			c.warn(fmt.Sprintf("Kubernetes %s has these policies switched off", kubernetes),
				"start kube-apiserver with --feature-gates=MutatingAdmissionPolicy=true "+
					"--runtime-config="+group+api.name+"=true")
		}
		return group + api.name, nil
	}
	return "", hint.Errorf("Kubernetes %s is too old for a MutatingAdmissionPolicy, which came in 1.32", kubernetes).
		WithFix("use 'airgap rewrite', or the nodes' mirror rules from 'airgap config'")
}
