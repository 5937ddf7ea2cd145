package command

import (
	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/rewrite"
)

type clusterReport struct {
	Objects []map[string]any `json:"objects"`
}

func (f *configFlags) configureCluster(cmd *cobra.Command, t *terminal, target configTarget) error {
	t.result(clusterReport{Objects: []map[string]any{}})
	if err := f.checkClusterFlags(cmd, t, target.kind); err != nil {
		return err
	}
	options := f.cluster
	options.Mapping = target.mapping
	options.Bundles = target.bundles
	config, err := rewrite.ConfigureCluster(options)
	if err != nil {
		return err
	}
	printClusterConfig(t, config)
	return nil
}

func printClusterConfig(t *terminal, config *rewrite.ClusterConfig) {
	for _, warning := range config.Warnings {
		t.warnf("%s", warning)
	}
	t.result(clusterReport{Objects: config.Objects})
	t.write([]byte(config.YAML))
}

// checkClusterFlags refuses the flags that make no sense for a cluster, and warns of those that have no effect.
func (f *configFlags) checkClusterFlags(cmd *cobra.Command, t *terminal, kind string) error {
	for _, name := range []string{"root", "diff", "runtime", "os", "pause-image"} {
		if cmd.Flags().Changed(name) {
			return usagef("--%s is for a node, and config %s only prints", name, kind).
				WithFix("pipe its output to 'kubectl apply -f -' or 'oc apply -f -'")
		}
	}
	if f.cluster.ICSP && f.cluster.NeverContactSource {
		return usagef("--never-contact-source does not go with --icsp, which has no such setting")
	}
	for _, name := range []string{"ca-file", "pull-authfile", "plain-http", "insecure"} {
		if cmd.Flags().Changed(name) {
			t.warn(hint.Errorf("--%s is not used: mirror rules hold neither trust nor logins", name).
				WithFix("'airgap rewrite install-config.yaml' sets a new cluster's CA and login"))
		}
	}
	return nil
}
