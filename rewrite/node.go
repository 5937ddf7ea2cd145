package rewrite

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/rewrite/internal/nodeconf"
)

// NodeOptions say how a node is to reach the site's registry.
type NodeOptions struct {
	// Runtime is crio, containerd, k3s or rke2, with "@VERSION" if that is known; or "" to detect it.
	Runtime string
	// Root is the folder that stands for the node's "/". Without one, the files are those of an empty node.
	Root    string
	Windows bool

	Mapping *ref.Mapping
	Bundles record.Set
	// PauseImage chooses among the bundled images; the zero Ref leaves the choice to the bundles' record.
	PauseImage ref.Ref

	CAFiles             []string
	PlainHTTP, Insecure bool
	// PullAuthFile is a Docker-style auth file with the login that the node is to keep.
	PullAuthFile string
}

// NodeConfig is what a node needs.
type NodeConfig struct {
	// Runtime is that of the options, but rke2 where they say k3s and the node has RKE2.
	Runtime string
	// Changes has every file that the configuration is made of, also those that are right already.
	Changes []Change
	// Pause is the pause image as the node will name it, or zero if the setting is left alone.
	Pause ref.Ref
	// Action is what the runtime needs once the changes are written: "none", "reload" or "restart".
	Action   string
	Warnings []string
}

// ConfigureNode works out the files that make a node pull the bundles' images from the site's registry,
// under their upstream names too. It writes nothing.
func ConfigureNode(ctx context.Context, options NodeOptions) (*NodeConfig, error) {
	node, err := options.node()
	if err != nil {
		return nil, err
	}
	runtime, err := node.Identify(ctx, options.Runtime)
	if err != nil {
		return nil, err
	}
	site, err := options.site()
	if err != nil {
		return nil, err
	}
	plan, err := nodeconf.New(runtime, node, site)
	if err != nil {
		return nil, err
	}

	config := &NodeConfig{Runtime: runtime, Pause: plan.Pause, Warnings: plan.Warnings}
	action := nodeconf.None
	for _, file := range plan.Files {
		change, err := nodeChange(node, file)
		if err != nil {
			return nil, err
		}
		if change.Changed() {
			action = max(action, file.Action)
		}
		config.Changes = append(config.Changes, change)
	}
	if err := options.checkKeepsInputs(config.Changes); err != nil {
		return nil, err
	}
	config.Action = action.String()
	return config, nil
}

func (o NodeOptions) node() (runtimes.Node, error) {
	if o.Root == "" {
		return runtimes.Node{Root: "/", Windows: o.Windows}, nil
	}
	if info, err := os.Stat(o.Root); err == nil && !info.IsDir() {
		return runtimes.Node{}, hint.Errorf("--root %s is not a folder", o.Root).WithFix("it stands for the node's /")
	}
	node := runtimes.NewNode(o.Root)
	node.Windows = o.Windows
	return node, nil
}

func (o NodeOptions) site() (nodeconf.Site, error) {
	ca, err := readCertificates(o.CAFiles)
	if err != nil {
		return nodeconf.Site{}, err
	}
	login, err := readLogin(o.PullAuthFile, o.Mapping.Registry())
	if err != nil {
		return nodeconf.Site{}, err
	}
	return nodeconf.Site{
		Mapping:    o.Mapping,
		Bundles:    o.Bundles,
		CA:         ca,
		PlainHTTP:  o.PlainHTTP,
		Insecure:   o.Insecure,
		Login:      login,
		PauseImage: o.PauseImage,
	}, nil
}

// nodeChange returns the change that gives the node a planned file, in the encoding that the file has now.
func nodeChange(node runtimes.Node, file nodeconf.File) (Change, error) {
	if node.Files == nil { // an empty node
		return Change{Path: file.Path, New: []byte(file.Text), Secret: file.Secret}, nil
	}
	path, err := node.Resolve(file.Path)
	if err != nil {
		return Change{}, err
	}
	change, err := Replace(path, nil)
	if err != nil {
		return Change{}, err
	}
	_, encoding, _ := text.Decode(change.Old)
	change.New = encoding.Encode(file.Text)
	change.Secret = file.Secret || countLogins(change.New) > countLogins(change.Old)
	return change, nil
}

// countLogins also counts those that a plan only moves from one file to another, such as in a mirror's URL.
func countLogins(content []byte) int {
	return strings.Count(redact.Text(readable(content)), redact.Hidden)
}

// checkKeepsInputs refuses a change to one of the files that the options name.
func (o NodeOptions) checkKeepsInputs(changes []Change) error {
	var read safefile.Set[string]
	for _, path := range append([]string{o.PullAuthFile}, o.CAFiles...) {
		read.Add(path, path)
	}
	var errs []error
	for _, change := range changes {
		if o.Root != "" && change.changesContent() {
			errs = append(errs, checkNotRead(change, &read, "keep that file in another place, and name it there"))
		}
	}
	return errors.Join(errs...)
}
