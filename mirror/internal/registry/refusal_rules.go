package registry

import (
	"net/http"
	"regexp"
	"strings"
)

// refusalRule knows a refusal that a setting of the registry causes, and that no other login would mend. The API has
// no codes for these, so a rule goes by the status, or by the words of Harbor, Quay, Gitea and ECR.
type refusalRule struct {
	onWrite     bool
	status      int            // 0 for any
	words       *regexp.Regexp // nil for any
	contentType string         // how that of the request begins

	kind error
	fix  string
}

var refusalRules = []refusalRule{
	{
		onWrite: true,
		words:   regexp.MustCompile(`(?i)quota|exceed the configured upper limit`),
		kind:    ErrQuota,
		fix:     "raise the storage quota of that project or namespace in the registry, or delete images from it",
	},
	{
		onWrite: true,
		words:   regexp.MustCompile(`(?i)immutable`),
		fix:     "the tag cannot move: lift the registry's rule on immutable tags, or load under another prefix",
	},
	{
		onWrite:     true,
		status:      http.StatusUnsupportedMediaType,
		contentType: "application/vnd.docker.",
		fix:         `let the registry take Docker's manifests; in zot, that is "http": {"compat": ["docker2s2"]}`,
	},
	{
		status: http.StatusPreconditionFailed,
		kind:   ErrBlocked,
		fix: "the registry has it, and a policy forbids the pull: sign or scan it there, or relax the policy " +
			"(in Harbor, the project's deployment security)",
	},
}

// explainByRule gives a failure the kind and the fix of the first rule that fits, and reports whether one has.
func explainByRule(r *request, failure *Error) bool {
	mayPass := failure.Status == http.StatusTooManyRequests || isOutage(failure.Status)
	if r.scopes == nil || mayPass {
		return false
	}
	for _, rule := range refusalRules {
		if rule.fits(r, failure) {
			failure.Kind = rule.kind
			failure.Fix = rule.fix
			return true
		}
	}
	return false
}

func (rule refusalRule) fits(r *request, failure *Error) bool {
	writes := r.method != http.MethodGet && r.method != http.MethodHead
	isSameRequest := rule.onWrite == writes && strings.HasPrefix(r.header.Get("Content-Type"), rule.contentType)
	if !isSameRequest || rule.status != 0 && rule.status != failure.Status {
		return false
	}
	// A message may quote these names, which can hold any word.
	project, _, _ := strings.Cut(r.repository, "/")
	said := strings.NewReplacer(r.host.name, "", r.repository, "", " "+project+" ", " ").Replace(failure.Message)
	return rule.words == nil || rule.words.MatchString(said)
}
