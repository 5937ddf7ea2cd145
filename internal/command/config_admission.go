package command

import (
	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/rewrite"
)

func (f *configFlags) configureAdmission(cmd *cobra.Command, t *terminal, target configTarget) error {
	t.result(clusterReport{Objects: []map[string]any{}})
	if err := f.checkClusterFlags(cmd, t, target.kind); err != nil {
		return err
	}
	config, err := rewrite.ConfigureAdmission(rewrite.AdmissionOptions{
		Mapping:    target.mapping,
		Bundles:    target.bundles,
		Kubernetes: f.kubernetes,
	})
	if err == nil {
		printClusterConfig(t, config)
	}
	return err
}
