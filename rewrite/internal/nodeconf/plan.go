// Package nodeconf works out the files that make a node pull from the site's registry.
package nodeconf

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// heading starts a file that airgap has made, and tells it from one of the operator's.
const heading = "# Written by airgap config.\n"

// Site is the registry, and what it holds.
type Site struct {
	Mapping             *ref.Mapping
	Bundles             record.Set
	CA                  string // PEM
	PlainHTTP, Insecure bool
	Login               runtimes.Login
	// PauseImage is the user's choice among the bundled images, or zero.
	PauseImage ref.Ref
}

// Action is what a runtime needs before it sees a file. Each includes those before it.
type Action int

// The actions.
const (
	None Action = iota
	Reload
	Restart
)

func (a Action) String() string {
	return [...]string{None: "none", Reload: "reload", Restart: "restart"}[a]
}

// File is the text that a file should have.
type File struct {
	Path   string // on this machine
	Text   string
	Secret bool
	Action Action
}

// Plan is the files of a configured node.
type Plan struct {
	Files    []File
	Pause    ref.Ref // as the node will name it; zero if it is left alone
	Warnings []string
}

// New plans the files of a runtime. A node with no Files is an empty one.
func New(runtime string, node runtimes.Node, site Site) (*Plan, error) {
	if err := site.Mapping.Check(site.Bundles.Refs()); err != nil {
		return nil, err
	}
	files := &overlay{disk: node.Files}
	node.Files = files
	p := &planner{Site: site, registryHost: site.Mapping.Host(), node: node, files: files}
	if p.usesHTTP() && !site.PlainHTTP {
		p.warn(hint.Format(
			p.registryHost+" is on loopback, so it is taken to have no TLS",
			"say which with --plain-http or --ca-file"))
	}
	if err := p.configure(runtime); err != nil {
		return nil, err
	}
	return &Plan{Files: files.planned, Pause: p.pause, Warnings: p.warnings}, nil
}

// planner makes a Plan.
type planner struct {
	Site
	registryHost string // with its port

	// node reads through files, so that each step sees the work of those before it.
	node  runtimes.Node
	files *overlay

	pause    ref.Ref
	warnings []string
}

func (p *planner) configure(runtime string) error {
	switch runtime {
	case runtimes.CRIO:
		return p.configureCRIO()
	case runtimes.Containerd:
		return p.configureContainerd()
	default:
		return p.configureRancher(runtime)
	}
}

// usesHTTP reports whether the registry has no TLS. As for airgap itself, that needs no flag on loopback.
func (p *planner) usesHTTP() bool {
	if p.PlainHTTP {
		return true
	}
	return runtimes.Loopback(p.registryHost) && !p.hasTLSOptions()
}

func (p *planner) hasTLSOptions() bool { return p.CA != "" || p.Insecure }

func (p *planner) registryURL() string {
	if p.usesHTTP() {
		return "http://" + p.registryHost
	}
	return "https://" + p.registryHost
}

// write plans a file that holds no secret, named as the node names it.
func (p *planner) write(name, content string, action Action) {
	p.files.put(File{Path: p.node.Path(name), Text: content, Action: action})
}

// writeCA plans the CA's file in a folder, and returns its name. It leaves a ca.crt that holds another CA.
func (p *planner) writeCA(folder string) (string, error) {
	name := folder + "/ca.crt"
	old, exists, err := p.node.Read(name)
	if err != nil {
		return "", err
	}
	if exists && old != p.CA {
		name = folder + "/airgap-ca.crt"
	}
	p.write(name, p.CA, None)
	return name, nil
}

// warn adds a warning, unless the plan has it already.
func (p *planner) warn(message string) {
	if !slices.Contains(p.warnings, message) {
		p.warnings = append(p.warnings, message)
	}
}

func (p *planner) warnf(format string, args ...any) { p.warn(fmt.Sprintf(format, args...)) }

func (p *planner) passOn(warnings []runtimes.Warning) {
	for _, warning := range warnings {
		p.warn(warning.String())
	}
}

// warnOfNewTarget says that a rule of an earlier run now leads elsewhere.
func (p *planner) warnOfNewTarget(source, oldTarget, newTarget string) {
	p.warn(hint.Format(
		fmt.Sprintf("%s went to %s, and now goes to %s", source, oldTarget, newTarget),
		"load the earlier bundles there too"))
}
