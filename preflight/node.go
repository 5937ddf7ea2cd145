package preflight

import (
	"cmp"
	"context"
	"net/netip"
	"os"
	"runtime"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// NodeOptions say what CheckNode examines. The zero value is this host, with the runtime that it has.
type NodeOptions struct {
	// Root is the folder that stands for the node's "/". For any other than this host's own, routes and
	// nameservers are judged only by the files that are there.
	Root string
	// Runtime is crio, containerd, k3s or rke2, with "@VERSION" if the node cannot be asked.
	Runtime string
	// ServiceRange is the cluster's, where the node's files do not tell it and it is not the usual one.
	ServiceRange netip.Prefix
	// Images are further images that the node must be able to pull, named as its pods will name them.
	Images []record.Need
	// InputGaps are those of the scan that found the images.
	InputGaps record.Gaps
	Gaps      GapPolicy
	// Mapping and Bundles are optional. With them, the node must be able to reach the site's registry.
	Mapping *ref.Mapping
	Bundles record.Set
}

// nodeChecker is one examination of a node.
type nodeChecker struct {
	NodeOptions
	report      Report
	node        runtimes.Node
	runtimeName string
	rules       pullRules // set once the runtime's files have been read
	// nameserverAnswers tries a nameserver. It is nil for a copy of a node's files.
	nameserverAnswers func(ctx context.Context, address string) bool
}

// CheckNode examines a node before the installer runs on it: whether its runtime can get the pause image
// by its own rules, CA and login, and whether its files and network hold any of the known traps.
// It contacts only the registries that the node's rules lead to, their token services, and the node's nameservers.
func CheckNode(ctx context.Context, options NodeOptions) (Report, error) {
	node, err := openNode(cmp.Or(options.Root, "/"))
	if err != nil {
		return newReport(), err
	}
	runtimeName, err := node.Identify(ctx, options.Runtime)
	if err != nil {
		return newReport(), err
	}
	c := &nodeChecker{NodeOptions: options, report: newReport(), node: node, runtimeName: runtimeName}
	if node.Live() {
		c.nameserverAnswers = nameserverAnswers
	}
	c.checkPulls(ctx)
	c.checkStaticPods()
	if !node.Windows {
		c.checkRoute()
		c.checkNameservers(ctx)
	}
	c.report.addGaps(options.InputGaps, options.Bundles, options.Gaps)
	return c.report.withoutSecrets(), ctx.Err()
}

func openNode(root string) (runtimes.Node, error) {
	node := runtimes.NewNode(root)
	if info, err := os.Stat(node.Root); err != nil || !info.IsDir() {
		return node, hint.Errorf("%s is not a folder", node.Root).WithFix("--root stands for the node's /")
	}
	isThisWindowsHost := node.Live() && runtime.GOOS == "windows"
	node.Windows = isThisWindowsHost || node.Has("C:/Program Files/containerd")
	return node, nil
}

// checkPulls reads the runtime's files, and asks for images as they say.
func (c *nodeChecker) checkPulls(ctx context.Context) {
	rules, err := c.readRules()
	if err != nil {
		fix := cmp.Or(hint.Fix(err), "run the check as root, and see that the file can be read")
		c.report.add(Problem{Code: RuntimeConfig, Message: messageOf(err), Fix: fix})
		return
	}
	c.rules = rules
	c.checkPause(ctx)
	c.noteHostsWithoutMirror()
	c.checkSiteRegistry(ctx)
	c.checkImages(ctx)
	c.checkMirrors(ctx)
}

// configCommand returns the command that sets this node up, with as much filled in as is known.
func (c *nodeChecker) configCommand() string {
	registry := "R"
	if c.Mapping != nil {
		registry = c.Mapping.Registry()
	}
	return "airgap config " + c.runtimeName + " --registry " + registry + " --bundle FILE --root /"
}
