// Package internet reports what an install fetches besides its images: what its containers download or install as they
// run, and what well-known software is told to fetch.
package internet

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hosts"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Format reads no file itself. It looks at the objects and pods that the scan has found in the end.
func Format(siteDomains []string) source.Format {
	return source.Format{Requests: []source.Request{request{siteDomains}}}
}

type request struct{ siteDomains []string }

func (request) Key() string { return "internet" }

func (request) Stage() source.Stage { return source.Review }

func (r request) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	if env.Rereading {
		return nil
	}
	v := &reviewer{env: env, out: out, siteDomains: r.siteDomains, isRelevant: map[*source.File]bool{}}
	for _, object := range env.SoFar.Objects {
		v.reviewObject(object)
	}
	var documents yamldoc.Refolder
	defer documents.End()
	for _, pod := range env.SoFar.Pods {
		documents.MoveTo(pod.Spec)
		v.reviewPod(pod)
	}
	return nil
}

type reviewer struct {
	env         *source.Env
	out         *source.Found
	siteDomains []string
	// isRelevant tells the files whose pods are worth a look. A look parses their documents again.
	isRelevant map[*source.File]bool
}

// use is one use of the internet.
type use struct {
	at record.Origin
	// who and does read on as a sentence, as in "container tools" and "downloads".
	who, does string
	// address is a URL or a host, or "" where the program's own settings decide that.
	address string
	fix     string // a key of the fixes
}

// report records a gap, unless the address is in the site.
func (v *reviewer) report(u use) {
	message := u.who + " " + u.does
	if u.address != "" {
		if !v.isOutside(u.address) {
			return
		}
		message += " " + redact.URL(u.address)
	}
	v.out.Gapf(record.GapNeedsInternet, u.at, "%s", message).WithFix("%s", v.fixFor(u))
}

func (v *reviewer) isOutside(address string) bool {
	host := cmp.Or(hosts.Of(address), address)
	return !strings.Contains(host, install.Unknown) && hosts.IsPublic(host, v.siteDomains...) && !v.isService(host)
}

// isService knows that [POD.]SERVICE.NAMESPACE may end as a host on the internet does.
func (v *reviewer) isService(host string) bool {
	parts := strings.Split(host, ".")
	if len(parts) < 2 {
		return false
	}
	name, namespace := parts[len(parts)-2], parts[len(parts)-1]
	isIt := func(object *source.Object) bool { return object.Kind == "Service" && object.Namespace == namespace }
	return slices.ContainsFunc(v.env.SoFar.ObjectsNamed(name), isIt)
}

func (v *reviewer) fixFor(u use) string {
	path := record.ServedAt(redact.URL(u.address))
	if u.fix != "download" || path == "" {
		return rules().Fixes[u.fix]
	}
	const useIt = "change the address to SERVER{path}, where 'airgap serve' has it"
	fix := "carry it with --file, and " + useIt + "; or put it in the image"
	for _, bundle := range v.env.Bundles {
		if slices.ContainsFunc(bundle.Files, func(file record.File) bool { return file.ServedAt() == path }) {
			fix = "the bundle carries it, so " + useIt
		}
	}
	return strings.Replace(fix, "{path}", path, 1)
}
