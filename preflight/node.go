package preflight

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"os"
	goruntime "runtime"
	"slices"
	"strings"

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
	// Mapping and Bundles are optional. With them, the node must be able to reach the site's registry.
	Mapping *ref.Mapping
	Bundles record.Set
}

// nodeCheck is one examination of a node.
type nodeCheck struct {
	NodeOptions
	Report
	node    runtimes.Node
	runtime string
	// sources returns where the runtime asks for an image; pause is set for the sandbox's own pull.
	sources func(image ref.Ref, pause bool) []runtimes.Source
	// qualify returns the image that the runtime takes a name to mean.
	qualify func(name string) (ref.Ref, error)
	// answers tries a nameserver. It is nil for a copy of a node's files.
	answers func(ctx context.Context, address string) bool
}

// CheckNode examines a node before the installer runs on it: whether its runtime can get the pause image
// by its own rules, CA and login, and whether its files and network hold any of the known traps.
// It contacts only the registries that the node's rules lead to, and the node's nameservers.
func CheckNode(ctx context.Context, options NodeOptions) (Report, error) {
	c := &nodeCheck{NodeOptions: options, Report: Report{Problems: []Problem{}}, node: runtimes.NewNode(cmp.Or(options.Root, "/")), qualify: ref.Parse}
	if info, err := os.Stat(c.node.Root); err != nil || !info.IsDir() {
		return c.Report, fmt.Errorf("%s is not a folder\n  hint: --root stands for the node's /", c.node.Root)
	}
	c.node.Windows = c.node.Live() && goruntime.GOOS == "windows" || c.node.Has("C:/Program Files/containerd")
	if c.node.Live() {
		c.answers = answers
	}
	var err error
	if c.runtime, err = c.node.Identify(ctx, c.Runtime); err != nil {
		return c.Report, err
	}
	if pause, err := c.load(); err != nil {
		message, fix, _ := strings.Cut(hint.Text(err), "\n  hint: ")
		c.add(Problem{Code: RuntimeConfig, Message: message, Fix: cmp.Or(fix, "run the check as root, and see that the file can be read")})
	} else {
		c.checkPause(ctx, pause)
		c.checkSite(ctx)
		c.checkImages(ctx)
	}
	c.checkStaticPods()
	if !c.node.Windows {
		c.checkRoute()
		c.checkNameservers(ctx)
	}
	return c.Report, ctx.Err()
}

// pauseChoice is what the runtime's files say of the pause image: a setting, or the defaults that may apply.
type pauseChoice struct {
	setting  *runtimes.Setting
	defaults []runtimes.Default
}

// load reads the runtime's files, reports their traps, and sets c.sources.
func (c *nodeCheck) load() (pauseChoice, error) {
	var pause pauseChoice
	var newer bool
	if pause.defaults, newer = runtimes.DefaultPause(c.runtime, c.node.Release); newer {
		c.notef("%s %s is newer than this airgap knows, so its default pause image may be another", c.runtime, c.node.Release)
	}
	switch c.runtime {
	case runtimes.CRIO:
		return pause, c.loadCRIO(&pause)
	case runtimes.Containerd:
		config, err := c.node.Containerd()
		if err != nil {
			return pause, err
		}
		c.addWarnings(config.Warnings)
		if pause.setting = config.Pause; c.node.Release == nil {
			pause.defaults = runtimes.ContainerdDefaults(config.Version)
		}
		c.sources = func(image ref.Ref, _ bool) []runtimes.Source {
			sources, warnings := c.node.ContainerdSources(config, image)
			c.addWarnings(warnings)
			return sources
		}
		return pause, nil
	}
	config, err := c.node.Rancher(c.runtime)
	if err != nil {
		return pause, err
	}
	pause.setting = config.Pause
	c.sources = func(image ref.Ref, _ bool) []runtimes.Source { return c.node.RancherSources(config, image) }
	return pause, nil
}

func (c *nodeCheck) loadCRIO(pause *pauseChoice) error {
	config, err := c.node.CRIO()
	if err != nil {
		return err
	}
	rules, err := c.node.Registries(nil)
	if err != nil {
		return err
	}
	c.addWarnings(slices.Concat(config.Warnings, rules.Warnings))
	if c.node.Live() && !c.node.Has("/etc/containers/policy.json") && !c.node.Has("/etc/crio/policy.json") && config.CRIOSetting("signature_policy") == nil {
		c.add(Problem{Code: RuntimeConfig, Message: "there is no /etc/containers/policy.json, and CRI-O pulls nothing without one",
			Fix: `install the containers-common package, or write {"default": [{"type": "insecureAcceptAnything"}]} there`})
	}
	pause.setting = cmp.Or(c.node.CRIOPauseOption(), config.Pause)
	c.qualify = func(name string) (ref.Ref, error) { return c.node.Qualify(rules, name) }
	login := func(key, repository string) runtimes.Login {
		var found runtimes.Login
		if setting := config.CRIOSetting(key); setting != nil && setting.Value != "" {
			s, _, _ := c.node.Read(setting.Value)
			found, _ = runtimes.FindLogin(s, repository)
		}
		return found
	}
	c.sources = func(image ref.Ref, pause bool) []runtimes.Source {
		sources := c.node.CRIOSources(rules, image)
		for i := range sources {
			source, key := &sources[i], "global_auth_file"
			if own := config.CRIOSetting("pause_image_auth_file"); pause && own != nil && own.Value != "" {
				key = "pause_image_auth_file"
			}
			source.Login = login(key, source.Host+"/"+source.Repository())
			source.Insecure = source.Insecure || config.AllowsInsecure(source.Host)
			source.EitherScheme = source.Insecure
		}
		return sources
	}
	return nil
}

func (c *nodeCheck) addWarnings(warnings []runtimes.Warning) {
	for _, w := range warnings {
		problem := Problem{Code: RuntimeConfig, Message: w.Message, Fix: w.Hint, Origins: []record.Origin{{File: w.File, Line: w.Line, Rule: string(w.Kind)}}}
		switch w.Kind {
		case runtimes.Unread:
			c.notef("%s: %s", w.Place(), w.Message)
			continue
		case runtimes.Backup:
			problem.Code, problem.Message = BackupFile, w.File+": "+w.Message
		}
		c.add(problem)
	}
}

// add records a problem, unless it has been seen.
func (r *Report) add(p Problem) {
	if !slices.ContainsFunc(r.Problems, func(q Problem) bool {
		return q.Code == p.Code && q.Image == p.Image && q.Message == p.Message && slices.Equal(q.Origins, p.Origins)
	}) {
		r.Problems = append(r.Problems, p)
	}
}

func (r *Report) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}
