package rewrite

import (
	"context"
	"fmt"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/rewrite/internal/nodeconf"
)

// NodeOutput says what becomes of a node's files. With neither field set they are written, if there is a Root.
type NodeOutput struct {
	// Diff writes nothing, and reports diffs even for an empty node.
	Diff bool
	// DryRun writes nothing.
	DryRun bool
}

// NodeReport says what ApplyNode has done, or would do. It holds no login.
type NodeReport struct {
	Changed bool   `json:"changed"`
	Runtime string `json:"runtime,omitempty"`
	// Action is what the runtime needs: "none", "reload" or "restart".
	Action   string     `json:"action"`
	Pause    ref.Ref    `json:"pause,omitzero"`
	Files    []NodeFile `json:"files"`
	Warnings []string   `json:"-"`
}

// NodeFile is a file of a node's configuration. That of an empty node has Content, unless a diff was asked for.
type NodeFile struct {
	Path    string `json:"path"`
	Changed bool   `json:"changed"`
	Diff    string `json:"diff,omitempty"`
	Content string `json:"content,omitempty"`
}

// NewNodeReport returns the report of a run that has done nothing.
func NewNodeReport() *NodeReport {
	return &NodeReport{Action: nodeconf.None.String(), Files: []NodeFile{}}
}

// ApplyNode is ConfigureNode, followed by writing the files. With an error, the report has only the warnings.
func ApplyNode(ctx context.Context, options NodeOptions, output NodeOutput) (*NodeReport, error) {
	config, err := ConfigureNode(ctx, options)
	if err != nil {
		return NewNodeReport(), err
	}
	hasRoot := options.Root != ""
	// This comes first, since a change of a secret's mode no longer shows once it is made.
	report := reportOnNode(config, hasRoot, output)

	onlyShows := output.Diff || output.DryRun
	if !hasRoot || onlyShows {
		return report, nil
	}
	if err := Write(config.Changes); err != nil {
		failed := NewNodeReport()
		failed.Warnings = config.Warnings
		return failed, err
	}
	return report, nil
}

func reportOnNode(config *NodeConfig, hasRoot bool, output NodeOutput) *NodeReport {
	report := &NodeReport{
		Runtime:  config.Runtime,
		Action:   config.Action,
		Pause:    config.Pause,
		Files:    []NodeFile{},
		Warnings: config.Warnings,
	}
	for _, change := range config.Changes {
		file := NodeFile{Path: change.Path, Changed: hasRoot && change.Changed()}
		if hasRoot || output.Diff {
			file.Diff = change.Redacted().Diff()
		} else {
			file.Content = string(change.Redacted().New)
		}
		report.Files = append(report.Files, file)
		report.Changed = report.Changed || file.Changed
	}
	return report
}

// NextStep says in a sentence what makes the changes take effect.
func (r *NodeReport) NextStep() string {
	switch {
	case !r.Changed:
		return "no change: the node has these rules already"
	case r.Action == nodeconf.None.String():
		return r.Runtime + " reads these files at its next pull"
	default:
		return fmt.Sprintf("%s needs a %s: systemctl %s %s", r.Runtime, r.Action, r.Action, serviceOf(r.Runtime))
	}
}

func serviceOf(runtime string) string {
	switch runtime {
	case runtimes.K3s:
		return "k3s (k3s-agent on a worker)"
	case runtimes.RKE2:
		return "rke2-server (rke2-agent on a worker)"
	default:
		return runtime
	}
}
