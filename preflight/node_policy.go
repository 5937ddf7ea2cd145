package preflight

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// signaturePolicy is a policy and its file.
type signaturePolicy struct {
	*runtimes.Policy
	origin record.Origin
}

// readPolicy returns nil, and reports why, if CRI-O cannot use the file. A copy of a node may simply lack it.
func (c *nodeChecker) readPolicy(name string) *signaturePolicy {
	origin := record.Origin{File: c.node.Path(name), Rule: "policy"}
	content, exists, err := c.node.Read(name)
	if err == nil && !exists {
		c.reportNoPolicy(name)
		return nil
	}
	var policy *runtimes.Policy
	if err == nil {
		policy, err = runtimes.ParsePolicy(content)
	}
	if err != nil {
		c.report.add(Problem{
			Code:    RuntimeConfig,
			Message: fmt.Sprintf("CRI-O pulls nothing, since it cannot use %s: %s", name, err),
			Fix:     "correct it; containers-policy.json(5) has the format",
			Origins: []record.Origin{origin},
		})
		return nil
	}
	return &signaturePolicy{Policy: policy, origin: origin}
}

func (c *nodeChecker) reportNoPolicy(name string) {
	if c.node.Live() {
		c.report.add(Problem{
			Code:    RuntimeConfig,
			Message: "there is no " + name + ", and CRI-O pulls nothing without one",
			Fix: "install the containers-common package, " +
				`or write {"default": [{"type": "insecureAcceptAnything"}]} there`,
		})
	} else if name != runtimes.SystemPolicy {
		c.report.notef("the signature policy %s is not among these files, and is not checked", name)
	}
}

// policyProblem returns nil unless the node's policy rejects an image, whatever its signatures.
func (c *nodeChecker) policyProblem(image ref.Ref, origins []record.Origin) *Problem {
	policy := c.rules.policy
	if policy == nil {
		return nil
	}
	verdict, scope := policy.Judge(image)
	scope = cmp.Or(scope, "any other registry")
	if verdict == runtimes.NeedsSignature {
		c.report.notef("%s demands a signature of the images of %s; check does not verify it, "+
			"and one that was made for an upstream name fails for a rewritten one", policy.origin.File, scope)
	}
	if verdict != runtimes.Rejected {
		return nil
	}
	return &Problem{
		Code:    SignaturePolicy,
		Image:   image,
		Message: "the node's signature policy rejects the images of " + scope,
		Fix: fmt.Sprintf("allow %s under transports.docker in %s; the name in the pod counts, and not the mirror's",
			image.Repository(), policy.origin.File),
		Origins: append(slices.Clone(origins), policy.origin),
	}
}

// lostSignatures finds an image that needs its signature, which CRI-O would look for in the image's own registry
// and does not in the one that has served it.
func (c *nodeChecker) lostSignatures(p nodePull, source runtimes.Source) []Problem {
	if c.rules.policy == nil {
		return nil
	}
	stores := c.rules.stores
	served := p.image
	served.Host = source.Host
	served.Path = source.Repository()
	verdict, _ := c.rules.policy.Judge(p.image)
	looksForAny := stores.UsesAttachments(served) || stores.Lookaside(served) != ""
	if verdict != runtimes.NeedsSignature || looksForAny || !stores.UsesAttachments(p.image) {
		return nil
	}
	return []Problem{{
		Code:    SignaturePolicy,
		Image:   p.image,
		Message: "the node demands a signature, and looks for none in " + source.Host + ", which has the image",
		Fix: fmt.Sprintf("set %s for %s in %s, as 'airgap config crio' does",
			runtimes.UseAttachments, source.Host, stores.Folder),
		Origins: append(slices.Clone(p.origins), c.rules.policy.origin),
	}}
}
