package preflight

// This file reads each runtime's files into one form, and reports the traps in them.

import (
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// pullRules are how a runtime pulls, by its files.
type pullRules struct {
	// pause is the setting that names the pause image. If it is nil, one of defaultPauses applies.
	pause         *runtimes.Setting
	defaultPauses []runtimes.Default
	// otherPause is a setting that beats pause in some of the releases that the node may have, or nil.
	otherPause *runtimes.Setting
	// preloaded is set if the node imports archives, which may hold its default pause image.
	preloaded bool
	// qualify returns the image that the runtime takes a pod's name to mean, and qualifyPause the sandbox's.
	qualify      func(name string) (ref.Ref, error)
	qualifyPause func(name string) (ref.Ref, error)
	// sources returns where the runtime asks for a pod's image, and pauseSources for the sandbox's own.
	sources      func(image ref.Ref) []runtimes.Source
	pauseSources func(image ref.Ref) []runtimes.Source
	// mirrored are the registries whose mirrors are tried even if no image leads there.
	mirrored []string
	// policy is nil if the runtime has none, or the node's files lack it.
	policy *signaturePolicy
	stores *runtimes.SignatureStores
	// needsDefaultRoute is set for a distribution that takes its address from that route.
	needsDefaultRoute bool
}

func (c *nodeChecker) readRules() (pullRules, error) {
	defaults, isNewer := runtimes.DefaultPause(c.runtimeName, c.node.Release)
	if isNewer {
		c.report.notef("%s %s is newer than this airgap knows, so its default pause image may be another",
			c.runtimeName, c.node.Release)
	}
	switch c.runtimeName {
	case runtimes.CRIO:
		return c.readCRIO(defaults)
	case runtimes.Containerd:
		return c.readContainerd(defaults)
	default:
		return c.readRancher()
	}
}

func (c *nodeChecker) readContainerd(defaults []runtimes.Default) (pullRules, error) {
	config, err := c.node.Containerd()
	if err != nil {
		return pullRules{}, err
	}
	c.addWarnings(config.Warnings)
	c.addWarnings(c.node.HostsWarnings(config))
	if c.node.Release == nil {
		defaults = runtimes.ContainerdDefaults(config.Version)
	}
	sources := func(image ref.Ref) []runtimes.Source {
		// A host's own file is read only when an image leads to it.
		found, warnings := c.node.ContainerdSources(config, image)
		c.addWarnings(warnings)
		return found
	}
	return pullRules{
		pause:         config.Pause,
		defaultPauses: defaults,
		otherPause:    config.OtherPause,
		qualify:       ref.Parse,
		qualifyPause:  ref.Parse,
		sources:       sources,
		pauseSources:  sources,
	}, nil
}

func (c *nodeChecker) addWarnings(warnings []runtimes.Warning) {
	for _, warning := range warnings {
		if warning.Kind == runtimes.Unread {
			c.report.notef("%s: %s", warning.Place(), warning.Message)
			continue
		}
		problem := Problem{
			Code:    RuntimeConfig,
			Message: warning.Message,
			Fix:     warning.Hint,
			Origins: []record.Origin{{File: warning.File, Line: warning.Line, Rule: string(warning.Kind)}},
		}
		if warning.Kind == runtimes.Backup {
			problem.Code = BackupFile
			problem.Message = warning.File + ": " + warning.Message
		}
		c.report.add(problem)
	}
}
