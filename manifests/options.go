package manifests

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/airgap-tools/airgap/internal/hosts"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/format/openshift3"
	"github.com/airgap-tools/airgap/manifests/internal/format/pause"
	"github.com/airgap-tools/airgap/manifests/internal/request/graph"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/request/kubeadm"
	"github.com/airgap-tools/airgap/manifests/internal/request/release"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Options name the inputs.
type Options struct {
	// Paths are files, folders and "-" for Stdin. Each is recognised by its content.
	Paths []string
	Stdin io.Reader

	Images     []string // references
	Releases   []string // OpenShift or OKD release payloads
	Kubernetes []string // exact versions whose kubeadm images are needed
	Kubeadm    string   // a kubeadm binary to take the tags from
	Runtimes   []string // NAME[@VERSION], as in containerd@1.7
	// OpenShiftAnsible is the version of the playbooks that a 3.11 inventory is for; by default the newest.
	OpenShiftAnsible string
	// UpdateURL is the update service that knows the releases of a channel, and GraphData the file or URL of its data.
	// By default they are the product's own.
	UpdateURL, GraphData string

	// Charts are oci://HOST/PATH[:VERSION], REPO_URL/NAME[@VERSION], the URL of a .tgz, or ALIAS/NAME[@VERSION]
	// for a repository that helm knows. All but the last may stand among the Paths too.
	Charts         []string
	Values         []string // [CHART=]FILE
	Set, SetString []string // as for helm
	APIVersions    []string // that the cluster has besides Kubernetes' own
	Namespace      string   // of their releases; "default" if it is empty
	// SpareValues are those of Values, Set and SetString that need not be for any chart among the inputs.
	SpareValues []string

	// Optional adds the images that the inputs do not call for as they stand: those of a chart's features that are
	// off, and all of an operator's defaults.
	Optional bool

	// SiteDomains are the site's own. What the install fetches from hosts in them is no gap.
	SiteDomains []string

	// AcceptGaps are globs of the gaps to mark as accepted, by their code, their file or CODE:FILE.
	AcceptGaps []string

	Rules   []string // files of rules about particular products
	Exclude []string // globs of images to leave out
	// ListInternal lists the names that exist only inside a cluster or a node too, such as those on localhost.
	ListInternal bool
	Skip         []string // globs of files and folders not to read
	// Own are the run's own files, such as its settings and lock, which are no inputs where a folder holds them.
	Own []string
	// Withheld returns why a file in a chart's folder is left out of the chart, or "" if it is not. The reason reads
	// on from the file's name. By default, the user's logins in their usual places and Git's credentials are left out.
	Withheld func(path string) (reason string)
	// Output is a folder that results go to, which is not read if it lies within an input.
	Output string

	// Mapping, if set, takes names under the site's registry back to their sources. Bundles are the
	// records of earlier trips, which help with that and tell each runtime's pause image.
	Mapping *ref.Mapping
	Bundles record.Set
	// GitServer, if set, is the address under which the site serves Git repositories.
	GitServer string
	// InSite has charts and other sources looked for in the Bundles, then in the site's servers, and only then
	// upstream. Blobs reads the content of the Bundles, and Site the site's registry. Either may be nil.
	InSite bool
	Blobs  Blobs
	Site   Remote
	// Locked holds ranges and revisions to what Result.Resolved has given for an earlier scan.
	Locked map[string]string
	// Remote reads release payloads, charts and other sources. With none, nothing uses the network, not even git.
	Remote Remote
}

// Blobs reads the content of bundles. mirror.Blobs is one.
type Blobs interface {
	// Blob opens a manifest, a layer or a file by its digest.
	Blob(ctx context.Context, digest string) (io.ReadCloser, error)
}

// Remote reads what inputs name and do not hold. A *mirror.Client is one.
type Remote interface {
	oci.Source
	// Download opens an HTTP or HTTPS URL.
	Download(ctx context.Context, url string) (io.ReadCloser, error)
}

// NamesInput reports whether the options name anything that could have an image.
func (o Options) NamesInput() bool {
	named := slices.Concat(o.Paths, o.Images, o.Charts, o.Releases, o.Kubernetes, o.Runtimes)
	return len(named) > 0 || o.Kubeadm != ""
}

// Check returns an error for each option that is malformed.
func (o Options) Check() error {
	_, err := openshift3.Patch(o.OpenShiftAnsible)
	errs := []error{err}
	if o.UpdateURL != "" {
		errs = append(errs, graph.CheckURL(o.UpdateURL))
	}
	if o.GitServer != "" {
		errs = append(errs, fetch.CheckGitServer(o.GitServer))
	}
	if o.Namespace != "" {
		errs = append(errs, helm.CheckNamespace(o.Namespace))
	}
	for _, version := range o.Kubernetes {
		errs = append(errs, kubeadm.CheckVersion(version))
	}
	for _, payload := range o.Releases {
		errs = append(errs, release.Check(payload))
	}
	for _, spec := range o.Runtimes {
		errs = append(errs, pause.CheckRuntime(spec))
	}
	return errors.Join(errs...)
}

func (o Options) newFetcher() *fetch.Fetcher {
	return fetch.New(fetch.Options{
		Remote:    o.Remote,
		Mapping:   o.Mapping,
		GitServer: o.GitServer,
		Bundles:   o.Bundles,
		Blobs:     o.Blobs,
		InSite:    o.InSite,
		Site:      o.Site,
		Locked:    o.Locked,
	})
}

// siteDomains returns SiteDomains, and the host of the site's registry.
func (o Options) siteDomains() []string {
	if o.Mapping == nil {
		return o.SiteDomains
	}
	return append(slices.Clone(o.SiteDomains), hosts.Of(o.Mapping.Host()+"/"))
}
