package command

import (
	"context"
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/preflight"
)

// checkNode is check --node.
func (f *checkFlags) checkNode(cmd *cobra.Command, t *terminal, args []string) error {
	if err := validateNodeFlags(cmd, t); err != nil {
		return err
	}
	options, err := f.nodeOptions()
	if err != nil {
		return err
	}
	scanned, err := f.scanForNode(cmd.Context(), t, args)
	if err != nil {
		return err
	}
	options.Images = scanned.Needs()
	options.InputGaps = scanned.Gaps
	report, err := preflight.CheckNode(cmd.Context(), options)
	if err != nil {
		return err
	}
	return f.printVerdict(t, report, "no problem found on this node")
}

func validateNodeFlags(cmd *cobra.Command, t *terminal) error {
	for _, flag := range []string{"deep", "offline", "platform"} {
		if cmd.Flags().Changed(flag) {
			return usagef("--%s does not go with --node", flag)
		}
	}
	for _, flag := range []string{"ca-file", "authfile", "plain-http", "insecure"} {
		if cmd.Flags().Changed(flag) {
			t.notef("note: --%s has no effect on --node, which uses only what the node itself has", flag)
		}
	}
	return nil
}

// nodeOptions returns all that the flags say but the images.
func (f *checkFlags) nodeOptions() (preflight.NodeOptions, error) {
	options := preflight.NodeOptions{Root: f.root, Gaps: f.gapPolicy()}
	if len(f.inputs.Runtimes) > 1 {
		return options, usagef("a node has one --runtime")
	}
	if len(f.inputs.Runtimes) == 1 {
		options.Runtime = f.inputs.Runtimes[0]
	}
	var err error
	if f.serviceRange != "" {
		options.ServiceRange, err = netip.ParsePrefix(f.serviceRange)
		if err != nil {
			return options, usagef("--service-cidr %q is not a range such as 10.96.0.0/12", f.serviceRange)
		}
	}
	options.Mapping, err = f.names.optional()
	if err != nil {
		return options, err
	}
	options.Bundles, err = f.bundles.records()
	return options, err
}

// scanForNode reads the inputs, if there are any.
func (f *checkFlags) scanForNode(ctx context.Context, t *terminal, args []string) (*manifests.Result, error) {
	f.inputs.Runtimes = nil // here --runtime describes the node, and is no input
	if !f.asksForScan(args) {
		return &manifests.Result{}, nil
	}
	client, err := f.registry.client(t)
	if err != nil {
		return nil, err
	}
	// With no mapping, the names stay as they are written, which is how the node will see them.
	return f.inputs.scan(ctx, t, args, nil, client, nil)
}
