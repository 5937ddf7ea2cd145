package command

import "github.com/airgap-tools/airgap/rewrite"

type clusterReport struct {
	Objects []map[string]any `json:"objects"`
}

func configOpenShift(run *configRun) error {
	t, flags := run.t, run.cmd.Flags()
	t.result(clusterReport{[]map[string]any{}})
	for _, name := range []string{"root", "diff", "runtime", "os", "pause-image"} {
		if flags.Changed(name) {
			return usagef("--%s is for a node, and config %s only prints\n  hint: pipe its output to 'oc apply -f -'", name, run.kind)
		}
	}
	options := run.cluster
	if options.ICSP && options.NeverContactSource {
		return usagef("--never-contact-source does not go with --icsp, which has no such setting")
	}
	for _, name := range []string{"ca-file", "pull-authfile", "plain-http", "insecure"} {
		if flags.Changed(name) {
			t.warnf("--%s is not used: mirror rules hold neither trust nor logins\n  hint: 'airgap rewrite install-config.yaml' sets a new cluster's CA and login", name)
		}
	}
	options.Mapping, options.Bundles = run.mapping, run.bundles
	config, err := rewrite.ConfigureCluster(options)
	if err != nil {
		return err
	}
	for _, warning := range config.Warnings {
		t.warnf("%s", warning)
	}
	t.result(clusterReport{config.Objects})
	t.write([]byte(config.YAML))
	return nil
}
