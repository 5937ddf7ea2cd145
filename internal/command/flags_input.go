package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// inputFlags name what to scan besides the arguments. They are the same for every command that takes INPUT….
type inputFlags struct {
	manifests.Options
	gaps gapFlags
	// mayBeEmpty lets inputs with no image through, for a command that has other work to do.
	mayBeEmpty bool
	// rewriting lets an install-config through, which has no image.
	rewriting bool
}

func (f *inputFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Images, "image", nil, "add the image `REF`")
	flags.StringArrayVar(&f.Releases, "release", nil, "add an OpenShift or OKD payload `REF` and its images")
	flags.StringVar(&f.UpdateURL, "update-url", "", "`URL` of the update service that lists releases")
	flags.StringVar(&f.GraphData, "graph-data", "", "`FILE` or URL of the update service's data")
	flags.StringArrayVar(&f.Kubernetes, "kubernetes", nil, "add kubeadm's images for this exact `VERSION`")
	flags.StringVar(&f.Kubeadm, "kubeadm", "", "take kubeadm's tags from the binary at `PATH`")
	flags.StringArrayVar(&f.Runtimes, "runtime", nil, "the nodes' `RUNTIME`: crio@1.18, containerd@1.7")
	flags.StringVar(&f.OpenShiftAnsible, "openshift-ansible", "", "`VERSION` of the 3.11 playbooks: 3.11.N")
	flags.StringArrayVar(&f.Charts, "chart", nil, "add the chart `REPO/NAME[@VERSION]`")
	flags.StringArrayVar(&f.Values, "values", nil, "Helm values, as `[CHART=]FILE`")
	flags.StringArrayVar(&f.Set, "set", nil, "a Helm value, as `KEY=VALUE`")
	flags.StringArrayVar(&f.SetString, "set-string", nil, "a Helm string value, as `KEY=VALUE`")
	flags.StringSliceVar(&f.APIVersions, "api-versions", nil, "`APIS` that charts may find in the cluster")
	flags.StringVar(&f.Namespace, "namespace", "", "the `NAMESPACE` that charts are installed in")
	flags.BoolVar(&f.Optional, "optional", false, "add the images of features that are off")
	flags.StringSliceVar(&f.SiteDomains, "site-domain", nil, "hosts in this `DOMAIN` are in the site")
	flags.StringArrayVar(&f.Rules, "rules", nil, "`FILE` of rules about where images are named")
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "leave out the images that match `GLOB`")
	flags.StringArrayVar(&f.Skip, "skip", nil, "in folders, skip the files that match `GLOB`")
	f.gaps.addAccept(cmd)
}

// addGitServer is for the commands that may read inputs which have been rewritten.
func (f *inputFlags) addGitServer(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.GitServer, "git-server", "", "the site serves Git repositories under `URL`")
}

// sourceFlags are those of a command that wants the inputs' images under their upstream names.
type sourceFlags struct {
	inputs   inputFlags
	names    mappingFlags
	bundles  bundleFlags
	registry registryFlags
}

func (f *sourceFlags) add(cmd *cobra.Command) {
	f.inputs.add(cmd)
	f.inputs.addGitServer(cmd)
	f.names.add(cmd, "take names under registry `R` back to their sources")
	f.bundles.add(cmd, "an earlier bundle `FILE`, to help with --registry")
	f.registry.add(cmd)
}

// open returns what a scan needs besides its inputs. The mapping and the records may be nil.
func (f *sourceFlags) open(t *terminal) (*ref.Mapping, *mirror.Client, record.Set, error) {
	mapping, err := f.names.optional()
	if err != nil {
		return nil, nil, nil, err
	}
	records, err := f.bundles.records()
	if err != nil {
		return nil, nil, nil, err
	}
	client, err := f.registry.client(t)
	return mapping, client, records, err
}

// lookInSite is for a command that runs in the site, where a name in the site's registry is as good as its source.
// With no client, only the bundles are looked in.
func (f *inputFlags) lookInSite(bundles []*mirror.Bundle, client *mirror.Client) {
	f.InSite = true
	f.Blobs = mirror.Blobs(bundles)
	if client != nil {
		f.Site = client.Direct()
	}
}

// scan reads the inputs and prints what there is to say about them. mapping and bundles may be nil.
func (f *inputFlags) scan(
	ctx context.Context, t *terminal, args []string, mapping *ref.Mapping, client *mirror.Client, bundles record.Set,
) (*manifests.Result, error) {
	o := f.Options
	o.Paths = args
	o.Stdin = t.in
	o.Own, _ = ctx.Value(ownFiles{}).([]string)
	o.Withheld = withheldFrom(ctx).Reason
	o.SpareValues = sideRunFrom(ctx).spareValues()
	o.Mapping = mapping
	o.Bundles = bundles
	o.Remote = client
	o.AcceptGaps = f.gaps.accept
	if !o.NamesInput() && !f.mayBeEmpty {
		return nil, usagef("no input").
			WithFix("name files or folders, - for standard input, or use --image, --kubernetes or --release")
	}
	if err := o.Check(); err != nil {
		return nil, usageError{err}
	}
	result, err := manifests.Scan(ctx, o)
	t.opened = append(t.opened, result)
	for _, note := range result.Notes {
		isAboutTheList := note.Untraced || note.Explanation
		if !isAboutTheList || !f.InSite {
			printNote(t, note)
		}
	}
	if err == nil && f.lacksWork(result) {
		return result, noImagesIn(args)
	}
	return result, err
}

// lacksWork reports whether a scan has left the command with nothing to do.
func (f *inputFlags) lacksWork(result *manifests.Result) bool {
	if len(result.Findings) > 0 || len(result.Gaps) > 0 || len(result.Attachments) > 0 || f.mayBeEmpty {
		return false
	}
	return !f.rewriting || len(result.InstallConfigs) == 0 && !result.HasSettings
}

func noImagesIn(args []string) error {
	const fix = "-v lists what was skipped or excluded; add an image by hand with --image"
	if len(args) == 1 {
		return hint.Errorf("no images found in %s", args[0]).WithFix(fix)
	}
	return hint.Errorf("no images found").WithFix(fix)
}

func printNotes(t *terminal, notes []manifests.Note) {
	for _, note := range notes {
		printNote(t, note)
	}
}

func printNote(t *terminal, note manifests.Note) {
	switch {
	case note.Warning:
		t.warnf("%s", note)
	case note.Detail:
		t.verbosef("%s", note)
	default:
		t.notef("note: %s", note)
	}
}
