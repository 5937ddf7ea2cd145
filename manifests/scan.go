// Package manifests finds the images that an install needs, in manifests, charts, kubeadm and runtime
// configs and release payloads, and knows how to point each place at another registry.
package manifests

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/format/documents"
	"github.com/airgap-tools/airgap/manifests/internal/format/imageset"
	"github.com/airgap-tools/airgap/manifests/internal/format/installconfig"
	"github.com/airgap-tools/airgap/manifests/internal/format/list"
	"github.com/airgap-tools/airgap/manifests/internal/format/openshift3"
	"github.com/airgap-tools/airgap/manifests/internal/format/pause"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/request/kubeadm"
	"github.com/airgap-tools/airgap/manifests/internal/request/kustomize"
	"github.com/airgap-tools/airgap/manifests/internal/request/release"
	"github.com/airgap-tools/airgap/manifests/internal/source"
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

	// Charts are oci://HOST/PATH[:VERSION], REPO_URL/NAME[@VERSION], the URL of a .tgz, or ALIAS/NAME[@VERSION]
	// for a repository that helm knows. All but the last may stand among the Paths too.
	Charts         []string
	Values         []string // [CHART=]FILE
	Set, SetString []string // as for helm
	APIVersions    []string // that the cluster has besides Kubernetes' own

	// KeepGoing warns, rather than fails, where an input calls for images that cannot be listed.
	KeepGoing bool

	Rules   []string // files of rules about particular products
	Exclude []string // globs of images to leave out
	Skip    []string // globs of files and folders not to read
	Own     []string // the run's own files, such as its settings and lock, which are no inputs where a folder holds them
	Output  string   // a folder that results go to, which is not read if it lies within an input

	// Mapping, if set, takes names under the site's registry back to their sources. Bundles are the
	// records of earlier trips, which help with that and tell each runtime's pause image.
	Mapping *ref.Mapping
	Bundles record.Set
	// Remote reads release payloads and remote charts. Nothing else uses the network.
	Remote Remote
}

// Remote reads what inputs name and do not hold.
type Remote = source.Remote

// Check returns an error for each option that is malformed.
func (o Options) Check() error {
	_, err := openshift3.Patch(o.OpenShiftAnsible)
	errs := []error{err}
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

// formats lists the kinds of input. The first that takes a file has it, and each one's Finish sees the
// facts of those before it.
func formats(env *source.Env, o Options, finder *fields.Finder) []source.Format {
	charts := slices.Concat(o.Charts, slices.DeleteFunc(slices.Clone(o.Paths), func(path string) bool { return !helm.IsAddress(path) }))
	return []source.Format{
		kubeadm.Format(env, o.Kubernetes, o.Kubeadm),
		pause.Format(env, o.Runtimes),
		release.Format(env, o.Releases),
		installconfig.Format(),
		openshift3.Format(env, o.OpenShiftAnsible),
		helm.Format(env, helm.Options{Charts: charts, Values: o.Values, Set: o.Set, SetString: o.SetString, APIVersions: o.APIVersions}),
		kustomize.Format(env),
		list.Format(o.Images),
		documents.Format(finder),
		imageset.Format(env),
	}
}

// Scan reads the inputs. It reports all the faults in them together, and with them a result that
// holds only the notes.
func Scan(ctx context.Context, o Options) (*Result, error) {
	if err := o.Check(); err != nil {
		return &Result{}, err
	}
	s := &scan{Options: o}
	s.know(o.Bundles.Refs())
	s.env = source.Env{Context: ctx, Files: source.NewFiles(o.Stdin), Remote: o.Remote, Mapping: o.Mapping, Bundles: o.Bundles, KeepGoing: o.KeepGoing}
	found, err := s.run()
	if err != nil {
		return &Result{Notes: notes(found, false)}, err
	}
	return newResult(s, found), nil
}

type scan struct {
	Options
	env     source.Env
	formats []source.Format
	// known holds the sources that names under the site's registry may stand for, by the repository there.
	known map[string][]ref.Ref
}

func (s *scan) run() (*source.Found, error) {
	all := &source.Found{}
	finder, err := s.finder()
	if err != nil {
		return all, err
	}
	s.env.Source = s.source
	s.env.Search = func(file *source.File, out *source.Found) { documents.Search(finder, file, out) }
	s.env.SearchText = func(file *source.File, out *source.Found) { documents.SearchText(finder, file, out) }
	s.formats = formats(&s.env, s.Options, finder)
	finder.Object = func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
		if file.Rendered {
			if strings.HasPrefix(object.Text("apiVersion"), "kubeadm.k8s.io/") {
				out.Notef(source.Warning, "%s: kubeadm's images are not listed for a config that is rendered", file.At(0)).
					WithFix("name the config itself as an input")
			}
			return false
		}
		return slices.ContainsFunc(s.formats, func(f source.Format) bool { return f.Object != nil && f.Object(file, object, out) })
	}

	inputs := s.gather(all)
	found := make([]source.Found, len(inputs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, in := range inputs {
		group.Go(func() error {
			if s.env.Context.Err() == nil {
				s.read(in, &found[i])
			}
			return s.env.Context.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return all, err
	}
	for i := range found {
		all.Merge(&found[i])
	}
	for _, format := range s.formats {
		if format.Finish != nil {
			format.Finish(all)
		}
	}
	for _, f := range all.Findings {
		f.Source = cmp.Or(f.Source, s.source(f.Ref))
	}
	seen := map[string]bool{}
	all.Errors = slices.DeleteFunc(all.Errors, func(err error) bool {
		repeated := seen[err.Error()]
		seen[err.Error()] = true
		return repeated
	})
	return all, errors.Join(all.Errors...)
}

func (s *scan) finder() (*fields.Finder, error) {
	var files []*source.File
	for _, path := range s.Rules {
		file, err := s.env.Files.Read(source.Input{Path: path, Given: true})
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return fields.New(files...)
}

func (s *scan) read(in source.Input, out *source.Found) {
	file, err := s.env.Files.Read(in)
	switch {
	case err != nil:
		out.Errors = append(out.Errors, err)
	case slices.ContainsFunc(s.formats, func(f source.Format) bool { return f.File != nil && f.File(file, out) }):
		if !file.Binary && filepath.Base(file.Path) != "Chart.yaml" {
			out.Read = append(out.Read, file)
		}
	case in.Given || documents.IsNamedAsDocument(in.Path) && file.Binary:
		out.Errorf("%s is not a kind of input that airgap knows\n  hint: inputs are YAML or JSON, charts, image lists, and runtime configs or flag files; give a bundle with --bundle", in.Label())
	default:
		out.Notef(source.Detail, "skipped %s: not a kind of input", in.Label())
	}
}

func (s *scan) know(sources []ref.Ref) {
	if s.Mapping == nil {
		return
	}
	s.known = map[string][]ref.Ref{}
	for _, source := range sources {
		if target, err := s.Mapping.Target(source); err == nil {
			s.known[target.Repository()] = append(s.known[target.Repository()], source)
		}
	}
}

// source returns the upstream image for a name that an earlier rewrite left, and any other name as it is.
func (s *scan) source(r ref.Ref) ref.Ref {
	if s.Mapping == nil {
		return r
	}
	upstream, ok := s.Mapping.Source(r, s.known[r.Repository()]...)
	if !ok {
		return r
	}
	// A pin on an index that a bundle trimmed names something that upstream never had.
	if image, bundled := s.Bundles.Find(upstream); bundled && r.Digest == image.Digest && image.Digest != image.SourceDigest {
		return image.Ref
	}
	return upstream
}
