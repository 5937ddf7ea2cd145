package preflight

// This file puts the failure of a node's pull into words.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/preflight/internal/probe"
)

func (p nodePull) unreachableCode() Code {
	if p.pause {
		return PauseUnreachable
	}
	return ImageUnreachable
}

// noSourceProblem is for an image that the node's rules lead to nowhere in the site.
func (c *nodeChecker) noSourceProblem(p nodePull) Problem {
	message := "the node would go to the internet for this image"
	if len(p.sources) == 0 {
		message = "the node's rules block this image, and give it no mirror"
	}
	if p.pause {
		message += ", and without it no pod starts. " + runtimeChooses +
			". A copy that is already on the node does not count, since garbage collection may remove it"
	}
	return Problem{
		Code:    p.unreachableCode(),
		Image:   p.image,
		Message: message,
		Fix:     "run '" + c.configCommand() + "', then reload or restart the runtime",
		Origins: p.origins,
	}
}

// sourceProblems is for a source that failed. A name that does not resolve is a problem of the network, so
// the image gets one of its own.
func (c *nodeChecker) sourceProblems(p nodePull, source runtimes.Source, result probe.Result) []Problem {
	problems := []Problem{c.probeProblem(p, source, result)}
	if result.Outcome != probe.NoSuchHost {
		return problems
	}
	return append(problems, Problem{
		Code:    p.unreachableCode(),
		Image:   p.image,
		Message: fmt.Sprintf("the node would pull this image from %s, a name that it cannot resolve", source.Host),
		Fix: fmt.Sprintf("if that is the site's registry, mend the %s problem; if it is outside, run '%s'",
			ClusterNetwork, c.configCommand()),
		Origins: p.origins,
	})
}

func (c *nodeChecker) probeProblem(p nodePull, source runtimes.Source, result probe.Result) Problem {
	if result.Outcome == probe.NoSuchHost {
		return Problem{
			Code:    ClusterNetwork,
			Message: fmt.Sprintf("the registry's name, %s, does not resolve on this node", withoutPort(source.Host)),
			Fix:     "add it to the site's DNS, or to /etc/hosts on every node",
		}
	}
	found := c.diagnoseProbe(p, source, result.Outcome)
	message := found.message + " (" + result.Detail + ")"
	if p.pause {
		message += ". This is the pause image, without which no pod starts"
	}
	return Problem{
		Code:    found.code,
		Image:   p.image,
		Message: message,
		Fix:     found.fix,
		Origins: withMirrorRule(p.origins, source.File),
	}
}

// withMirrorRule adds the file whose rule led to a source, if there is one and it is not among the origins.
func withMirrorRule(origins []record.Origin, file string) []record.Origin {
	if file == "" {
		return origins
	}
	for _, origin := range origins {
		if origin.File == file {
			return origins
		}
	}
	return append(slices.Clone(origins), record.Origin{File: file, Rule: "mirror"})
}

func (c *nodeChecker) diagnoseProbe(p nodePull, source runtimes.Source, outcome probe.Outcome) diagnosis {
	switch outcome {
	case probe.Missing:
		return c.diagnoseMissing(source)
	case probe.Refused:
		return c.diagnoseRefusal(p, source)
	case probe.Untrusted:
		return diagnosis{
			code:    UntrustedCertificate,
			message: "the node does not trust " + source.Host,
			fix:     c.runConfigWith("--ca-file CA.crt") + ", and see that the certificate has that name",
		}
	case probe.OutOfDate:
		return diagnosis{
			code:    UntrustedCertificate,
			message: "the clock is outside the dates of " + source.Host + "'s certificate",
			fix:     "set the node's clock, or renew the certificate",
		}
	case probe.PlainHTTP:
		return diagnosis{
			code:    PlainHTTP,
			message: source.Host + " speaks plain HTTP, and the node expects TLS",
			fix:     c.runConfigWith("--plain-http"),
		}
	case probe.NotARegistry:
		return diagnosis{
			code:    NotARegistry,
			message: source.Host + " answers with a page of its own, and not as a registry",
			fix:     "correct the mirror's address and port, or let the proxy there pass /v2/ to the registry",
		}
	case probe.BadFile:
		return diagnosis{
			code:    RuntimeConfig,
			message: "the node's settings for " + source.Host + " cannot be used",
			fix:     "restore the file, or " + c.runConfigWith("--ca-file CA.crt"),
		}
	}
	return diagnosis{
		code:    p.unreachableCode(),
		message: "the node cannot reach " + source.Host,
		fix:     "see that the registry runs, and that the node has a route to it and no firewall is in the way",
	}
}

func (c *nodeChecker) diagnoseMissing(source runtimes.Source) diagnosis {
	fix := "bundle it and load it, with the --registry and --layout that 'airgap config' was given"
	if !strings.HasPrefix(source.Path, "/v2/") {
		fix = "a mirror below a path needs /v2/PATH in its URL and override_path = true; " +
			"'" + c.configCommand() + "' writes that"
	}
	return diagnosis{code: ImageMissing, message: source.Host + " lacks the image", fix: fix}
}

func (c *nodeChecker) diagnoseRefusal(p nodePull, source runtimes.Source) diagnosis {
	message := source.Host + " refuses the runtime's login"
	if !hasLogin(source) {
		message = source.Host + " wants a login, and the runtime has none"
	}
	fix := c.runConfigWith("--pull-authfile FILE")
	if p.pause {
		fix += "; the kubelet's credentials do not cover the pause image"
	}
	return diagnosis{code: Unauthorized, message: message, fix: fix}
}

func (c *nodeChecker) runConfigWith(flag string) string {
	return fmt.Sprintf("run '%s %s'", c.configCommand(), flag)
}
