//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	godigest "github.com/opencontainers/go-digest"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// TestReleaseAgainstOC uses a synthetic payload, with as many members as a real one.
func TestReleaseAgainstOC(t *testing.T) {
	const tag = "4.18.1-x86_64"
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	site := w.startRegistry(registryOptions{})
	releases := upstream.Host + "/ocp/release"
	payload := releases + ":" + tag
	digest, members, err := upstream.SeedRelease(payload, registrytest.Release{
		Version: "4.18.1",
		Content: upstream.Host + "/ocp/content",
		Members: fullSizeMembers(),
	})
	w.check(err)
	ocDigests := w.planOfOC(payload, site)
	w.run("airgap", "bundle", "--release", payload, "--no-signatures", "-o", "ocp.tar")
	upstream.Close()

	w.run("airgap", "load", "ocp.tar", "--registry", site.host+"/ocp")
	config := w.run("airgap", "config", "openshift", "--registry", site.host+"/ocp", "--bundle", "ocp.tar")
	mirrorSet := strings.Split(config, "---\n")[1]
	mirrorOf := w.digestMirrors(mirrorSet)

	// oc reads the release by its name at the site.
	listing := w.run("oc", "adm", "release", "info", "--insecure", "--pullspecs", mirrorOf[releases]+":"+tag)
	wantContains(t, listing, digest)

	// It reads it by its upstream name too, through the rules.
	w.write("idms.yaml", mirrorSet)
	pod := w.run("oc", "adm", "release", "info", "--insecure", "--idms-file", "idms.yaml",
		"--image-for=pod", releases+"@"+digest)
	wantContains(t, pod, members["pod"])

	// Each member is at the site by digest, and under the tag that oc would give it.
	for name, member := range members {
		wantContains(t, listing, member)
		repository, memberDigest, _ := strings.Cut(member, "@")
		memberTag := tag + "-" + name
		want := ocDigests[memberTag]
		for _, tagOrDigest := range []string{memberDigest, memberTag} {
			got := w.manifestDigest(mirrorOf[repository], tagOrDigest)
			if got != want {
				t.Errorf("%s as %s is %s, and oc mirrors %s", name, tagOrDigest, got, want)
			}
		}
	}
}

// fullSizeMembers names as many members as a real release has.
func fullSizeMembers() []string {
	const count = 190
	names := []string{"pod"}
	for i := 1; i < count; i++ {
		names = append(names, fmt.Sprintf("operator-%d", i))
	}
	return names
}

// plannedCopy matches a source's digest and its new tag, in the output of 'oc adm release mirror --to-mirror'.
var plannedCopy = regexp.MustCompile(`(?m)@(\S+) \S+/theirs:(\S+)$`)

// planOfOC returns the digest that oc would put under each tag. It only asks, since oc takes two minutes to copy
// a release of full size.
func (w *workspace) planOfOC(payload string, site *registry) map[string]string {
	w.t.Helper()
	plan := w.run("oc", "adm", "release", "mirror", "--insecure", "--to-mirror",
		"--from", payload, "--to", site.host+"/theirs")
	digests := map[string]string{}
	for _, match := range plannedCopy.FindAllStringSubmatch(plan, -1) {
		digest := match[1]
		tag := match[2]
		digests[tag] = digest
	}
	return digests
}

// digestMirrors returns the first mirror of each source in an ImageDigestMirrorSet.
func (w *workspace) digestMirrors(document string) map[string]string {
	w.t.Helper()
	var set struct {
		Spec struct {
			ImageDigestMirrors []struct {
				Source  string
				Mirrors []string
			}
		}
	}
	w.check(yaml.Unmarshal([]byte(document), &set))
	mirrors := map[string]string{}
	for _, rule := range set.Spec.ImageDigestMirrors {
		mirrors[rule.Source] = rule.Mirrors[0]
	}
	return mirrors
}

// manifestDigest hashes what a plain-HTTP registry serves.
func (w *workspace) manifestDigest(repository, tagOrDigest string) string {
	w.t.Helper()
	host, path, _ := strings.Cut(repository, "/")
	url := fmt.Sprintf("http://%s/v2/%s/manifests/%s", host, path, tagOrDigest)
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodGet, url, nil)
	w.check(err)
	request.Header.Set("Accept", "application/vnd.docker.distribution.manifest.v2+json, "+
		"application/vnd.docker.distribution.manifest.list.v2+json")

	response, err := http.DefaultClient.Do(request)
	w.check(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		w.t.Fatalf("%s %s: %s", repository, tagOrDigest, response.Status)
	}
	digest, err := godigest.FromReader(response.Body)
	w.check(err)
	return digest.String()
}

func TestMultiArchitectureReleaseAgainstOC(t *testing.T) {
	const tag = "4.18.1-multi"
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	site := w.startRegistry(registryOptions{})
	payload := upstream.Host + "/ocp/release:" + tag
	digest, members, err := upstream.SeedRelease(payload, registrytest.Release{
		Version:   "4.18.1",
		Content:   upstream.Host + "/ocp/content",
		Members:   []string{"cli", "pod"},
		Platforms: []string{"linux/amd64", "linux/arm64"},
	})
	w.check(err)

	// scan finds the members in what oc extracts.
	w.run("oc", "adm", "release", "extract", "--insecure", "--to", "release-manifests", payload)
	// The files do not name the payload itself, which is a gap.
	listed := w.run("airgap", "scan", "release-manifests", "--accept-gap", "source-missing")
	wantContains(t, listed, members["cli"], members["pod"])

	// The release keeps its digest, though one platform is asked for.
	w.run("airgap", "bundle", "--release", payload, "--platform", "linux/arm64", "--no-signatures", "-o", "ocp.tar")
	w.run("airgap", "load", "ocp.tar", "--registry", site.host, "--layout", "path")
	info := w.run("oc", "adm", "release", "info", "--insecure", "-o", "json", site.host+"/ocp/release:"+tag)
	wantContains(t, info, `"listDigest": "`+digest)

	// A member is the same as in oc's own copy.
	w.run("oc", "adm", "release", "mirror", "--insecure", "--keep-manifest-list",
		"--from", payload, "--to", site.host+"/theirs")
	got := w.manifestDigest(site.host+"/ocp/content", tag+"-pod")
	want := w.manifestDigest(site.host+"/theirs", tag+"-pod")
	if got != want {
		t.Errorf("pod is %s, and oc's copy is %s", got, want)
	}
}
